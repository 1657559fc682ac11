"""The top of the first page: two columns of facts, then the title."""

import re
from dataclasses import dataclass, field
from typing import Any

from hivecrawl.profiles.rfc.headings import is_usual_heading
from hivecrawl.profiles.rfc.pages import Block, Part, indent_of
from hivecrawl.profiles.rfc.to_markdown import Unwrapper

_OPENING_CHARACTERS = 4000
_OPENING_BLOCKS = 4  # a mirror may put its own lines above the header
_TALLEST_TITLE = 5
_RIGHT_COLUMN = 30
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NUMBER = re.compile(
    r"^ {0,8}(?:(?P<in_full>Requests? for Comments?)|(?:NWG/)?RFC)[ :#-]{1,6}"
    r"(?:RFC ?)?(?P<number>\d{1,5})(?=  | *$)",
    re.IGNORECASE | re.MULTILINE,
)
_DATE = re.compile(
    rf"(?:^|  )(?:(?P<day>\d\d?) )?(?P<month>{'|'.join(_MONTHS)})[a-z]*+\.?"
    r"(?: (?P<late_day>\d\d?))?,? {1,2}(?P<year>(?:19|20)\d\d) *$",
    re.IGNORECASE | re.MULTILINE | re.ASCII,
)
_FIELD = re.compile(r"(Category|Obsoletes|Updates|STD|BCP|FYI|ISSN): *(.+)", re.IGNORECASE)
_AUTHOR = re.compile(r"(?:[A-Z][a-z]?[.-]{1,2} ?){1,4}[^\W\d_]{2}")
_GAP = re.compile(r"(?<=\S)  +(?=\S)")


@dataclass
class Front:
    title: str = ""
    parts: list[Part] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)


def is_rfc_text(text: str) -> bool:
    """Whether the text opens with an RFC's header, as against quoting or naming one."""
    opening = text[:_OPENING_CHARACTERS]
    found = _NUMBER.search(opening)
    if not found:
        return False
    above = re.split(r"\n\s*\n", opening[: found.start()].lstrip())[:-1]
    if len(above) >= _OPENING_BLOCKS or any(block.rstrip().endswith((".", ":")) for block in above):
        return False
    # Other projects number their own proposals "RFC: 12" too.
    return bool(found["in_full"] or (_DATE.search(opening) and "[Page " in text))


def read_front(blocks: list[Block], unwrapper: Unwrapper) -> tuple[Front, list[Block]]:
    """The front matter, and the blocks that remain."""
    numbers = [_NUMBER.search("\n".join(block.lines)) for block in blocks[:_OPENING_BLOCKS]]
    number = next(filter(None, numbers), None)
    if number is None:
        return Front(), blocks
    at = numbers.index(number)
    end = at + 1
    while end < len(blocks) and _continues_header(blocks[end].lines[0]):
        end += 1
    header = [line for block in blocks[at:end] for line in block.lines]
    facts, people = _columns(header)
    front = Front(
        parts=[Part("item", text) for text in facts + _by_author(people)],
        metadata={"rfc_number": int(number["number"]), **_fields(facts)},
    )
    if authors := [line for line in people if _AUTHOR.match(line)]:
        front.metadata["author"] = "; ".join(authors)
    below = [line for block in blocks[end : end + _OPENING_BLOCKS] for line in block.lines]
    if date := _DATE.search("\n".join(header + below)):
        front.metadata["published"] = _iso_date(date)
    if end < len(blocks) and _is_title(blocks[end].lines):
        front.title = unwrapper.join([line for line in blocks[end].lines if line.strip(" -=_*")])
        end += bool(front.title)
    return front, blocks[:at] + blocks[end:]


def _continues_header(line: str) -> bool:
    is_right_aligned = indent_of(line) > 1.5 * _RIGHT_COLUMN
    return bool(is_right_aligned or _FIELD.match(line.strip()) or _DATE.fullmatch(line.strip()))


def _is_title(lines: list[str]) -> bool:
    first = lines[0].strip()
    return len(lines) <= _TALLEST_TITLE and not (is_usual_heading(first) or first.startswith("1. "))


def _columns(header: list[str]) -> tuple[list[str], list[str]]:
    lefts: list[list[str]] = []
    rights: list[str] = []
    margin = min(map(indent_of, header))
    for line in header:
        gaps = [gap for gap in _GAP.finditer(line) if gap.end() > _RIGHT_COLUMN]
        if gaps:
            cut = max(gaps, key=lambda gap: len(gap[0])).start()
        else:
            cut = 0 if indent_of(line) > _RIGHT_COLUMN else len(line)
        if left := line[:cut].split():
            if lefts and indent_of(line) > margin:
                lefts[-1] += left
            else:
                lefts.append(left)
        if right := line[cut:].split():
            rights.append(" ".join(right))
    return [" ".join(words) for words in lefts], rights


def _by_author(people: list[str]) -> list[str]:
    """An affiliation joins the name above it."""
    groups: list[list[str]] = []
    for line in people:
        if not groups or _AUTHOR.match(line) or _DATE.match(line):
            groups.append([])
        groups[-1].append(line)
    return [", ".join(group) for group in groups]


def _fields(facts: list[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for found in filter(None, map(_FIELD.match, facts)):
        name, value = found[1].lower(), found[2]
        names_rfcs = name in ("obsoletes", "updates")
        fields[name] = list(map(int, re.findall(r"\b\d{1,5}\b", value))) if names_rfcs else value
    return fields


def _iso_date(date: re.Match[str]) -> str:
    month = f"{date['year']}-{_MONTHS.index(date['month'].casefold()) + 1:02}"
    day = date["day"] or date["late_day"]
    return f"{month}-{int(day):02}" if day else month
