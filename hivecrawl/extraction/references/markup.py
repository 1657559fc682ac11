"""The URLs of an HTML page or an SVG image, with their places in its text."""

import html
import re
from collections.abc import Iterator
from html.entities import html5
from typing import NamedTuple

from hivecrawl.extraction.references.css import visit_css
from hivecrawl.extraction.references.sources import Edit, Role, Visitor

# A URL runs to white space, so it may hold commas. One that ends in a comma has no descriptors.
_CANDIDATE = re.compile(
    r"(?P<url>[^ \t\n\f\r,](?:,*+[^ \t\n\f\r,])*+)(?P<descriptors>(?:[^,(]|\([^)]*+\)?)*+)"
)

# As in a browser, whatever is left open runs to the end. That also keeps the time linear.
_ATTRIBUTE = r"""([^\s/>][^\s/>=]*+)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|([^\s>]*+)))?"""
_ATTRIBUTES = re.compile(_ATTRIBUTE, re.ASCII)
_MARKUP = re.compile(
    r"<!--(?:-?>|.*?(?:--!?>|\Z))"
    rf"|<(?P<name>[a-zA-Z][^\s/>]*+|\?xml-stylesheet)(?P<rest>(?:[\s/]++|{_ATTRIBUTE})*+)>?",
    re.ASCII | re.DOTALL,
)
_RAW_TEXT_ENDS = {
    name: re.compile(rf"</{name}[\s/>]|\Z", re.IGNORECASE)
    for name in ("script", "style", "textarea", "title", "xmp")
}
_ENTITY = re.compile(r"&(?:#[0-9]{1,20};?|#[xX][0-9a-fA-F]{1,20};?|([a-zA-Z0-9]++(?:;|(?!=))))")

_SRC = ("src", "data-src")  # scripts that load lazily copy data-src to src
_HREF = ("href", "xlink:href")
_SRCSET = ("srcset", "data-srcset", "imagesrcset")
_URL_ATTRIBUTES: dict[str, tuple[Role, tuple[str, ...]]] = {
    **dict.fromkeys(("a", "area"), (Role.LINK, _HREF)),
    **dict.fromkeys(("frame", "iframe"), (Role.FRAME, _SRC)),
    **dict.fromkeys(("img", "source", "audio", "track", "embed", "input"), (Role.EMBED, _SRC)),
    **dict.fromkeys(("script", "image", "use", "feimage"), (Role.EMBED, _SRC + _HREF)),
    **dict.fromkeys(("body", "table", "tr", "td", "th"), (Role.EMBED, ("background",))),
    **dict.fromkeys(("link", "?xml-stylesheet"), (Role.EMBED, ("href",))),
    "video": (Role.EMBED, (*_SRC, "poster")),
    "object": (Role.EMBED, ("data",)),
    "form": (Role.MENTION, ("action",)),
}
_EMBEDDING_RELATION = re.compile(r"stylesheet|icon|preload|manifest", re.IGNORECASE)
_MAY_HAVE_URLS = re.compile(r"href|src|style|data|poster|action|background|http-equiv", re.I)
_BASE = re.compile(r"<base\s", re.IGNORECASE)
_REFRESH = re.compile(r"""\s*[\d.]++\s*+[;,]?\s*+(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.+))""", re.I)


# The URLs of a srcset attribute, by the HTML standard's rules.


def visit_srcset(srcset: str, visit: Visitor) -> str:
    def replace(found: re.Match[str]) -> str:
        url = visit(found["url"], Role.EMBED)
        if url != found["url"]:
            url = re.sub(r"^,|,$", "%2C", url).replace(" ", "%20")
        return url + found["descriptors"]

    return _CANDIDATE.sub(replace, srcset)


# The start tags of HTML or XML with their places in the text, which a parsed tree has lost.


class Attribute(NamedTuple):
    name: str  # as written
    value: str
    start: int
    end: int

    def changed_to(self, value: str) -> Edit:
        escaped = html.escape(value, quote=False).replace('"', "&quot;")
        return Edit(self.start, self.end, f'{self.name}="{escaped}"')

    def removed(self) -> Edit:
        return Edit(self.start, self.end, "")


class Tag(NamedTuple):
    name: str
    attributes: dict[str, Attribute]  # by lower-case name; the first wins
    text_start: int
    text_end: int  # of the text in a <style> or the like

    def get(self, name: str) -> str:
        return self.attributes[name].value if name in self.attributes else ""


def start_tags(text: str, wanted: re.Pattern[str]) -> Iterator[Tag]:
    """Only tags in whose source `wanted` is found are taken apart."""
    position = 0
    while found := _MARKUP.search(text, position):
        position = found.end()
        name = (found["name"] or "").lower()
        if name in _RAW_TEXT_ENDS and not found[0].endswith("/>"):
            end = _RAW_TEXT_ENDS[name].search(text, position)
            position = end.start() if end else position
        if name and wanted.search(found[0]):
            yield Tag(name, _attributes(text, *found.span("rest")), found.end(), position)


def _attributes(text: str, start: int, end: int) -> dict[str, Attribute]:
    attributes: dict[str, Attribute] = {}
    for found in _ATTRIBUTES.finditer(text, start, end):
        value = _ENTITY.sub(_character, found[2] or found[3] or found[4] or "")
        attributes.setdefault(found[1].lower(), Attribute(found[1], value, *found.span()))
    return attributes


def _character(entity: re.Match[str]) -> str:
    """Unlike in text, `?a&copy=1` and `&notes` stay as they are."""
    return html5.get(entity[1], entity[0]) if entity[1] else html.unescape(entity[0])


# The URLs of an HTML page or an SVG image.


def base_href(text: str) -> str | None:
    if not _BASE.search(text):
        return None
    bases = (tag for tag in start_tags(text, _BASE) if tag.name == "base")
    return next((tag.get("href") for tag in bases if "href" in tag.attributes), None)


def visit_markup(text: str, visit: Visitor) -> Iterator[tuple[Tag, list[Edit]]]:
    """Each tag that may name a URL, with the edits that the visitor asks for."""
    for tag in start_tags(text, _MAY_HAVE_URLS):
        edits = [
            attribute.changed_to(value)
            for name, attribute in tag.attributes.items()
            if (value := _visit_attribute(tag, name, visit)) != attribute.value
        ]
        if tag.name == "style":
            css = text[tag.text_start : tag.text_end]
            if (changed := visit_css(css, visit)) != css:
                edits.append(Edit(tag.text_start, tag.text_end, changed))
        yield tag, edits


def _visit_attribute(tag: Tag, name: str, visit: Visitor) -> str:
    value = tag.get(name)
    role, names = _URL_ATTRIBUTES.get(tag.name, (Role.MENTION, ()))
    if name in names:
        if tag.name == "link" and not _EMBEDDING_RELATION.search(tag.get("rel")):
            role = Role.MENTION
        return visit(value, role)
    if name in _SRCSET and tag.name in ("img", "source", "link"):
        return visit_srcset(value, visit)
    if name == "style":
        return visit_css(value, visit)
    is_refresh = name == "content" and tag.get("http-equiv").lower() == "refresh"
    if is_refresh and (found := _REFRESH.match(value)):
        start, end = found.span(found.lastindex or 0)
        return value[:start] + visit(value[start:end], Role.MENTION) + value[end:]
    return value
