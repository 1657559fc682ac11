"""Blocks of Markdown, and how they are joined and nested."""

import re

_LINE_START = re.compile(r"\n(?!\n)")
_MARKER = re.compile(r"(\d+)([.)]) ")


class Item(str):
    """A list item, with its marker."""

    __slots__ = ()


def joined(blocks: list[str], in_item: bool = False) -> str:
    """Join blocks with blank lines, but none between short items or above a nested list."""
    if len(blocks) == 1:
        return str(blocks[0])
    pieces = []
    previous = None
    for block in blocks:
        if previous is not None:
            follows_item = type(previous) is Item and "\n\n" not in previous
            follows_item = follows_item and (previous[0] == "-") == (block[0] == "-")
            under_item = in_item and "\n" not in previous and block.startswith(("- ", "1. "))
            pieces.append("\n" if type(block) is Item and (follows_item or under_item) else "\n\n")
        pieces.append(block)
        previous = block
    return "".join(pieces)


def item(marker: str, blocks: list[str]) -> Item:
    return Item(marker + _indented(joined(blocks, in_item=True), len(marker)))


def labelled_item(label: str, blocks: list[str]) -> Item:
    """A bullet that opens with a letter or a Roman numeral, as Markdown has no such marker."""
    first, *others = blocks
    is_paragraph = type(first) is not Item and not first.startswith(("```", "#", "|", ">", "***"))
    return item("- ", [f"{label}. {first}", *others] if is_paragraph else [f"{label}.", *blocks])


def delimiter_after(blocks: list[str], start: int | None) -> str:
    """The delimiter for a numbered list: unlike that of a list just above, lest the two merge."""
    above = start is not None and blocks and type(blocks[-1]) is Item and _MARKER.match(blocks[-1])
    if not above:
        return "."
    return above[2] if int(above[1]) + 1 == start else ".)".replace(above[2], "")


def continued(above: Item, blocks: list[str]) -> list[str]:
    """An item with more blocks under it, such as a term with its definition."""
    width = above.index(" ") + 1
    more = " " * width + _indented(joined(blocks), width)
    if type(blocks[0]) is Item and blocks[0].startswith("- ") and "\n" not in above:
        return [Item(f"{above}\n{more}")]
    return [above, more]


def quoted(blocks: list[str]) -> str:
    return "\n".join(f"> {line}" if line else ">" for line in joined(blocks).split("\n"))


def _indented(text: str, width: int) -> str:
    return _LINE_START.sub("\n" + " " * width, text) if "\n" in text else text
