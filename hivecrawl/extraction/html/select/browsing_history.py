"""The boxes that depend on which pages were seen before: "8 of 12" and "Recently viewed".

They differ with each visit while the page says the same, so a refresh would report a change.
"""

import re
from functools import cached_property

from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.select.outline import Box, Outline
from hivecrawl.extraction.html.tags import CODE_BLOCKS, HEADINGS, names

_POSITION = re.compile(r"\d ?(?:/|of|von|sur|de|di|van|из) ?\d+")
_DIRECTIONS = names(
    "previous prev next vorherige zurück weiter nächste précédent précédente suivant suivante"
    " anterior siguiente próximo próxima precedente successivo vorige volgende"
    " предыдущая следующая назад далее 上一页 下一页 前へ 次へ"
)
_PAGER_WORDS = _DIRECTIONS | names("first last page item result seite página pagina")
_WORD = re.compile(r"[^\W\d_]+")
_VIEWED = ("viewed", "esehen", "consult", "vist", "bekeken", "смотре")
_TITLE = lazy_pattern(
    r"(?:(?:your|products|items|pages|you|have|you've)\s)*recently[ -]viewed"
    r"(?:\s(?:products|items|pages|articles))?"
    r"|(?:zuletzt|kürzlich) (?:an)?gesehene?(?: artikel| produkte)?"
    r"|(?:produits |articles )?(?:récemment consultés|consultés récemment)"
    r"|(?:productos |produtos )?vistos? (?:recientemente|recentemente)|visti di recente"
    r"|(?:recent|laatst|onlangs) bekeken(?: producten)?|(?:вы )?недавно (?:просмотренные|смотрели)"
)
_CLASS = lazy_pattern(r"recently[-_]?viewed", re.IGNORECASE)
_LONGEST_LINE = 50  # characters
_MOST_PAGER_BLOCKS = 7
_LEAST_LINKED = 0.2  # of a list of products, whose prices and buttons are no links
_MOST_LINES = 20  # that are looked at


def browsing_history(outline: Outline) -> set[int]:
    """The ids of those boxes."""
    finder, found = _Finder(outline), []
    lines = [block for block in outline.blocks if block.size <= _LONGEST_LINE]
    for block in [block for block in lines if _POSITION.search(block.text)][:_MOST_LINES]:
        found += finder.pager_around(block.box)
    text = " ".join([block.text for block in lines]).lower()
    if any(word in text for word in _VIEWED):
        titles = [b for b in lines if _TITLE.fullmatch(b.text.lower().rstrip(" :")) and not b.links]
        for block in titles[:_MOST_LINES]:
            found += finder.list_under(block.box)
    named = [box for box in outline.boxes if "iewed" in box.classes and _CLASS.search(box.classes)]
    found += filter(finder.is_list_of_links, named[:_MOST_LINES])
    return {box.node_id for box in found}


class _Finder:
    def __init__(self, outline: Outline) -> None:
        self._outline, self._boxes, self._blocks = outline, outline.boxes, outline.blocks

    def pager_around(self, number: int) -> list[Box]:
        """The outermost box that holds only a position and links to the previous and the next."""
        pager: list[Box] = []
        while number > 0 and number not in self._around_images:
            box = self._boxes[number]
            if box.end - box.start > _MOST_PAGER_BLOCKS or box.tag in CODE_BLOCKS:
                break
            blocks = self._blocks[box.start : box.end]
            rest = _POSITION.sub(" ", " ".join(block.text for block in blocks)).lower()
            if not (words := set(_WORD.findall(rest))) <= _PAGER_WORDS:
                break
            has_direction = words & _DIRECTIONS or re.search("[«‹←].*[»›→]", rest)
            if has_direction and any(block.links for block in blocks):
                pager = [box]
            number = box.parent
        return pager

    def list_under(self, number: int) -> list[Box]:
        """A title with the boxes of links that follow it."""
        boxes, title = self._boxes, self._boxes[number]
        if title.end - title.start > 1 or title.tag in ("h1", "li", "td", "th", "dt") or not number:
            return []
        siblings = [box for box in boxes[number + 1 :] if box.parent == title.parent]
        if title.tag in HEADINGS and siblings and boxes[title.parent].end == title.end:
            return [title]  # its list is still empty
        while title.parent > 0 and boxes[title.parent].end - boxes[title.parent].start == 1:
            title = boxes[title.parent]
        siblings = [box for box in boxes[number + 1 :] if box.parent == title.parent]
        after = [box for box in siblings if box.start < box.end]
        found: list[Box] = []
        for box in after:
            is_alike = (box.tag, box.classes) == (after[0].tag, after[0].classes)
            follows = box.start == (found[-1] if found else title).end
            if not (is_alike and follows and self.is_list_of_links(box)):
                break
            found.append(box)
        return [title, *found] if found else []

    def is_list_of_links(self, box: Box) -> bool:
        """Whether it leads to other pages, and has no sentence or headline of its own."""
        blocks = self._blocks[box.start : box.end]
        if any(b.size - b.linked > _LONGEST_LINE or self._boxes[b.box].tag == "h1" for b in blocks):
            return False
        linked = sum(block.linked for block in blocks if block.links > block.local_links)
        return box.tag != "p" and linked > _LEAST_LINKED * sum(block.size for block in blocks)

    @cached_property
    def _around_images(self) -> set[int]:
        """The numbers of the boxes that hold an image, which may be a gallery's."""
        found: set[int] = set()
        for block in (*self._blocks, *self._outline.pictures):
            number = block.box
            while block.media and number > 0 and number not in found:
                found.add(number)
                number = self._boxes[number].parent
        return found
