"""A document's sections, each with the headings above it and the anchor that leads to it."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from hivecrawl.search.chunks.blocks import Block, Label, blocks_of, line_offsets

_NAME = re.compile(r"[\w$]+(?:(?:\.|::|#)[\w$]+)*")
_CALLED = re.compile(rf"(?<![\w$.:#])({_NAME.pattern})(?:<[^()]*>)? ?\(")
_FLAG = re.compile(r"(?<![^\s,|])--?[\w?][\w-]*")
_LONGEST = 200  # of a signature, as far as it is read

_ITEM_MARKER = re.compile(r" *(?:[-+*]|\d+[.)]) ")
_SIGNATURE_LINE = re.compile(rf"(?:{_ITEM_MARKER.pattern})?(`{{1,3}})[^`\n]+\1$", re.MULTILINE)
_MOST_NAMES = 3  # in a trail, of the symbols that share a description
_SYMBOL_LEVEL = 7  # below every heading


# The name of an API symbol, from its signature and its anchor.


def flags_in(signature: str) -> list[str]:
    """`-o, --output FILE` has two."""
    return _FLAG.findall(signature) if signature.startswith("-") else []


def name_of(signature: str, anchor: str = "") -> str:
    """As the signature spells it: `Path.glob` for `classmethod Path.glob(pattern)`."""
    signature = signature[:_LONGEST]
    if flags := flags_in(signature):
        return max(flags, key=len)
    ending = endings(anchor)[-1]
    if named := [name for name in _NAME.findall(signature) if endings(name)[-1] == ending]:
        return str(named[0])
    called = _CALLED.search(signature)
    return called[1] if called else signature


def endings(name: str) -> list[str]:
    """`os.path.join`, `path.join` and `join`."""
    return [name, *(name[mark.end() :] for mark in re.finditer(r"(?:\.|::|#)(?=.)", name))]


# A document's sections, each with the headings above it and the anchor that leads to it.


class Section(NamedTuple):
    trail: list[str]
    anchor: str  # its own, or that of the nearest section around it
    blocks: list[Block]

    @property
    def labels(self) -> list[Label]:
        return _labels(self.blocks)

    @property
    def anchors(self) -> list[str]:
        """All that lead into it. Several signatures may share one description."""
        return [label.anchor for label in self.labels if label.anchor]


class _Heading(NamedTuple):
    level: int
    text: str
    anchor: str


class _Part(NamedTuple):
    trail: list[_Heading]
    blocks: list[Block]


def sections_of(markdown: str, anchors: list[list[str]]) -> Iterator[Section]:
    """A heading begins a section, and so does an API symbol's signature that has an anchor.

    A heading with nothing but a subheading or a symbol under it joins that section. Text that
    goes on after a symbol's entry is a further section, with the trail and anchor from before,
    unless the entry was only a signature: the text is then its description.
    """
    blocks = blocks_of(markdown)
    _give_anchors(_labels(blocks), anchors)
    trail: list[_Heading] = []
    body: list[Block] = []
    offsets = line_offsets(markdown)
    for part in _parts(blocks, []):
        is_same = len(part.trail) == len(trail) and (not trail or part.trail[-1] is trail[-1])
        level = part.trail[-1].level if part.trail else 0
        if body and not is_same and not 0 < body[-1].level < level:
            yield _section(trail, body)
            body = []
        trail = part.trail
        body += [replace(block, start=offsets[block.line]) for block in part.blocks]
    if body:
        yield _section(trail, body)


def _parts(blocks: list[Block], around: list[_Heading]) -> Iterator[_Part]:
    trail, symbol_level = around, _SYMBOL_LEVEL + len(around)
    for entry in _entries(blocks):
        last, symbol = entry[-1], _symbol(entry, symbol_level)
        if last.level:
            heading = _Heading(last.level, last.labels[0].text, last.labels[0].anchor)
            own = [each for each in trail[len(around) :] if each.level < last.level]
            trail = [*around, *own, heading]
        elif symbol:
            trail = [each for each in trail if each.level != symbol_level]
            if _SIGNATURE_LINE.fullmatch(last.text) or last.kind == "paragraph":
                # Its description follows it, and nothing marks the end.
                trail, symbol = [*trail, symbol], None
        inside = [*trail, symbol] if symbol else trail
        head, members = _opened(last)
        yield _Part(inside, [*entry[:-1], head])
        yield from _parts(members, inside) if members else ()


def _entries(blocks: list[Block]) -> Iterator[list[Block]]:
    """Each block alone, except that a bare signature stays with the one that follows it."""
    entry: list[Block] = []
    for block in blocks:
        if entry:
            is_bare = _SIGNATURE_LINE.fullmatch(entry[-1].text) and block.kind == entry[-1].kind
            if not (is_bare and _signature(block) and block.gap == "\n"):
                yield entry
                entry = []
        entry.append(block)
    if entry:
        yield entry


def _signature(block: Block) -> Label | None:
    return block.labels[0] if block.labels and _SIGNATURE_LINE.match(block.text) else None


def _symbol(entry: list[Block], level: int) -> _Heading | None:
    labels = [label for label in map(_signature, entry) if label and label.anchor]
    names = list(dict.fromkeys(name_of(label.text, label.anchor) for label in labels))
    text = ", ".join(names[:_MOST_NAMES]) + ", …" * (len(names) > _MOST_NAMES)
    return _Heading(level, text, labels[0].anchor) if labels else None


def _opened(item: Block) -> tuple[Block, list[Block]]:
    """A class's entry up to its first member, and the rest without its indent."""
    marker = _ITEM_MARKER.match(item.text)
    if item.kind != "list_item" or not marker or not _has_symbol(item.labels[1:]):
        return item, []
    text = re.sub(rf"\n {{1,{marker.end()}}}", "\n", item.text[marker.end() :])
    inner = blocks_of(text)
    if len(_labels(inner)) != len(item.labels):
        return item, []
    for label, original in zip(_labels(inner), item.labels, strict=True):
        label.anchor = original.anchor
    entries = _entries(inner[1:])
    first = next((entry[0] for entry in entries if _has_symbol(_labels(entry))), None)
    if first is None:
        return item, []
    at = inner.index(first)
    lines = item.text.split("\n")[: first.line]
    head = replace(item, text="\n".join(lines).rstrip(), labels=_labels(inner[:at]))
    return head, [replace(block, line=item.line + block.line) for block in inner[at:]]


