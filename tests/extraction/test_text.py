import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import hivecrawl
from hivecrawl.core.pages import ExtractOptions, Hop
from hivecrawl.extraction.text.read import read_markdown, read_text

URL = "https://example.org/docs/a.md"
READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
READER.validateLink = lambda url: True
FUZZ = settings(max_examples=300, derandomize=True, database=None, deadline=None)


class Rendered(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.text, self.tags, self.attributes = "", set(), []
        self.feed(READER.render(markdown))
        self.close()

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


def from_markdown(text):
    return read_markdown(text.encode(errors="replace"), URL, "text/markdown", ExtractOptions())


def test_text_keeps_its_lines_and_columns():
    text = (
        "Notes\n=====\n\nUse *stars* on snake_case [1].\n1. x\n\n  a   b\n\n\n  c   d\n\nEnd.  Bye."
    )
    page = read_text(text.encode(errors="replace"), URL, "text/plain", ExtractOptions())
    assert (page.title, page.format, page.plain_text) == ("Notes", "text", text)
    assert page.markdown == (
        "Notes  \n\\=====\n\nUse \\*stars\\* on snake_case [1].  \n1\\. x\n\n"
        "```\n  a   b\n\n\n  c   d\n```\n\nEnd.  Bye."
    )


def test_a_long_first_line_is_cut_at_a_word():
    assert (
        read_text(
            ("---\n" + "kettle " * 40).encode(errors="replace"), URL, None, ExtractOptions()
        ).title
        == " ".join(["kettle"] * 17) + "…"
    )


TEXT_PIECES = [*"\n\n  \t*_`~#>-+=|:[]()<!&;\\.a1é\xa0", "&amp;", "<b>", "```", "1. ", "http://a"]


@FUZZ
@given(st.lists(st.sampled_from(TEXT_PIECES), max_size=30).map("".join))
def test_any_text_reads_the_same_once_parsed(text):
    seen = Rendered(read_text(text.encode(errors="replace"), URL, None, ExtractOptions()).markdown)
    assert seen.text.split() == text.split()
    assert seen.tags <= {"p", "br", "pre", "code"}


@pytest.mark.parametrize("read", [read_text, read_markdown])
def test_control_characters_go(read):
    text = "\ufeff\x1b[31mRed\x1b[0m\x1b]0;title\x07 a\x00\x9b\x7f\r\n\r\nb\x0c"
    page = read(text.encode(), URL, None, ExtractOptions())
    assert (page.title, page.markdown) == ("Red a", "Red a\n\nb")


@pytest.mark.parametrize("read", [read_text, read_markdown])
def test_empty_text_has_a_reason(read):
    page = read(b" \n\x00\t\n", URL, None, ExtractOptions())
    assert (page.markdown, page.title, page.reason) == ("", "", "the file holds no text")


def test_markdown_stays_as_written():
    text = (
        "Title *here*\n=====\n\n* one\n    + two `<script>[a](b)`\n\n"
        "~~~html\n<script>run()</script> [a](javascript:b)\n~~~\n\n    <iframe src=a>\n\n"
        "| a | b |\n|---|---|\n| `<i>` | c<br/>d \\| e |\n\n"
        "<details open>\n<summary>Press <kbd>Q</kbd></summary>\n</details>\n\n"
        "<pre>call[i](x)</pre>\n\n"
        "1 < 2, a note[^1] and <a@example.org>.\n\n[^1]: Short."
    )
    page = from_markdown(text)
    assert (page.markdown, page.title, page.format) == (text, "Title here", "markdown")
    assert page.links == []


def test_links_become_absolute_and_are_followed():
    page = from_markdown(
        "[a](b.md#c 'T') [![i](/i.png)](<x y>) [r] ![p][q] <https://example.com/>\n"
        '<a href="../up" onclick="run()">up</a>\n\n> [r]: r_(1).md\n\n[q]: q.png'
    )
    assert page.markdown == (
        '[a](https://example.org/docs/b.md#c "T") '
        "[![i](https://example.org/i.png)](https://example.org/docs/x%20y) [r] ![p][q] "
        '<https://example.com/>\n<a href="https://example.org/up">up</a>\n\n'
        "> [r]: https://example.org/docs/r_(1).md\n\n[q]: https://example.org/docs/q.png"
    )
    assert [link.url for link in page.links if link.hop is Hop.LINK and link.in_content] == [
        "https://example.org/docs/b.md#c",
        "https://example.org/docs/x%20y",
        "https://example.org/docs/r_(1).md",
        "https://example.com/",
        "https://example.org/up",
    ]


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("a<script>run()</script>b<!-- c -->", "ab"),
        ("<style>\np {}\n\n</style>\n\na", "a"),
        ('<iframe src="x">\n\na', "a"),
        ('<img src="i.png" alt="An i" onerror="run()">', "![An i](https://example.org/docs/i.png)"),
        ('<p style="background:url(x)">a</p>', "<p>a</p>"),
        ("A List<String> it is", "A List\\<String> it is"),
        ("[a](javascript:run(1))", "a"),
        ("[a]( JaVa&#x09;Script&colon;run )", "a"),
        ("[a](<vbscript\\:run>)", "a"),
        ("![a](data:image/svg+xml,x)", "a"),
        ("[a](file:///notes)", "a"),
        ("a <javascript:run()>", "a"),
        ("[a]\n\n[a]:\n  javascript:run", "[a]"),
        ('<a href="&#106;avascript:run">a</a>', "<a>a</a>"),
        ("[a]<!-- -->(javascript:run)", "a"),
    ],
)
def test_active_content_goes(text, markdown):
    assert from_markdown(text).markdown == markdown


