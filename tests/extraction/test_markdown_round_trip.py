"""Whatever the markup, a CommonMark reader sees the page's own text and no HTML."""

import random
from html import escape

import pytest
from markdown_it import MarkdownIt

from hivecrawl.core.pages import ExtractOptions
from hivecrawl.extraction.html.read import read_html

READER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
PIECES = [
    *'ab字 *_`~[]()<>!#-+=|\\&:."“。$',
    *["  ", "1.", "2)", "&amp;", "<b>", "---", "```", "~~~", "word", "<http://a.b>", "amp;"],
]
INLINE = ["b", "i", "em", "strong", "del", "code", "span"]
SETTINGS = [
    "<p>{}</p>",
    "<h2>{}</h2>",
    "<ul><li>{}</li></ul>",
    "<blockquote><ol><li>{}</li></ol></blockquote>",
    "<table><tr><td></td><td>{}</td></tr></table>",
]


def random_inline(chance, depth=0, in_link=False):
    """HTML, and the text that it shows."""
    html = text = ""
    for _ in range(chance.randint(0, 4)):
        roll = chance.random()
        if roll < 0.55 or depth > 3:
            piece = chance.choice(PIECES)
            html, text = html + escape(piece), text + piece
        elif roll < 0.6:
            html, text = html + "<br>", text + " "
        elif roll < 0.7 and not in_link:
            inner, shown = random_inline(chance, depth + 1, in_link=True)
            html, text = f'{html}<span><a href="/x(y">{inner}</a></span>', text + shown
        else:
            tag, (inner, shown) = chance.choice(INLINE), random_inline(chance, depth + 1, in_link)
            html, text = f"{html}<{tag}>{inner}</{tag}>", text + shown
    return html, text


def parsed(html):
    page = read_html(
        html.encode(), "https://example.org/", None, ExtractOptions(content_selector="body")
    )
    return page.markdown, READER.parse(page.markdown)


def shown_text(tokens):
    pieces = []
    for token in tokens:
        assert token.type not in ("html_block", "fence", "code_block", "hr")
        for child in token.children or []:
            assert child.type not in ("html_inline", "image")
            pieces.append(" " if child.type.endswith("break") else child.content)
        pieces.append(" ")
    return "".join(pieces).split()


@pytest.mark.parametrize("setting", SETTINGS)
def test_prose_reads_the_same(setting):
    chance = random.Random(setting)
    for _ in range(600):
        html, text = random_inline(chance)
        if "<br>" in html and "<code>" in html:
            html = html.replace("<code>", "<span></span><code>")  # alone, it would be a code block
        markdown, tokens = parsed(setting.format(html))
        assert shown_text(tokens) == text.split(), (html, markdown)


@pytest.mark.parametrize(
    "setting",
    ["{}", "<ol><li>a<ul><li>{}</ul></ol>", "<blockquote>{}</blockquote>", "<dl><dt>a<dd>{}</dl>"],
)
def test_code_is_exact(setting):
    chance = random.Random(setting)
    for _ in range(200):
        middle = "".join(chance.choices([*PIECES, *"\n\t" * 8], k=12))
        code = f"\ta{middle}z"
        markdown, tokens = parsed(setting.format(f"<pre>{escape(code)}</pre>"))
        assert [t.content for t in tokens if t.type == "fence"] == [code + "\n"], markdown
