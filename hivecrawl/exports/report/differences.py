"""How a changed page differs from its earlier version, word by word."""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

from hivecrawl.core.pages import Record

Piece = tuple[Literal["same", "del", "ins"], str]

_LINES_AROUND = 3
_MOST_WORDS = 2000  # comparing takes the square of this; a longer stretch is replaced whole
_WORD = re.compile(r"\w+|\s+|.")
_NOT_COMPARED = ("stale", "anchors", "page_offsets")


def difference(before: Record, after: Record) -> list[list[Piece]]:
    """Each changed passage, with a few lines around it."""
    old, new = _lines(before), _lines(after)
    return [
        [
            piece
            for _, a, b, c, d in group
            for piece in _pieces("".join(old[a:b]), "".join(new[c:d]))
            if piece[1]
        ]
        for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_LINES_AROUND)
    ]


def _lines(record: Record) -> list[str]:
    """The title, the metadata and then the text."""
    fields = {"title": record["title"], **record["metadata"]}
    head = (
        f"{name}: {json.dumps(value, ensure_ascii=False, indent=1)}\n"
        for name, value in fields.items()
        if value and name not in _NOT_COMPARED
    )
    return f"{''.join(head)}\n{record['markdown']}\n".splitlines(keepends=True)


def _pieces(before: str, after: str) -> Iterator[Piece]:
    old, new = _WORD.findall(before), _WORD.findall(after)
    if max(len(old), len(new)) > _MOST_WORDS:
        old, new = [before], [after]
    for kind, a, b, c, d in SequenceMatcher(str.isspace, old, new).get_opcodes():
        if kind == "equal":
            yield "same", "".join(old[a:b])
        else:
            yield from (("del", "".join(old[a:b])), ("ins", "".join(new[c:d])))
