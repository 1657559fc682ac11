"""Markdown as a row of blocks, each with its source text."""

import re
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt

# Link definitions stay paragraphs, so that every line belongs to a block.
_BLOCKS = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join", "reference"])
_ONLY_CODE = re.compile(r"(`{1,3})([^`]+)\1")  # an API's signature, which has an anchor too


class _AnyLinks(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """The default takes a link to a `file:` URL for text."""
        return True


_INLINE = _AnyLinks("commonmark").enable("strikethrough")


@dataclass(slots=True)
class Label:
    """What may have an anchor: a heading, or a paragraph that is one span of code."""

    text: str
    is_heading: bool
    code: str = ""  # the span that it begins with
    anchor: str = ""


@dataclass(slots=True)
class Block:
    kind: str  # markdown-it's name, such as heading, fence, table or list_item
    text: str = ""
    gap: str = "\n\n"  # between the block before and this one
    markup: str = ""  # a fence's backticks, or an item's bullet
    code: str = ""
    level: int = 0  # of a heading
    start: int = 0  # its offset in the Markdown
    line: int = 0  # its first, from 0
    labels: list[Label] = field(default_factory=list)  # its own, or those nested in it


def blocks_of(markdown: str) -> list[Block]:
    """The outermost blocks. A list counts as its items."""
    blocks: list[Block] = []
    starts: list[int] = []
    tokens = _BLOCKS.parse(markdown)
    for index, token in enumerate(tokens):
        kind = token.type.removesuffix("_open")
        is_outermost = token.level == (1 if kind == "list_item" else 0)
        if token.map and is_outermost and not kind.endswith("_list"):
            level = int(token.tag[1]) if kind == "heading" else 0
            blocks.append(Block(kind, markup=token.markup, code=token.content, level=level))
            starts.append(token.map[0])
        if kind == "heading":
            inline = tokens[index + 1].content
            code = _ONLY_CODE.match(inline)
            blocks[-1].labels.append(Label(_plain(inline), True, code[2] if code else ""))
        elif kind == "paragraph" and (code := _ONLY_CODE.fullmatch(tokens[index + 1].content)):
            blocks[-1].labels.append(Label(code[2], False, code[2]))
    lines, gap = markdown.split("\n"), "\n\n"
    offsets = line_offsets(markdown)
    for block, (start, end) in zip(blocks, pairwise([*starts, len(lines)]), strict=True):
        block.text, block.gap = "\n".join(lines[start:end]).rstrip(), gap
        block.start, block.line = offsets[start], start
        gap = "\n" if lines[end - 1].strip() else "\n\n"
    return [block for block in blocks if block.text]


def line_offsets(markdown: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in markdown.split("\n"))]


def _plain(inline: str) -> str:
    parts = _INLINE.parseInline(inline)[0].children or []
    words = (part.content or " " * part.type.endswith("break") for part in parts)
    return " ".join("".join(words).split())