def _has_symbol(labels: list[Label]) -> bool:
    return any(label.anchor and not label.is_heading for label in labels)


def _labels(blocks: list[Block]) -> list[Label]:
    return [label for block in blocks for label in block.labels]


def _section(trail: list[_Heading], body: list[Block]) -> Section:
    anchor = next((heading.anchor for heading in reversed(trail) if heading.anchor), "")
    return Section([heading.text for heading in trail if heading.text], anchor, body)


def _give_anchors(labels: list[Label], anchors: list[list[str]]) -> None:
    """Both lists are in order, and either may lack some of the other."""
    waiting = deque((_key(text), name) for text, name in anchors)
    unclaimed = Counter(key for key, _ in waiting)
    ahead = Counter(_key(label.text) for label in labels)
    headings_ahead = Counter(_key(label.text) for label in labels if label.is_heading)
    for label in labels:
        key = _key(label.text)
        while waiting and not ahead[waiting[0][0]]:
            waiting.popleft()
        # Code that only mentions a later heading must not take its anchor.
        may_claim = label.is_heading or unclaimed[key] > headings_ahead[key]
        if may_claim and waiting and waiting[0][0] == key:
            label.anchor = waiting.popleft()[1]
            unclaimed[key] -= 1
        ahead[key] -= 1
        headings_ahead[key] -= label.is_heading


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, text))
