"""The pieces that an RFC is taken apart into."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


@dataclass(slots=True)
class Block:
    """Lines with no blank one among them."""

    lines: list[str]
    blanks_before: int = 1
    starts_page: bool = False


class Part(NamedTuple):
    kind: Literal["heading", "paragraph", "term", "item", "quote", "code"]
    text: str  # code keeps its indentation; in a paragraph, a line feed is a line break
    indent: int = 0  # the column it starts in, or the level of a heading
    marker: str = "-"  # of an item
    blanks_before: int = 1


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
