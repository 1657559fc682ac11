"""The line of a document's Markdown that each fragment of its URL leads to."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from w3lib.encoding import html_to_unicode

from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.pages import Record
from hivecrawl.core.visits import HttpResponse
from hivecrawl.extraction.html.parse import parse
from hivecrawl.extraction.html.tags import NEVER_TEXT, TEXT

_NOT_LETTERS = re.compile(r"[\W_]+")
# Markdown's own letters and digits: link targets, list numbers and the languages of code blocks.
_MARKUP = re.compile(r"\]\([^\s\[\]]*\)|^[ >]*(?:\d+\. |```.*)")
_LETTERS_COMPARED = (80, 40, 16)  # the fewer, the sooner the Markdown differs from the page
_MOST_IDS = 5000  # each may cost a search of the whole text


def anchor_lines(record: Record, response: HttpResponse | None) -> dict[str, int]:
    """Lines, counted from 0, by fragment.

    A record names one id for each heading. Links also lead to a heading's other ids, and to tables
    and terms, so those are read from the HTML in `response`.
    """
    markdown, metadata = record["markdown"], record["metadata"]
    lines = markdown.split("\n")
    letters = [_letters(_MARKUP.sub("", line)) for line in lines]
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    offsets = enumerate(metadata.get("page_offsets") or [], 1)
    return {
        **{f"page={number}": bisect_right(starts, offset) - 1 for number, offset in offsets},
        **dict(_lines_of_ids(letters, response) if response else ()),
        **dict(_lines_of_headings(lines, letters, metadata.get("anchors") or [])),
    }


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)


def _lines_of_headings(
    lines: list[str], letters: list[str], anchors: list[list[str]]
) -> Iterator[tuple[str, int]]:
    """Match the record's anchors, in order, with the lines that are headings or signatures."""
    by_letters = defaultdict(list)
    for number, line in enumerate(lines):
        if line.lstrip(" >-*").startswith(("#", "`")):
            by_letters[letters[number]].append(number)
    last = -1
    for text, name in anchors:
        numbers = by_letters[_letters(text)]
        if (place := bisect_left(numbers, last + 1)) < len(numbers):
            yield name, (last := numbers[place])


def _lines_of_ids(letters: list[str], response: HttpResponse) -> Iterator[tuple[str, int]]:
    """Find each id by the text that follows it. An id in a part that was left out has no line."""
    kept, starts = "".join(letters), list(accumulate(map(len, letters), initial=0))
    served, ids = _letters_and_ids(response)
    last = 0
    for name, offset in list(ids.items())[:_MOST_IDS]:
        for size in _LETTERS_COMPARED:
            wanted = served[offset : offset + size]
            found = kept.find(wanted, last)
            if wanted and (found >= 0 or (found := kept.find(wanted)) >= 0):
                yield name, bisect_right(starts, last := found) - 1
                break


def _letters_and_ids(response: HttpResponse) -> tuple[str, dict[str, int]]:
    """The letters of a page's text, and how many of them come before each id."""
    content_type = response.header("content-type")
    try:
        tree = parse(html_to_unicode(content_type, response.body)[1], content_type)
    except UnreadableError:
        return "", {}
    tree.strip_tags(list(NEVER_TEXT))
    texts, size, ids = [], 0, dict[str, int]()
    for node in tree.body.traverse(include_text=True) if tree.body else ():
        if node.tag == TEXT:
            texts.append(_letters(node.text_content or ""))
            size += len(texts[-1])
        elif node.is_element_node:
            old_style = node.attributes.get("name") if node.tag == "a" else None
            for name in filter(None, (node.id, old_style)):
                ids.setdefault(name, size)
    return "".join(texts), ids
