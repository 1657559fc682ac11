"""A description's texts and values as Markdown that is safe, and ends where it should."""

import json
import re
from textwrap import indent

from markdown_it import MarkdownIt

from hivecrawl.core.pages import Page
from hivecrawl.core.text import escape_inline, escape_line, fenced, one_line, without_controls
from hivecrawl.extraction.office.writing import add_html
from hivecrawl.extraction.openapi.loading import scalar_text
from hivecrawl.extraction.text.markdown.read import rewrite

LONGEST_EXAMPLE = 10_000

_LONGEST_VALUE = 300
_PLAIN_LINE = re.compile(r"[^\W\d_][^\n<&\\`*_~\[]*+")
_HEADING = re.compile(r"<(/?)h([1-6])\b", re.IGNORECASE)
_BLOCK_START = re.compile(r"```|[#>|]|[-+*] |\d+[.)] |\*\*\*$|\$\$")
_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class Prose:
    """Writes CommonMark from a stranger. The page gains its links."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._written: dict[tuple[str, int], str] = {}

    def __call__(self, value: object, under: int = 3) -> str:
        """Its headings come below the level `under`."""
        text = scalar_text(value)
        if (text, under) not in self._written:
            self._written[text, under] = self._write(without_controls(text).strip(), under)
        return self._written[text, under]

    def _write(self, text: str, under: int) -> str:
        if not text or _PLAIN_LINE.fullmatch(text):
            return escape_line(one_line(text)) if text else ""
        # The Markdown reader keeps a placeholder such as <token>, which HTML would take for a tag.
        source = rewrite(text, self._page.url).markdown if "<" in text else text
        # Parsed and written again, it can leave no fence or element open over what follows.
        html = _MARKDOWN.render(source)
        top = min((int(level) for _, level in _HEADING.findall(html)), default=1)
        html = _HEADING.sub(lambda tag: f"<{tag[1]}h{min(int(tag[2]) - top + under + 1, 6)}", html)
        return add_html(self._page, html)


def plain(value: object) -> str:
    return escape_inline(one_line(scalar_text(value))).replace("[", "\\[")


def code(value: object) -> str:
    text = one_line(value if isinstance(value, str) and value else _json(value, _LONGEST_VALUE))
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text else f"`{text}`"


def item(head: str, text: str = "") -> str:
    """An item of a list, whose text may have several blocks."""
    if not text:
        return f"- {head}"
    gap = "\n\n" if _BLOCK_START.match(text) else ": "
    return "- " + indent(f"{head}{gap}{text}", "  ")[2:]


def example(value: object, media: str = "") -> str:
    if isinstance(value, str):
        text, language = _cut(value, LONGEST_EXAMPLE), re.search("json|xml|yaml|html|csv|$", media)
        return fenced(without_controls(text).strip("\n"), language[0] if language else "")
    return fenced(without_controls(_json(value, LONGEST_EXAMPLE, 2)), "json")


def _json(value: object, longest: int, spaces: int | None = None) -> str:
    """Piece by piece, as aliases can make it far longer than its file."""
    pieces, length = [], 0
    for piece in json.JSONEncoder(ensure_ascii=False, indent=spaces).iterencode(value):
        pieces.append(piece)
        if (length := length + len(piece)) > longest:
            break
    return _cut("".join(pieces), longest)


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}…"
