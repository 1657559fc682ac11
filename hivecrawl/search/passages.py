"""A document as the index holds it: its chunks' text, and the names that each defines."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple
from urllib.parse import quote, unquote

from hivecrawl.core.pages import Record
from hivecrawl.core.text import one_line, without_controls
from hivecrawl.core.urls.parts import is_route
from hivecrawl.search import terms
from hivecrawl.search.chunks import Chunk, chunks_of
from hivecrawl.search.chunks.blocks import Label
from hivecrawl.search.chunks.sections import endings, flags_in, name_of, sections_of

_SIZE = 2000
_LEADING_CODE = re.compile(r"^ *(?:[-+*] |\| )\**\[?`([^`\n]+)`(?!\]\()", re.MULTILINE)
_LOOKS_LIKE_CODE = re.compile(r"^-|\w[_.-]\w|[a-z][A-Z]")


class Claim(IntEnum):
    """How surely a passage is the definition of a name."""

    LISTED = 1  # it begins a list's item or a table's row
    ENDING = 2  # `join` of `os.path.join`
    HEADING = 3
    SYMBOL = 4


class Name(NamedTuple):
    text: str
    claim: int
    url: str = ""  # if not the passage's own


class Place(NamedTuple):
    id: str
    url: str
    title: str
    headings: list[str]
    version: str | None


class Texts(NamedTuple):
    title: str
    above: str  # the outer headings
    heading: str
    body: str


class Passage(NamedTuple):
    place: Place
    texts: Texts
    names: list[Name]


def passages_of(record: Record) -> Iterator[Passage]:
    chunks = list(chunks_of([record], _SIZE))
    labels = _labels_by_chunk(record, chunks)
    for chunk in chunks:
        own = labels.get(chunk.id, [])
        names = [name for label in own for name in _defined(label, chunk)]
        names += _listed(chunk.markdown)
        # Full names, as a method's signature leaves out its module and often its class.
        symbols = [label.anchor for label in own if label.anchor and not label.is_heading]
        heading = " ".join(symbols or chunk.headings[-1:])
        body = terms.without_markup(chunk.markdown)
        texts = map(terms.indexed, (chunk.title, " ".join(chunk.headings[:-1]), heading, body))
        place = Place(chunk.id, chunk.url, chunk.title, chunk.headings, chunk.version)
        yield Passage(place, Texts(*texts), sorted(set(names)))


def typed_name(words: str) -> str:
    return one_line(words).strip().strip('`"').removesuffix("()")


def _labels_by_chunk(record: Record, chunks: list[Chunk]) -> dict[str, list[Label]]:
    """A section's labels go to its first chunk."""
    first: dict[tuple[str | None, ...], str] = {}
    for chunk in chunks:
        first.setdefault((unquote(chunk.url.partition("#")[2]), *chunk.headings), chunk.id)
        first.setdefault((None, *chunk.headings), chunk.id)  # the URL names a route or a sheet
    found: dict[str, list[Label]] = {}
    anchors = (record.get("metadata") or {}).get("anchors") or []
    for section in sections_of(without_controls(record["markdown"]), anchors):
        exact = first.get((unquote(section.anchor), *section.trail))
        found.setdefault(exact or first.get((None, *section.trail), ""), []).extend(section.labels)
    return found


def _defined(label: Label, chunk: Chunk) -> Iterator[Name]:
    if operation := re.fullmatch(r"[A-Z]+ (/\S*)", label.code):  # as in GET /pets/{id}
        yield Name(operation[1], Claim.HEADING, "")
    if label.is_heading:
        name, url = name_of(label.code or label.text, label.anchor), ""
        is_name = label.text.startswith((f"{name}(", "-")) or " " not in label.text
        if not (label.code or is_name):
            return
        spellings, claim = [name, label.code or label.text], Claim.HEADING
    elif label.anchor:
        name, url = name_of(label.text, label.anchor), _url_of(label, chunk)
        # The anchor tells the function `open` from a method whose signature looks the same.
        full_name = label.anchor.removeprefix("c.")  # Sphinx's mark of the C language
        spellings, claim = [full_name], Claim.SYMBOL
        is_bare_member = name == endings(full_name)[-1]
        yield Name(name, Claim.ENDING if is_bare_member else Claim.HEADING, url)
    else:
        return
    yield from (Name(text, claim, url) for text in spellings + flags_in(label.text))
    for whole in (name, *spellings):
        yield from (Name(text, Claim.ENDING, url) for text in endings(whole)[1:])


def _url_of(label: Label, chunk: Chunk) -> str:
    page, _, anchor = chunk.url.partition("#")
    if is_route(chunk.url) or unquote(anchor) == unquote(label.anchor):
        return ""
    return f"{page}#{quote(label.anchor, errors='replace')}"


def _listed(markdown: str) -> Iterator[Name]:
    for code in _LEADING_CODE.findall(markdown):
        for name in flags_in(code) or [re.split(r"[ (=:]", code)[0]]:
            if _LOOKS_LIKE_CODE.search(name):
                yield Name(name, Claim.LISTED)
