"""Changes to a source text that leave the rest of it as it was written."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple


class Role(Enum):
    EMBED = auto()
    FRAME = auto()
    LINK = auto()
    MENTION = auto()  # named, but neither shown nor followed: a form's action, a <link rel=next>


# Is shown each reference as written, and gives the text to put in its place.
Visitor = Callable[[str, Role], str]


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def edited(text: str, edits: Iterable[Edit]) -> str:
    pieces, done = [], 0
    for edit in sorted(edits):
        pieces += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join([*pieces, text[done:]])