@pytest.mark.parametrize(
    "front",
    [
        "---\ntitle: 'A: B'\nauthors:\n  - X\n  - Y\ndate: 2020-01-02\nmenu: {a: b}\n---\n",
        '+++\ntitle = "A: B"\nauthors = ["X", "Y"]\ndate = 2020-01-02\n+++\n',
    ],
)
def test_front_matter_feeds_title_and_metadata(front):
    page = from_markdown(f"{front}\n# Heading")
    assert (page.title, page.markdown) == ("A: B", "# Heading")
    assert page.metadata == {"author": "X; Y", "published": "2020-01-02"}


@pytest.mark.parametrize("text", ["---\nJust words\n---\nmore", "---\na: [\n---\nmore"])
def test_what_is_not_front_matter_stays(text):
    assert from_markdown(text).markdown == text


MARKDOWN_PIECES = [
    *("\n", "\n", "\n\n", " ", "    ", "> ", "- ", "`", "``", "```", "\\", "|", "\n|-|-|\n", "a"),
    *(
        "[",
        "]",
        "(",
        ")",
        "](",
        "[a]",
        "[a]: ",
        "!",
        '"',
        "'",
        "<",
        ">",
        "<!--",
        "-->",
        "# ",
        "\xa0",
    ),
    *(
        "<script>",
        "</script>",
        "<div>",
        "<pre>",
        "<a href=",
        "<b title='",
        " onclick=a",
        "<img src=",
    ),
    *("javascript:a", "[a](javascript:a)", "<javascript:a>", "<http://a", "<x y=z>", "---\n"),
]


@FUZZ
@given(st.lists(st.sampled_from(MARKDOWN_PIECES), max_size=25).map("".join))
def test_no_markdown_stays_active(text):
    seen = Rendered(from_markdown(text).markdown)
    assert not seen.tags & {"script", "x"}
    for name, value in seen.attributes:
        assert name != "onclick"
        assert name not in ("href", "src") or not re.match(r"\s*javascript:", value or "")


@pytest.mark.parametrize(
    "text",
    [
        "Run it on <path/to/file> first.",
        'The option is <Badge text="deprecated since 2.0"/> now.',
        'Give <ParamField path="limit" type="integer">at most ten</ParamField>.',
        "It holds if a<b and c>d.",
    ],
)
def test_a_tag_that_is_not_html_stays_as_text(text):
    document = hivecrawl.extract(text.encode(), "http://a.org/a.md", "text/markdown")
    assert document.markdown == text.replace("<", "\\<")


def test_a_file_that_is_all_nested_front_matter_keeps_it():
    fields = "title: Home\nfeatures:\n  - name: Fast\n    details: It starts at once."
    document = hivecrawl.extract(
        f"---\n{fields}\n---\n".encode(), "http://a.org/a.md", "text/markdown"
    )
    assert (document.title, document.markdown) == ("Home", f"```yaml\n{fields}\n```")
