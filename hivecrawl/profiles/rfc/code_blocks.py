"""CodeBlocks that run on past blank lines, and may hold what looks like prose."""

import re

from hivecrawl.profiles.rfc.pages import Block, indent_of

_STRING_START = re.compile(r'^ *(?:DESCRIPTION +|description +)?"\w', re.MULTILINE)


class CodeBlocks:
    """Follows the blocks in order, and knows when one lies inside an earlier block's code."""

    def __init__(self, blocks: list[Block]) -> None:
        self._ends_ahead = sum(map(_has_end_mark, blocks))
        self._is_marked = False
        self._open_at: int | None = None  # the column of code whose brace or string is unclosed

    def holds(self, block: Block) -> bool:
        first = block.lines[0]
        if self._ends_ahead and first.lstrip().startswith("<CODE BEGINS>"):
            self._is_marked = True
        is_held = self._is_marked
        if _has_end_mark(block):
            self._ends_ahead -= 1
            self._is_marked = False
        if self._open_at is not None:
            is_held |= indent_of(first) > self._open_at
            if min(map(indent_of, block.lines)) <= self._open_at:
                self._open_at = None
        return is_held

    def note_code(self, block: Block) -> None:
        text = "\n".join(block.lines)
        in_string = text.count('"') % 2 and _STRING_START.search(text)
        in_braces = sum(line.endswith("{") for line in block.lines) > text.count("}")
        if in_string or in_braces or text.count("/* ") > text.count("*/"):
            self._open_at = indent_of(block.lines[0])


def _has_end_mark(block: Block) -> bool:
    return any(line.endswith("<CODE ENDS>") for line in block.lines)
