"""Read a text file or a Markdown file into a Page."""

import re
from collections.abc import Iterator
from itertools import groupby

from hivecrawl.core.decoding import text_to_unicode
from hivecrawl.core.pages import ExtractOptions, Page
from hivecrawl.core.text import escape_line, fenced, one_line, without_controls

_LONGEST_TITLE = 120
_NO_TEXT = "the file holds no text"
_BLOCK = re.compile(r"^[^\S\n]*+\S.*+(?:\n[^\S\n]*+\S.*+)*+", re.MULTILINE)
# Indentation or columns. Two spaces after a sentence are only a typist's habit.
_LAYOUT = re.compile(r"^\s|\n\s|\t|[^.?!:\"')\s]  ++\S|\S   ++\S")
_WORDED_LINE = re.compile(r"^.*?[^\W_].*", re.MULTILINE)


def read_text(body: bytes, url: str, content_type: str | None, _: ExtractOptions) -> Page:
    """Markdown that reads as the text does, line for line."""
    source = without_controls(text_to_unicode(content_type, body, url)[1], form_feed="\f")
    text = source.replace("\f", "\n")
    markdown = "\n\n".join(_blocks(text))
    return Page(
        url,
        "text",
        content_type,
        title=_first_line(text),
        markdown=markdown,
        plain_text=source,
        reason="" if markdown else _NO_TEXT,
    )


def read_markdown(body: bytes, url: str, content_type: str | None, _: ExtractOptions) -> Page:
    """The Markdown as it was written, less active HTML and with absolute links."""
    # Most crawls meet no Markdown, and its parsers are slow to import.
    from hivecrawl.extraction.text.markdown.read import read_source

    page = read_source(text_to_unicode(content_type, body, url)[1], url, content_type)
    page.title = page.title or _first_line(page.markdown)
    page.reason = "" if page.markdown else _NO_TEXT
    return page


def _blocks(text: str) -> Iterator[str]:
    for laid_out, run in groupby(_BLOCK.finditer(text), lambda b: bool(_LAYOUT.search(b[0]))):
        blocks = list(run)
        if laid_out:
            yield fenced(text[blocks[0].start() : blocks[-1].end()])
        else:
            for block in blocks:
                yield "  \n".join(escape_line(line.strip()) for line in block[0].split("\n"))


def _first_line(text: str) -> str:
    found = _WORDED_LINE.search(text)
    line = one_line(found[0]).removeprefix("# ") if found else ""
    if len(line) <= _LONGEST_TITLE:
        return line
    return line[:_LONGEST_TITLE].rsplit(" ", 1)[0] + "…"
