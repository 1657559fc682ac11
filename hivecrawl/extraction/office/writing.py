"""Write a file's HTML as a page's is written, so that its text stays text in the same way."""

import re

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.pages import Hop, Link, Page
from hivecrawl.core.text import one_line
from hivecrawl.core.urls.parts import is_web, resolve, without_credentials
from hivecrawl.extraction.html.parse import parse
from hivecrawl.extraction.html.to_markdown.writer import to_markdown

_LONGEST_TITLE = 120
_UNNAMED_SHEET = re.compile(r"(?:Sheet|Tabelle|Feuil|Hoja|Foglio|Blad|Planilha|Лист) ?\d*")


def add_html(page: Page, html: str) -> str:
    """The Markdown of a part of the file. The page gains its links and, if it has none, a title."""
    tree = parse(f"<!doctype html><body>{html}")
    if tree.body is None:
        return ""
    written = to_markdown([tree.body], set(), lambda href: _target(page.url, href), tree.css)
    for node in tree.css("a[href]"):
        url = _target(page.url, node.attributes["href"] or "")
        if url and node.mem_id in written.link_ids:
            page.links.append(Link(url, Hop.LINK, True))
    page.title = page.title or _title(tree)
    return written.markdown


def finished(page: Page, parts: list[str]) -> Page:
    page.markdown = "\n\n".join(filter(None, parts))
    if not page.markdown:
        raise UnreadableError("it holds no text")
    page.links = list(dict.fromkeys(page.links))
    return page


def as_title(text: str) -> str:
    line = one_line(text)
    return line if len(line) <= _LONGEST_TITLE else line[:_LONGEST_TITLE].rsplit(" ", 1)[0] + "…"


def _target(base: str, href: str) -> str | None:
    url = resolve(base, href) or ""
    is_local = url.startswith("file:///") and base.startswith("file:")
    is_safe = is_web(url) or is_local or url.startswith(("mailto:", "tel:", "ftp:"))
    return without_credentials(url) if is_safe else None


def _title(tree: LexborHTMLParser) -> str:
    """Never the file's name, or a copy under another name would be no duplicate."""
    for node in tree.css("h1, h2, h3")[:1] + tree.css("tr, p"):
        parts = node.iter() if node.tag == "tr" else [node]
        title = as_title(", ".join(filter(None, (part.text().strip() for part in parts))))
        if title and not _UNNAMED_SHEET.fullmatch(title):
            return title
    return ""
