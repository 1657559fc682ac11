"""Revise an e-book, so that the parser keeps raised and lowered text apart, and drops ruby."""

import re

from hivecrawl.extraction.office.marks import LEVEL, LOWERED, RAISED, Extras
from hivecrawl.extraction.office.package import Parts

_SCRIPT = re.compile(rb"<(/?su[bp])(?:\s[^<>]*+)?(?<!/)>")
_READING = re.compile(rb"<(r[tp])(?:\s[^<>]*+)?(?<!/)>.{0,500}?</\1>", re.DOTALL)
_MARKS = {b"sup": RAISED, b"sub": LOWERED}


def revise_epub(parts: Parts, _: Extras) -> None:
    for name in parts.names:
        if name.endswith((".xhtml", ".html", ".htm", ".xml")):
            chapter = parts.read(name)
            revised = _SCRIPT.sub(_marked, _READING.sub(b"", chapter))
            if revised != chapter:
                parts.revised[name] = revised


def _marked(tag: re.Match[bytes]) -> bytes:
    return tag[0] + b"&#%d;" % ord(_MARKS.get(tag[1], LEVEL))
