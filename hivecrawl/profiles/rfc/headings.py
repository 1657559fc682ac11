"""Tell section headings from other short lines."""

import re

from hivecrawl.profiles.rfc.pages import indent_of
from hivecrawl.profiles.rfc.to_markdown import wraps

_SECTION_NUMBER = re.compile(
    r"(?:(?i:appendix|annex) +(?P<appendix>[A-Z\d]{1,4}(?:\.\d{1,3})*)(?:[.:]|(?= |$))"
    r"|(?P<number>\d\d?(?:\.\d{1,3})*|[A-Z](?:\.\d{1,3})+|(?:[A-Z]|[IVX]{2,4})(?=\.))\.?(?= )) *"
)
_USUAL = re.compile(
    r"abstract|status of (this|the) (memo|document)|(full )?copyright( notice| statement)?"
    r"|(table of )?contents|introduction|preface|(\w+ )?references|acknowledge?ments?|index"
    r"|(security|iana) considerations|(author|editor)('s|s')? address(es)?|iesg note",
    re.IGNORECASE,
)
_CODE = re.compile(r"::=|[{}|;]| = |\S {4,}\S|---")
_LEADER = re.compile(r"\. ?\. ?\. ?\.")
_NAME = re.compile(r"[A-Z][^=<>]*[^.,=<>]")
_LETTER = re.compile(r"[^\W\d_]")
_TALLEST = 3
_LONGEST_NAME = 8


def is_usual_heading(text: str) -> bool:
    return bool(_USUAL.fullmatch(text.rstrip(":")))


def section_number(text: str) -> list[str]:
    """`2.1.  Syntax` gives 2 and 1."""
    found = _SECTION_NUMBER.match(text)
    return (found["appendix"] or found["number"]).split(".") if found else []


class Outline:
    """Finds headings in document order, since the last number vouches for the next."""

    def __init__(self, margin: int) -> None:
        self._margin = margin  # the column in which paragraphs start
        self._last: list[str] = []

    def take_heading(self, lines: list[str]) -> tuple[int, int]:
        """The level of the heading that opens a block and its count of lines, or zeros."""
        text = lines[0].strip()
        found = _SECTION_NUMBER.match(text)
        if not found:
            return (2, 1) if self._is_named_heading(lines) else (0, 0)
        name, number = text[found.end() :], section_number(text)
        is_outdented = indent_of(lines[0]) == 0 < self._margin
        if not _LETTER.search(text) or _LEADER.search(name):
            return 0, 0
        if _CODE.search(name) and not (is_outdented and self._follows(number)):
            return 0, 0
        height = _height(lines, indent_of(lines[0]) + found.end())
        stands_alone = height == len(lines) and not lines[-1].endswith((".", ",", ";", ":"))
        if is_outdented:
            is_heading = all(map(indent_of, lines[1:])) or self._follows(number)
        elif indent_of(lines[0]) == 0:
            is_heading = stands_alone and (len(number) > 1 or self._is_next(found, number))
        else:
            is_marked = len(number) > 1 or name.isupper()
            is_heading = stands_alone and is_marked and self._is_next(found, number)
        if not is_heading:
            return 0, 0
        self._last = number
        return min(1 + len(number), 6), height

    def _is_next(self, found: re.Match[str], number: list[str]) -> bool:
        return bool(found["appendix"]) or self._follows(number)

    def _follows(self, number: list[str]) -> bool:
        *parent, own = number
        if self._last[: len(parent)] != parent:
            return False
        if len(self._last) == len(parent):
            return own in ("0", "1")
        before = self._last[len(parent)]
        if own.isdigit() and before.isdigit():
            return 0 < int(own) - int(before) <= 2  # some documents skip a number
        return not own.isdigit() and own != before

    def _is_named_heading(self, lines: list[str]) -> bool:
        text, indent = lines[0].strip(), indent_of(lines[0])
        if len(lines) > 1 and indent_of(lines[1]) <= indent:
            return False
        if is_usual_heading(text):
            return indent == 0 or (len(lines) == 1 and (text.isupper() or "Contents" in text))
        if indent or _CODE.search(text) or _LEADER.search(text) or not _NAME.fullmatch(text):
            return False
        if len(lines) > 1 or text in ("BEGIN", "END"):  # of a module set flush left
            return False
        is_name = len(text.split()) <= _LONGEST_NAME and (text.isupper() or text.istitle())
        return self._margin > 0 or (is_name and not text.endswith(":"))


def _height(lines: list[str], name_column: int) -> int:
    """A long heading goes on under its own name."""
    if not 1 < len(lines) <= _TALLEST or not wraps(lines[0], lines[1]):
        return 1
    is_aligned = all(indent_of(line) == name_column for line in lines[1:])
    return len(lines) if is_aligned or not lines[-1].endswith((".", ":")) else 1
