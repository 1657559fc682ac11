"""Point a saved file's links at the other saved files, and the rest at the web."""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from posixpath import dirname, relpath
from urllib.parse import quote

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding

from hivecrawl.core import limits
from hivecrawl.core.policy.links import without_query
from hivecrawl.core.urls.parts import WEB_SCHEMES, clean
from hivecrawl.core.visits import HttpResponse
from hivecrawl.extraction.html.links import resolver
from hivecrawl.extraction.references.css import visit_css
from hivecrawl.extraction.references.markup import Tag, base_href, visit_markup
from hivecrawl.extraction.references.sources import (
    CHARSET_RULE,
    Edit,
    Role,
    Source,
    Visitor,
    edited,
    read_source,
)

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# Where Python's name for an encoding is not one that browsers know.
_LABELS = {
    "big5hkscs": "big5",
    "cp874": "windows-874",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "euc_jp": "euc-jp",
    "iso2022_jp": "iso-2022-jp",
    "mac-cyrillic": "x-mac-cyrillic",
    "mac-roman": "macintosh",
}
# Anything before the doctype would put the page in quirks mode.
_OPENING = re.compile(r"(?:\s|<!--.*?-->|<(?:[?!](?!--)|html\b|head\b)[^>]*>)*+", re.I | re.S)
_DOCTYPE = re.compile(r"(?:(?:\s|<!--.*?-->|<\?[^>]*>)*+<!doctype[^>]*>)?", re.I | re.S)
_XML_DECLARATION = re.compile(r"<\?xml\s[^>]*>")
_PRESCANNED = 900  # browsers look for the declaration in the first 1,024 bytes

_FETCHABLE = (*WEB_SCHEMES, "file:")


# Where a link leads in the copy.


@dataclass
class Addresses:
    drop_query: tuple[str, ...] = ()
    files: dict[str, str] = field(default_factory=dict)  # by URL
    redirects: dict[str, str] = field(default_factory=dict)

    def local(self, url: str, from_path: str) -> str | None:
        """A relative link from one saved file to the URL's, if it has one."""
        if (found := self.find(url)) is None:
            return None
        path, fragment = found
        return fragment if fragment and path == from_path else _relative(path, from_path) + fragment

    def find(self, url: str) -> tuple[str, str] | None:
        """The file and the fragment that a URL leads to."""
        fragment, address, found = _fragment(url), clean(url), None
        if address not in self.files and address not in self.redirects:
            address = without_query(address, self.drop_query)
        for _ in range(limits.REDIRECTS + 1):
            # A copy from before the URL began to redirect serves if the target was not saved.
            found = (self.files[address], fragment) if address in self.files else found
            if not (target := self.redirects.get(address)):
                break
            fragment, address = _fragment(target) or fragment, clean(target)
        return found


def _fragment(url: str) -> str:
    return "".join(url.partition("#")[1:])


def _relative(path: str, from_path: str) -> str:
    return quote(relpath(f"/{path}", dirname(f"/{from_path}")), safe="/@=")


# Turn rewritten text back into its own encoding, and say which now that no header does.


def encoded(text: str, source: Source, body: bytes, content_type: str | None) -> bytes:
    """`source` was read from `body`, and `text` is its text after rewriting."""
    encoding = codecs.lookup(source.encoding).name
    mark = next((mark for mark in _MARKS if body.startswith(mark)), b"")
    if mark:
        encoding = _MARKS[mark]
    elif encoding.startswith("utf-16"):
        text = f"\ufeff{text}"
    elif not text.isascii() or encoding == "iso2022_jp":
        text = _declared(text, source, content_type)
    return body if text == source.text else mark + text.encode(encoding, "xmlcharrefreplace")


def _declared(text: str, source: Source, content_type: str | None) -> str:
    name = codecs.lookup(source.encoding).name
    label = _LABELS.get(name) or name.replace("iso8859", "iso-8859").replace("cp125", "windows-125")
    if source.syntax == "css":
        if not http_content_type_encoding(content_type):
            return text  # it has its own rule, or takes the page's encoding as it always did
        cause = CHARSET_RULE.match(text)
        return f'@charset "{label}";{text[cause.end() if cause else 0 :]}'
    if source.syntax != "html":
        old = found[0] if (found := _XML_DECLARATION.match(text)) else ""
        if (html_body_declared_encoding(old) or "utf-8") == source.encoding:
            return text
        return f'<?xml version="1.0" encoding="{label}"?>{text.removeprefix(old)}'
    if html_body_declared_encoding(text[:_PRESCANNED]) == source.encoding:
        return text
    ends = [found.end() for part in (_OPENING, _DOCTYPE) if (found := part.match(text))]
    place = next((end for end in ends if end < _PRESCANNED), ends[-1])
    return f'{text[:place]}<meta charset="{label}">{text[place:]}'  # of two, the first counts


# Point a saved file's links at the other saved files, and the rest at the web.


def rewritten(url: str, response: HttpResponse, local: Callable[[str, Role], str | None]) -> bytes:
    """`local` gives the relative link for a URL that was saved."""
    content_type = response.header("content-type")
    source = read_source(url, content_type, response.body)
    if source is None:
        return response.body
    base = None if source.syntax == "css" else base_href(source.text)
    absolute = resolver(url, base, source.encoding)
    local_links: set[str] = set()

    @cache
    def relink(href: str, role: Role) -> str:
        is_within = href.strip()[:1] in ("", "#") and not (base and role == Role.LINK)
        target = None if is_within else absolute(href)
        if not (target and target.startswith(_FETCHABLE)):
            return href
        if link := local(target, role):
            local_links.add(href)
        return link or target

    if source.syntax == "css":
        text = visit_css(source.text, relink)
    else:
        text = edited(source.text, _markup_edits(source.text, relink, local_links))
    return encoded(text, source, response.body, content_type)


def _markup_edits(text: str, relink: Visitor, local_links: set[str]) -> Iterator[Edit]:
    for tag, edits in visit_markup(text, relink):
        if tag.name == "link" and tag.get("rel").lower() == "canonical" and _is_absolute(tag):
            continue  # it says where the original is
        yield from edits
        is_local = any(attribute.value in local_links for attribute in tag.attributes.values())
        for name in _obstacles(tag, is_local or "srcset" in tag.attributes):
            if name in tag.attributes:
                yield tag.attributes[name].removed()


def _is_absolute(tag: Tag) -> bool:
    return tag.get("href").startswith(WEB_SCHEMES)


def _obstacles(tag: Tag, is_local: bool) -> tuple[str, ...]:
    """Attributes that would keep a browser from loading files that lie beside the page."""
    if tag.name == "base":
        return ("href",)
    if tag.name == "meta" and tag.get("http-equiv").lower() == "content-security-policy":
        return ("http-equiv",)
    return ("integrity", "crossorigin") if is_local else ()
