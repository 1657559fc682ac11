"""CodeBlocks: which lines belong to one, and its text from the positions of its words."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby, pairwise
from statistics import median, median_low

from hivecrawl.extraction.pdf.page_model import Block, Line, rows_of
from hivecrawl.extraction.pdf.tables import has_columns

_COMMENTS = ("#", "//", "/*", ";", "%", "--")  # which some styles set in the font of the prose
_ADDRESS = re.compile(r"(?:\d+ )?\W?(?:https?|ftp)://\S+")
_CONTINUED = re.compile(r"\((?:continues on next|continued from previous) page\)")  # Sphinx's
_WRAPPED = re.compile(r"␣?\n *˓ ?→")  # likewise
_PLAIN_WORD = re.compile(r"""["(]?(?:[^\W\d_]+(?:['-][^\W\d_]+)*|\d[\d.,]*)[-.,;:!?")]*""")
_WIDEST = 400  # columns


def with_listings(blocks: list[Block], is_typewritten: bool) -> list[Block]:
    """A page's blocks, with the monospaced lines taken out of the others and put together."""
    for block in blocks:
        block.lines = [line for line in block.lines if not _CONTINUED.fullmatch(line.text)]
    lines = [line for block in blocks if block.is_placed for line in block.lines]
    code = {id(line) for line in _code_lines(lines)}
    if is_typewritten:  # the font tells nothing
        code -= {id(line) for block in blocks if _is_worded(block) for line in block.lines}
    result: list[Block] = []
    for block in chain.from_iterable(_parts(whole, code) for whole in blocks):
        if result and _goes_on(result[-1], block):
            result[-1].lines = rows_of(result[-1].lines + block.lines)
        else:
            result.append(block)
    return result


def code_block(lines: list[Line]) -> str:
    pitches = [word.pitch for line in lines for word in line.words if word.pitch]
    if not pitches:
        return "\n".join(line.text for line in lines)
    pitch, left = _space(lines, median(pitches)), min(line.left for line in lines)
    leading, texts = _leading(lines), [_spaced(lines[0], left, pitch)]
    for above, line in pairwise(lines):
        texts += [""] * min(3, round((line.bottom - above.bottom) / leading) - 1)
        texts.append(_spaced(line, left, pitch))
    text = "\n".join(texts).replace("−", "-")  # as some typesetters draw a hyphen
    return _WRAPPED.sub(lambda found: " " * found[0].startswith("␣"), text)


def _space(lines: list[Line], pitch: float) -> float:
    """The width of a space. Some typesetters make it narrower than a letter."""
    gaps = [(b.left - a.right) / pitch for line in lines for a, b in pairwise(line.words)]
    single = [gap for gap in gaps if 0.5 < gap < 1.2]
    is_narrow = len(single) > 1 and max(single) < min(0.9, min(single) + 0.03)
    return pitch * single[0] if is_narrow else pitch


def _spaced(line: Line, left: float, pitch: float) -> str:
    text, end = "", left
    for word in line.words:
        text += " " * min(_WIDEST, round((word.left - end) / pitch)) + word.text
        end = word.right
    return text


def _leading(lines: list[Line]) -> float:
    size = max(1.0, lines[0].size)
    steps = [line.bottom - above.bottom for above, line in pairwise(lines)]
    return median([step for step in steps if 0.8 * size < step < 1.8 * size] or [1.2 * size])


def _is_worded(block: Block) -> bool:
    words = [word.text for line in block.lines for word in line.words]
    plain = sum(bool(_PLAIN_WORD.fullmatch(word)) for word in words)
    return block.kind == "table" or plain >= 0.75 * len(words)


def _is_monospaced(line: Line) -> bool:
    fixed = other = foreign = 0
    if line.words[0].text == "•" and not line.words[0].pitch:
        return False
    for word in line.words:
        if other > 20:
            return False
        if word.pitch:
            fixed += len(word.text)
            if word.text.strip("#") in ("", *_COMMENTS) and not other:
                return True
        elif fixed and not other and word.text.startswith(_COMMENTS):
            return True
        elif word.text.isascii():
            other += len(word.text) if any(map(str.isalnum, word.text)) else 0
        else:
            foreign += sum(map(str.isalpha, word.text))
    is_foreign = foreign > (fixed / 2 if line.words[0].pitch else 0)
    return fixed > 0 and other <= fixed // 12 and not is_foreign


