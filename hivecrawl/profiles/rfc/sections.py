"""Walk the body of an RFC, and read each block as its section calls for."""

import re
from collections import Counter
from collections.abc import Iterator

from hivecrawl.profiles.rfc.code_blocks import CodeBlocks
from hivecrawl.profiles.rfc.contents import is_contents, read_contents
from hivecrawl.profiles.rfc.headings import Outline
from hivecrawl.profiles.rfc.layout import continues_over_blank, continues_over_page, read_layout
from hivecrawl.profiles.rfc.pages import Block, Part, indent_of
from hivecrawl.profiles.rfc.to_markdown import Unwrapper, wraps

_USUAL_MARGIN = 3
_CONTENTS = re.compile(r"(table of )?contents:?$", re.IGNORECASE)
_ADDRESSES = re.compile(r"\b(author|editor|contributor|chair)\S* (address|contact)", re.IGNORECASE)


def read_sections(blocks: list[Block], unwrapper: Unwrapper) -> Iterator[Part]:
    margin = _margin(blocks)
    outline = Outline(margin)
    blocks = _rejoined(blocks)
    code_blocks = CodeBlocks(blocks)
    section = ""
    for block in blocks:
        lines = block.lines
        if code_blocks.holds(block):
            yield Part("code", "\n".join(lines), margin, blanks_before=block.blanks_before)
            continue
        if _CONTENTS.match(section) and is_contents(lines):
            yield from read_contents(lines, unwrapper)
            continue
        level, height = outline.take_heading(lines)
        if level:
            section, lines = unwrapper.join(lines[:height]), lines[height:]
            yield Part("heading", section, level)
        if not lines:
            continue
        if level and _CONTENTS.match(section) and is_contents(lines):
            yield from read_contents(lines, unwrapper)
        elif _ADDRESSES.search(section[:80]) and _is_address(lines):
            yield Part("paragraph", "\n".join(" ".join(line.split()) for line in lines))
        else:
            parts = list(read_layout(Block(lines, block.blanks_before), margin, unwrapper))
            if parts[-1].kind == "code":
                code_blocks.note_code(block)
            yield from parts


def _is_address(lines: list[str]) -> bool:
    """Short lines in one column."""
    is_wrapped = len(lines) > 1 and wraps(lines[0], lines[1])
    return not is_wrapped and not any("      " in line.strip() for line in lines)


def _margin(blocks: list[Block]) -> int:
    """The leftmost column in which a fair share of the paragraphs start."""
    columns = Counter(
        indent_of(block.lines[1])
        for block in blocks
        if len(block.lines) > 1 and wraps(*block.lines[:2]) and block.lines[-1].endswith(".")
    )
    least = columns.total() / 5
    return min((at for at, count in columns.items() if count >= least), default=_USUAL_MARGIN)


def _rejoined(blocks: list[Block]) -> list[Block]:
    joined: list[Block] = []
    for block in blocks:
        continues = continues_over_page if block.starts_page else continues_over_blank
        if joined and continues(joined[-1].lines, block.lines):
            joined[-1].lines += block.lines
        else:
            joined.append(block)
    return joined
