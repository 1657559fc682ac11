"""Find the frame that a site's pages share, and the part in which they differ."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from hivecrawl.core.site_template import LEAST_PAGES, Template, line_key
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.select.words import KIND_BIT, kinds_of
from hivecrawl.extraction.html.template.comparison import Comparison
from hivecrawl.extraction.html.template.titles import shared_ends

T = TypeVar("T")

_FIGURES = re.compile(r"\d[\d.,]*")
_MOST_SELECTORS = 20
_MOST_LINES = 3000
_NEARLY_ALL = 0.7
_FEW_LINKS = 0.15  # of a box's text; a teaser has more
_AFTERWORD = KIND_BIT["related"] | KIND_BIT["comments"] | KIND_BIT["promotion"]


class Sample(NamedTuple):
    """A page as it was read alone."""

    title: str
    regions: Regions
    kept: list[bool]
    places: list[str]  # of its boxes


def template_from(pages: list[Sample], earlier: Template | None) -> Template:
    """An `earlier` template holds until the site is redesigned, so that its records hold too."""
    samples = list({_text_of(page): page for page in pages}.values())
    if len(samples) < LEAST_PAGES:
        return earlier or Template()
    new = _learnt(samples)
    if earlier is None or _is_redesigned(earlier, new, samples):
        return new
    lines = tuple(dict.fromkeys((*new.lines, *earlier.lines)))  # a notice in the frame may change
    return earlier._replace(lines=lines[:_MOST_LINES])


def _text_of(page: Sample) -> tuple[str, ...]:
    blocks = zip(page.regions.outline.blocks, page.kept, strict=True)
    return tuple(block.text for block, keep in blocks if keep)


def _learnt(samples: list[Sample]) -> Template:
    least = max(LEAST_PAGES, round(len(samples) / 3))  # a site may have several layouts
    counts = _on_pages((line_key(b.text) for b in s.regions.outline.blocks) for s in samples)
    lines = [key for key, pages in counts.most_common(_MOST_LINES) if pages >= least]
    wordings = _on_pages((_wording(b.text) for b in s.regions.outline.blocks) for s in samples)
    shared = {wording for wording, pages in wordings.items() if pages > 1}
    comparisons = [Comparison(sample.regions, sample.kept, set(lines)) for sample in samples]
    present = _on_pages(sample.places for sample in samples)
    frames = _on_pages(_frame_places(*pair) for pair in zip(samples, comparisons, strict=True))
    texts = _on_pages(_text_places(sample, shared) for sample in samples)
    several = {place for s in samples for place, n in Counter(s.places).items() if n > 1}
    drop = [p for p, n in frames.items() if n >= max(least, _NEARLY_ALL * present[p])]
    content = [p for p, n in texts.items() if n >= max(least, present[p] / 2) and p not in several]
    return Template(
        tuple(content[:_MOST_SELECTORS]),
        tuple(drop[:_MOST_SELECTORS]),
        tuple(lines),
        *shared_ends([sample.title for sample in samples]),
        pages=len(samples),
    )


def _wording(text: str) -> int:
    """A sentence that the site fills with figures is not worth a rescue."""
    return line_key(_FIGURES.sub("", text))


def _on_pages(pages: Iterable[Iterable[T]]) -> Counter[T]:
    """How many pages have each value, in the order in which they come."""
    return Counter(value for page in pages for value in dict.fromkeys(page))


def _frame_places(sample: Sample, comparison: Comparison) -> Iterator[str]:
    for number in comparison.frame_boxes():
        box = sample.regions.outline.boxes[number]
        if any(sample.kept[box.start : box.end]) or not sample.regions.box_is_chrome[number]:
            yield sample.places[number]


def _text_places(sample: Sample, shared: set[int]) -> Iterator[str]:
    """Of the boxes with paragraphs that stand on this page alone, whether they were kept or not."""
    regions = sample.regions
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    for number, paragraphs in regions.flow.paragraphs.items():
        own = [at for at in paragraphs if _wording(blocks[at].text) not in shared]
        if 2 * len(own) <= len(paragraphs) or regions.is_comment[own[0]]:
            continue
        box = boxes[number]
        near = (box, boxes[max(box.parent, 0)])
        is_teaser = regions.link_share(box) > _FEW_LINKS or any(
            kinds_of(one.tag, one.label) & _AFTERWORD for one in near
        )
        if any(sample.kept[at] for at in own) or not is_teaser:
            yield sample.places[number]


def _is_redesigned(earlier: Template, new: Template, samples: list[Sample]) -> bool:
    """A refresh may have downloaded only a few edited pages, which show nothing of the site."""
    if new.pages < _NEARLY_ALL * earlier.pages:
        return False
    if not earlier.pages:
        return True
    places = {place for sample in samples for place in sample.places}
    has_moved = any(
        2 * len(places.intersection(selectors)) < len(selectors)
        for selectors in (earlier.content, earlier.drop)
    )
    is_reworded = 2 * len(set(earlier.lines).intersection(new.lines)) < len(new.lines)
    return has_moved or is_reworded