def _code_lines(lines: list[Line]) -> Iterator[Line]:
    right = max((line.right for line in lines), default=0)
    runs = [(fixed, list(run)) for fixed, run in groupby(lines, _is_monospaced)]
    for n, (is_fixed, run) in enumerate(runs):
        if not is_fixed:
            continue
        above = runs[n - 1][1][-1] if n else None
        below = runs[n + 1][1][0] if n + 1 < len(runs) else None
        while run and above and _wraps(above, run[0], right):
            above = run.pop(0)
        if len(run) == 1 and below and _leads(run[0], below, right):
            continue
        if not all(_ADDRESS.fullmatch(line.text) and line.words[-1].url for line in run):
            yield from run


def _is_under(above: Line, line: Line) -> bool:
    return 0 < line.bottom - above.bottom < 1.35 * max(above.size, line.size)


def _wraps(above: Line, line: Line, right: float) -> bool:
    """A name or address at the end of a sentence, for which the line above had no room."""
    is_full = above.right + line.words[0].right - line.left > right - 2 * line.size
    is_flush = line.left < above.left + 1.8 * line.size
    return is_full and is_flush and _is_under(above, line) and not above.text.endswith(":")


def _leads(line: Line, below: Line, right: float) -> bool:
    """A term over or beside its definition, or the first line of a paragraph."""
    if line.is_beside(below):
        return True
    is_term = line.size < below.left - line.left < 8 * line.size
    is_near = 0 < below.bottom - line.bottom < 1.7 * line.size
    return is_near if is_term else _wraps(line, below, right)


def _parts(block: Block, code: set[int]) -> Iterator[Block]:
    prose = [line for line in block.lines if id(line) not in code]
    if block.kind == "table":
        # The frame or the columns of a code block are often taken for a table.
        is_table = any(has_columns(line, 1.5) for line in prose)
        is_table = is_table or len(prose) > 2 * (len(block.lines) - len(prose))
        if is_table or not block.is_placed:
            yield block
            return
        block = Block("paragraph", block.lines)
    elif block.is_listed:
        yield block
        return
    for is_code, run in groupby(block.lines, lambda line: id(line) in code):
        for lines in [list(run)] if is_code else _paragraphs(list(run), block):
            yield Block("code", lines) if is_code else replace(block, lines=lines)
            block = Block("paragraph", [], is_placed=block.is_placed)


def _paragraphs(lines: list[Line], block: Block) -> Iterator[list[Line]]:
    """liteparse joins paragraphs that only a small gap parts."""
    start = 0
    if block.is_placed and block.kind != "heading" and len(lines) > 2:
        steps = [line.bottom - above.bottom for above, line in pairwise(lines)]
        usual, right = median_low(steps), max(line.right for line in lines)
        for end, step in enumerate(steps, 1):
            above = lines[end - 1]
            has_ended = above.text.endswith((".", ":")) or above.right < right - 8 * above.size
            if step > 1.2 * usual and has_ended:
                yield lines[start:end]
                start = end
    yield lines[start:]


def _goes_on(above: Block, block: Block) -> bool:
    if not (above.kind == block.kind == "code" and above.is_placed and block.is_placed):
        return False
    first, last = block.lines[0], above.lines[-1]
    if first.top < last.top - first.size / 2 or first.is_beside(last):
        # Further columns of the same code block, unless it is the next column of the page.
        is_narrow = all(line.right - line.left < 15 * line.size for line in above.lines)
        rise = (above.lines[0].top - first.top) / max(1.0, first.size)
        is_within = first.left < max(line.right for line in above.lines)
        return rise < 3 and (is_within or (is_narrow and rise > -3))
    steps = (first.bottom - last.bottom) / _leading(above.lines + block.lines)
    return steps < 1.3 or (steps < 3.3 and abs(steps - round(steps)) < 0.2)
