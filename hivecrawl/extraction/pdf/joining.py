"""Blocks that are one paragraph or heading, parted by a change of font, a column or a page."""

import re
from collections import Counter
from collections.abc import Iterator

from hivecrawl.extraction.pdf.page_model import Block

_SENTENCE_END = re.compile(r"[.!?:。][\"')\]]*\d{0,2}$")
_LEADERS = re.compile(r"(?: ?\.){5}")


def joined(blocks: list[Block]) -> list[Block]:
    """Of one page."""
    result: list[Block] = []
    for block in _without_false_headings(blocks):
        above = result[-1] if result else None
        if (
            above is None
            or not (above.is_placed and block.is_placed)
            or above.is_row
            or block.is_row
        ):
            result.append(block)
        elif _is_one_heading(above, block):
            above.lines += block.lines
        elif _is_one_paragraph(above, block):
            above.kind = "item" if above.kind == "item" else "paragraph"
            above.lines += block.lines
        else:
            result.append(block)
    return result


def runs_on(above: Block, block: Block) -> bool:
    """Whether a paragraph at the top of a column or page goes on from the foot of the last."""
    if above.kind not in ("paragraph", "item") or block.kind != "paragraph":
        return False
    last, first = above.lines[-1], block.lines[0]
    if abs(last.size - first.size) > 0.5 or _SENTENCE_END.search(last.text):
        return False
    is_full = len(above.lines) > 1 and last.right > max(s.right for s in above.lines) - last.size
    is_full = is_full and len(last.words) > 4 and not _LEADERS.search(last.text)
    return is_full or (first.text[0].islower() and len(last.words) > 4)


def _without_false_headings(blocks: list[Block]) -> Iterator[Block]:
    """liteparse takes a sentence for a heading when it holds a bold word."""
    styles = Counter[tuple[str, int]]()
    if any(block.kind == "heading" for block in blocks):
        exact = Counter([(w.font, w.size) for b in blocks for s in b.lines for w in s.words])
        for (font, size), count in exact.items():
            styles[font, round(size)] += count
    body = max(styles, key=styles.__getitem__, default=("", 0))
    for block in blocks:
        if block.kind != "heading":
            yield block
            continue
        first, *rest = block.lines
        if rest and len(first.words) < 7 and rest[0].style == body != first.style:
            yield Block("heading", [first], block.level)
            yield Block("paragraph", rest)
            continue
        words = [word.text for line in block.lines for word in line.words]
        is_sentence = words[0].islower() or words[-1].endswith((".", ",", ":", "-"))
        is_prose = len(words) > (3 if is_sentence else 8 if first.style == body else 20)
        if not block.is_placed:  # its size is unknown
            is_prose = len(words) > (12 if is_sentence else 20)
        if is_prose and round(first.size) <= body[1] and not words[0][0].isdigit():
            block.kind = "paragraph"
        yield block


def _is_one_heading(above: Block, block: Block) -> bool:
    if not above.kind == block.kind == "heading":
        return False
    last, first = above.lines[-1], block.lines[0]
    if last.style != first.style or not 0 < first.bottom - last.bottom < 1.5 * last.size:
        return False
    has_one_number = above.lines[0].text[0].isdigit() and not first.text[0].isdigit()
    return has_one_number or last.text.endswith("-") or first.text[0].islower()


def _is_one_paragraph(above: Block, block: Block) -> bool:
    if above.kind in ("table", "code") or block.kind not in ("paragraph", "heading"):
        return False
    last, first = above.lines[-1], block.lines[0]
    if first.bottom < last.top and first.left > last.right:
        return first.text[0].islower() and runs_on(above, block)
    is_under = 0.5 * last.size < first.bottom - last.bottom < 1.45 * last.size
    is_flush = -2.5 * last.size < first.left - last.left < 1
    is_full = last.right > max(s.right for s in above.lines + block.lines) - last.size
    if not (is_under and is_flush and is_full) or abs(last.size - first.size) > 0.3:
        return False
    if len(last.words) < 6 or _LEADERS.search(last.text):
        return False
    if "heading" in (above.kind, block.kind):  # a line that only begins in bold
        return first.text[0].islower() or last.text.endswith(("-", ","))
    return not _SENTENCE_END.search(last.text)
