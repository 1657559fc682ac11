"""The order in which to read a slide's shapes. A file lists them from back to front."""

from typing import NamedTuple

_MOST_SHAPES = 300  # more are a drawing, which has no order of reading


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    def is_above(self, other: "Box") -> bool:
        is_higher = self.top < other.top and self.top + self.height <= other.top
        overlap = min(self.left + self.width, other.left + other.width) - max(self.left, other.left)
        return is_higher and overlap > 0


def reading_order(boxes: list[Box | None]) -> list[int]:
    """The file's order, except that a shape comes after those straight above it.

    Sorting by height alone would interleave columns.
    """
    if len(boxes) > _MOST_SHAPES:
        return list(range(len(boxes)))
    order: dict[int, None] = {}

    def add(index: int) -> None:
        if own := boxes[index]:
            for other, box in enumerate(boxes):
                if other not in order and box and box.is_above(own):
                    add(other)
        order[index] = None

    for index in range(len(boxes)):
        add(index)
    return list(order)
