"""Recognise an RFC, and write its text as Markdown."""

import re
from dataclasses import replace

from hivecrawl.core.pages import Hop, Link, Page
from hivecrawl.core.text import heading, without_controls
from hivecrawl.core.urls.parts import resolve, split
from hivecrawl.profiles.rfc.front import is_rfc_text, read_front
from hivecrawl.profiles.rfc.pages import read_blocks
from hivecrawl.profiles.rfc.sections import read_sections
from hivecrawl.profiles.rfc.to_markdown import Unwrapper, to_markdown

_FILE_NAME = re.compile(r"/rfc-?(\d{1,5})(?:\.txt)?(?:\.html?)?/?$", re.IGNORECASE)
_PUBLISHED_AT = re.compile(r"(?:\w+\.)?(?:rfc-editor|ietf)\.org/(?:rfc|html|doc/html)/")


def is_rfc(page: Page) -> bool:
    if page.format == "markdown":
        return False
    if page.plain_text:
        return _number_in(page.url) is not None or is_rfc_text(page.plain_text)
    # Elsewhere, HTML under such a name is as likely to be a page about the RFC.
    parts = split(page.url)
    return _number_in(page.url) is not None and bool(_PUBLISHED_AT.match(parts.host + parts.path))


def parse_rfc(page: Page) -> Page:
    metadata = {**page.metadata, "rfc_number": _number_in(page.url)}
    if not page.plain_text:  # real HTML already has its structure
        return replace(page, metadata=metadata)
    text = without_controls(page.plain_text, form_feed="\f")
    unwrapper = Unwrapper(text)
    front, blocks = read_front(read_blocks(text), unwrapper)
    body, cited = to_markdown([*front.parts, *read_sections(blocks, unwrapper)])
    links = [Link(url, Hop.LINK, True) for href in cited if (url := resolve(page.url, href))]
    return replace(
        page,
        title=front.title or page.title,
        markdown=f"{heading(1, front.title)}\n\n{body}".rstrip() if front.title else body,
        links=page.links + links,
        metadata=metadata | front.metadata,
    )


def _number_in(url: str) -> int | None:
    found = _FILE_NAME.search(split(url).path)
    return int(found[1]) if found else None
