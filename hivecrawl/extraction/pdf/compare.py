"""A page's blocks, from a comparison of its two readings.

liteparse says where the blocks are, and they are filled with PDFium's words. If that leaves words
over, parts lines that were drawn as one text or gives a table that the positions contradict,
the page is laid out again from the plain reading.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from hivecrawl.extraction.pdf.arrange import Found, arranged
from hivecrawl.extraction.pdf.cells import Row
from hivecrawl.extraction.pdf.characters import settle_characters
from hivecrawl.extraction.pdf.columns import is_long
from hivecrawl.extraction.pdf.grid import checked
from hivecrawl.extraction.pdf.layout import Area, Layout, Text
from hivecrawl.extraction.pdf.page_model import (
    Block,
    Line,
    Sheet,
    WordIndex,
    box_of,
    is_number,
    line_of,
    side_by_side,
)
from hivecrawl.extraction.pdf.plain import PlainPage
from hivecrawl.extraction.pdf.superscripts import mark_scripts

_FEWEST_FIGURES = 4  # beside other text, that suggest a table which liteparse missed


def sheet_of(page: PlainPage, layout: Layout) -> Sheet:
    lost = settle_characters(page, layout)
    if layout.links:
        _link(page.runs, layout.links)
    found = _filled(layout.areas, page)
    if page.is_mirrored or disagreement(found, page.runs):
        pairs = arranged(page.runs, found)
    else:
        pairs = [(part.block, part.area) for part in found]
    blocks = [_with_formulas(b, area) if area and not page.is_mirrored else b for b, area in pairs]
    for runs in page.turned:
        for block, _ in arranged(runs, []):
            block.kind = "table" if block.rows else "paragraph"
            block.is_placed, block.is_turned = False, True
            blocks.append(block)
    for block in blocks:
        for line in [s for row in block.rows for cell in row for s in cell] or block.lines:
            mark_scripts(line)
    urls = [link.text for link in layout.links]
    return Sheet(page.number, page.width, page.height, blocks, urls, lost)


def disagreement(found: list[Found], runs: list[Line]) -> str:
    """What shows that the structured reading is wrong, or an empty string."""
    if sum(len(part.runs) for part in found) < len(runs):
        return "words are in no block"
    if any(part.area.kind == "table" and not part.block.rows for part in found):
        return "a table does not fit its words"
    boxes = [box_of(part.runs) for part in found]
    for n, box in enumerate(boxes):
        if any(box.bottom < b.top and box.left < b.right and b.left < box.right for b in boxes[:n]):
            return "a block comes after one that is below it"
    loose = [run for part in found if not part.block.rows for run in part.runs]
    figures = [run for run in loose if len(run.words) < 3 and is_number(run.text)]
    if len(figures) >= _FEWEST_FIGURES:
        rows = [row for row in side_by_side(loose) if len(row) > 1]
        if sum(is_number(run.text) for row in rows for run in row[1:]) >= _FEWEST_FIGURES:
            return "figures stand in rows outside a table"
    links = [
        (a, b) for a, b in pairwise(runs) if a.is_over(b) or (a.is_beside(b) and a.left < b.left)
    ]
    across = (
        a.is_beside(b) and b.left - a.right > a.size and is_long(a) and is_long(b)
        for a, b in pairwise(loose)
    )
    if sum(across) > 2:
        return "lines cross a gutter"
    linked = {id(run) for pair in links for run in pair}
    places = {id(run): n for n, run in enumerate(run for run in loose if id(run) in linked)}
    if any(
        id(a) in places and id(b) in places and places[id(b)] != places[id(a)] + 1 for a, b in links
    ):
        return "text that was drawn as one is parted"
    return ""


def _filled(areas: list[Area], page: PlainPage) -> list[Found]:
    owned: dict[Area, list[Line]] = {area: [] for area in areas}
    by_size = sorted(areas, key=lambda a: (a.box.right - a.box.left) * (a.box.bottom - a.box.top))
    for run in page.runs:
        x, y = (run.left + run.right) / 2, (run.top + run.bottom) / 2
        for area in by_size:
            left, top, right, bottom = area.box
            if top <= y <= bottom and left <= x <= right:
                owned[area].append(run)
                break
    found, taken = [], {id(run) for runs in owned.values() for run in runs}
    for area, runs in owned.items():
        if not runs:
            continue
        rows = side_by_side(runs)
        block = Block(area.kind, list(map(line_of, rows)), area.level, area.marker)
        if area.kind == "table":
            table = checked(area.cells, runs)
            block.rows = table if table and not _is_cut_short(table, runs, page.runs) else []
        elif area.kind == "item" and not _has_marker(block):
            block.kind, block.marker = "paragraph", ""
        found.append(Found(area, [run for row in rows for run in row], block))
    # liteparse leaves out some page numbers. Whether they stay is decided with the margins.
    if found and len(rest := [run for run in page.runs if id(run) not in taken]) == 1:
        box = box_of(rest)
        if all(box.top > part.area.box.bottom for part in found):
            found.append(Found(Area("paragraph", box), rest, Block("paragraph", rest)))
    return found


def _has_marker(item: Block) -> bool:
    """A minus sign is no bullet, and neither is the start of 2.5."""
    first, *rest = (word.text for word in item.lines[0].words)
    if first in "-−" and is_number(" ".join(rest if first == "-" else rest[:1])):
        return False
    return not (first != item.marker and first[len(item.marker) :][:1].isdigit())


def _is_cut_short(rows: list[Row], runs: list[Line], page: list[Line]) -> bool:
    """Whether a row goes on outside the table, or more rows lie just above or below it."""
    box, reach, own = box_of(runs), 1.5 * runs[0].size, set(map(id, runs))
    near = [r for r in page if box.top - reach < r.bottom and r.top < box.bottom + reach]
    parted = (a.is_beside(b) for a, b in pairwise(near) if (id(a) in own) != (id(b) in own))
    if sum(parted) > 1:
        return True
    if any(len(cell) > 1 for row in rows[1:] for cell in row):
        return False  # its rules show where its rows end, and only liteparse sees those
    outside = [r for r in near if id(r) not in own and box.left < r.right and r.left < box.right]
    return any(len(row) >= max(2, 0.6 * len(rows[0])) for row in side_by_side(outside))


def _link(runs: list[Line], links: list[Text]) -> None:
    index = WordIndex(runs)
    for url, box in links:
        if box:
            for word in index.level_with(box):
                shared = min(word.right, box.right) - max(word.left, box.left)
                if shared > min(word.right - word.left, box.right - box.left) / 2:
                    word.url = url


def _with_formulas(block: Block, area: Area) -> Block:
    """Only liteparse writes TeX. Its text is taken if it lacks nothing that the plain one has."""
    if "$" not in area.text or block.kind == "table":
        return block
    words, own = area.words(), [word for line in block.lines for word in line.words]
    if not any(word.mark for word in words) or sum(w.text.count("$") for w in own) > 1:
        return block
    lost = Counter(_signs(word.text for word in own)) - Counter(_signs(w.text for w in words))
    if not lost:
        urls = {word.text: word.url for word in own}
        for word in words:
            word.url = urls.get(word.text, "")
        block.lines, block.is_placed = [Line(words)], False
    return block


def _signs(texts: Iterator[str]) -> str:
    """Letters, digits and minus signs. A hyphen that ends a word may only have broken it."""
    text = "".join(text.removesuffix("-") for text in texts).replace("−", "-")
    return "".join(c for c in text if c == "-" or (c.isascii() and c.isalnum()))
