"""The start tags of HTML or XML with their places in the text, which a parsed tree has lost."""

import html
import re
from collections.abc import Iterator
from html.entities import html5
from typing import NamedTuple

from hivecrawl.extraction.references.edits import Edit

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
