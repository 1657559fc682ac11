"""The nodes that hold a byline and nothing else, so that the text can do without them."""

import re
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborNode

from hivecrawl.extraction.html.metadata import byline_words
from hivecrawl.extraction.html.metadata.bounded_search import ancestry, short_texts
from hivecrawl.extraction.html.metadata.bylines import Byline
from hivecrawl.extraction.html.metadata.dates import CLOCK, date_of, dates_in
from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.tags import BLOCKS, HEADINGS, names

_LABELS = (
    byline_words.BY
    | byline_words.PUBLISHED
    | byline_words.MODIFIED
    | byline_words.TAGS
    | byline_words.FILLERS
)
_WORD = re.compile(r"\w+")
_ISO_CLOCK = lazy_pattern(r"T\d\d:\d\d[\d:.]*+(?:Z|[-+][\d:]++)?")
_READING_TIME = re.compile(r"\d+[ -]?min\w*(?=\W+read)|(?<=time)\W+\d+[ -]?min", re.IGNORECASE)
_OF_WRITING = byline_words.BY | byline_words.PUBLISHED | byline_words.MODIFIED
_STRUCTURE = HEADINGS | names("td th tr dt dd main article")
_CONTENT = "h1, h2, h3, pre, table, figure, video, iframe, img:not([class*=avatar])"
_LONGEST = 400
_HIGHEST = 8


def find_byline_nodes(byline: Byline, facts: dict[str, Any]) -> set[int]:
    """The ids of whole blocks that say no more than `facts`, the page's metadata, do."""
    if byline.is_repeated:
        return set()
    byline_nodes = set()
    verdicts: dict[int, bool] = {}
    for start in byline.nodes:
        for node in islice(ancestry(start), _HIGHEST):
            if node.mem_id not in verdicts:
                verdicts[node.mem_id] = _is_byline(node, facts)
            if not verdicts[node.mem_id]:
                break
            if node.tag in BLOCKS:
                byline_nodes.add(node.mem_id)
    return byline_nodes


def _is_byline(node: LexborNode, facts: dict[str, Any]) -> bool:
    texts = None if node.tag in _STRUCTURE else short_texts(node, _LONGEST)
    if texts is None:
        return False
    days = {facts["published"], facts["modified"]} - {None}
    line = " ".join(text for child, text in texts if not _is_told(child, days))
    for dated in reversed(dates_in(line, facts["language"] or "")):
        if dated.day not in days:
            return False
        line = f"{line[: dated.start]} {line[dated.end :]}"
    line = _READING_TIME.sub(" ", _ISO_CLOCK.sub(" ", line)).lower()
    if not _OF_WRITING.isdisjoint(_WORD.findall(line)):  # any other hour may be an event's
        line = CLOCK.sub(" ", line)
    left = set(_WORD.findall(line)) - _LABELS
    is_name = left <= set(_WORD.findall((facts["author"] or "").lower()))
    return is_name and node.css_first(_CONTENT) is None


def _is_told(text: LexborNode, days: set[str]) -> bool:
    """Whether it is a link to a tag, or one of `days` in other words, such as "3 days ago"."""
    return any(
        date_of(node.attributes.get("datetime")) in days
        or {"tag", "category"} & set((node.attributes.get("rel") or "").split())
        for node in islice(ancestry(text), 1, 3)
    )
