"""A page's rendering as the bytes that are stored, with the browser's notes in its head."""

import re
from html import escape

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from hivecrawl.core import rendered_notes
from hivecrawl.core.text import one_line
from hivecrawl.core.visits import HttpResponse

_HEAD = re.compile(r"<head\b[^>]*>")
_LONGEST_HEADING = 300


def with_notes(html: str, notes: dict[str, str]) -> bytes:
    notes = {rendered_notes.RENDERED: "yes"} | notes
    tags = "".join(
        f'<meta name="{n}" content="{escape(text)}">' for n, text in notes.items() if text
    )
    noted = _HEAD.sub(lambda head: head[0] + tags, html, count=1)
    return f"<!doctype html>{noted}".encode(errors="replace")


def route_heading(served: HttpResponse, title: str, heading: str) -> str:
    """The heading, if it names the page and the title does not.

    An application serves one shell for all its routes, so a title that no script changed is the
    site's. A page that was served with its heading was also served with its own title.
    """
    title, heading = one_line(title), one_line(heading).strip("#¶ ")
    if not heading or heading == title or len(heading) > _LONGEST_HEADING:
        return ""
    tree = LexborHTMLParser(html_to_unicode(served.header("content-type"), served.body)[1])
    named = tree.css_first("title")
    if title != (one_line(named.text()) if named else ""):
        return ""
    return "" if any(heading in one_line(n.text()) for n in tree.css("h1, h2")) else heading
