"""Amend the choice for one page by its site's template. A page that fits none is left as it is."""

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.core.site_template import Template
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.tags import HEADINGS
from hivecrawl.extraction.html.template.comparison import Comparison


def amended(
    tree: LexborHTMLParser, regions: Regions, kept: list[bool], template: Template
) -> list[bool]:
    boxes, lines, kept = regions.outline.boxes, set(template.lines), kept.copy()
    comparison = Comparison(regions, kept, lines)
    numbers = {box.node_id: number for number, box in enumerate(boxes)}
    rescued = []
    for selector in template.content:
        if len(found := tree.css(selector)) == 1 and found[0].mem_id in numbers:
            rescued += _lost_text(comparison, numbers[found[0].mem_id])
    if rescued:
        for place in rescued:
            kept[place] = True
        comparison = Comparison(regions, kept, lines)
    matches = {n.mem_id for n in tree.css(", ".join(template.drop))} if template.drop else set()
    for number in comparison.frame_boxes() if matches else ():
        if (box := boxes[number]).node_id in matches:
            kept[box.start : box.end] = [False] * (box.end - box.start)
    return kept


def _lost_text(comparison: Comparison, number: int) -> list[int]:
    """If a paragraph of the box was dropped: its run of text, with the heading above."""
    regions, repeats = comparison.regions, comparison.repeats
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    own = [at for at in regions.flow.paragraphs.get(number, ()) if not repeats[at]]
    if all(comparison.kept[at] or regions.is_comment[at] for at in own):
        return []
    start, is_chrome = own[0], regions.box_is_chrome[number]
    if start > boxes[number].start and boxes[blocks[start - 1].box].tag in HEADINGS:
        start -= 1
    return [
        at
        for at in range(start, own[-1] + 1)
        if regions.is_chrome[at] == is_chrome and not regions.is_comment[at]
    ]
