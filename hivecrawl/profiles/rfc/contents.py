"""The table of contents, as a nested list without its page numbers."""

import re

from hivecrawl.profiles.rfc.headings import is_usual_heading, section_number
from hivecrawl.profiles.rfc.pages import Part, indent_of
from hivecrawl.profiles.rfc.to_markdown import Unwrapper, wraps

_DEEPEST_ENTRY = 18  # further right, a line is a centred heading
# Matched against the reversed line, where it is anchored and so takes linear time.
_PAGE_REVERSED = re.compile(r"(?:\d{1,4}|[ivx]{1,5})(?: *\.[ .]*\.| +\.(?= )| *\.(?= )|  ) *")


def is_contents(lines: list[str]) -> bool:
    """Whether a block under the heading of the contents lists sections, and is not the first."""
    if any(_without_page(line) != line for line in lines):
        return True
    is_listed = section_number(lines[0].strip()) or is_usual_heading(lines[0].strip())
    return bool(is_listed) and 0 < indent_of(lines[0]) <= _DEEPEST_ENTRY


def read_contents(lines: list[str], unwrapper: Unwrapper) -> list[Part]:
    entries: list[list[str]] = []
    is_paged = any(_without_page(line) != line for line in lines)
    above = ""
    for line in lines:
        is_unfinished = above and _without_page(above) == above and (is_paged or wraps(above, line))
        hangs = is_unfinished and indent_of(line) > indent_of(above)
        goes_on = hangs or (is_unfinished and len(entries[-1]) > 1 and is_paged)
        if not goes_on or section_number(line.strip()):
            entries.append([])
        entries[-1].append(_without_page(line))
        above = line
    texts = filter(None, map(unwrapper.join, entries))
    return [Part("item", text, max(len(section_number(text)), 1), "-", 0) for text in texts]


def _without_page(line: str) -> str:
    page = _PAGE_REVERSED.match(line[::-1])
    return line[: -page.end()] if page else line
