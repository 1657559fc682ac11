"""Write the parts of an RFC as Markdown, with its hard wrapping undone."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from textwrap import dedent, indent

from hivecrawl.core.text import escape_inline, escape_line, fenced, heading
from hivecrawl.profiles.rfc.pages import Part, indent_of

# Most RFCs wrap at column 72, and some as early as this.
_NARROWEST_PAGE = 60
_COMPOUND = re.compile(r"[a-z]++(?:-[a-z]++)*+")
_LETTERS = re.compile(r"[a-z]+")
_PIECE_OF_URL = re.compile(r"\w[/.#?=_-]\w|\w/$")

_CITED_URL = re.compile(r"<(https?://[^\s<>]+)>")
_DEEPEST_LIST = 8


# Undo hard wrapping.


def wraps(line: str, following: str) -> bool:
    """Whether a line ended because the next word did not fit."""
    return len(line) + 1 + len(following.split(maxsplit=1)[0]) >= _NARROWEST_PAGE


class Unwrapper:
    """Joins lines. The document's own spelling tells a split word from a compound."""

    def __init__(self, text: str) -> None:
        self._words = set(_COMPOUND.findall(text.lower()))

    def join(self, lines: list[str]) -> str:
        pieces: list[str] = []
        last, in_url = "", False
        for words in filter(None, map(str.split, lines)):
            if last and self._is_split_word(last, words[0]):
                pieces[-1] = pieces[-1][:-1]
            elif last and not (in_url or _runs_on(last, words[0])):
                pieces.append(" ")
            pieces.append(" ".join(words))
            last = words[-1]
            in_url = ("<http" in last or (in_url and len(words) == 1)) and ">" not in last
        return "".join(pieces)

    def _is_split_word(self, last: str, first: str) -> bool:
        if not last.endswith("-") or "/" in last:
            return False
        start, end = _LETTERS.match(last[-2::-1].lower()), _LETTERS.match(first)
        if not (start and end):
            return False
        head, tail = start[0][::-1], end[0]
        return head + tail in self._words and f"{head}-{tail}" not in self._words


def _runs_on(last: str, first: str) -> bool:
    if len(last) < 2 or not (last[-2].isalnum() or last.endswith("://")):
        return False
    if last[-1] == "-":
        return first not in ("and", "or")  # as in "pre- and post-"
    if last[-1] == "/":
        return bool(_PIECE_OF_URL.search(first)) if "://" in last else first[0].isalnum()
    return False


# Write the parts of an RFC as Markdown.


def to_markdown(parts: Iterable[Part]) -> tuple[str, list[str]]:
    """The Markdown, and the URLs that it cites in angle brackets."""
    pieces: list[str] = []
    cited: list[str] = []
    open_items: list[Part] = []
    previous = Part("heading", "")
    for part in _with_whole_code_blocks(parts):
        while open_items and (part.kind == "heading" or part.indent <= open_items[-1].indent):
            open_items.pop()
        del open_items[_DEEPEST_LIST:]
        margin = " " * sum(len(item.marker) + 1 for item in open_items)
        if part.kind not in ("code", "heading"):
            cited += _CITED_URL.findall(part.text)
        pieces += [_separator(previous, part), indent(_markdown(part), margin)]
        if part.kind == "item":
            open_items.append(part)
        previous = part
    return "".join(pieces[1:]), cited


def _with_whole_code_blocks(parts: Iterable[Part]) -> Iterator[Part]:
    """Code with only blank lines between is one code block."""
    for is_code, run in groupby(parts, lambda part: part.kind == "code"):
        if not is_code:
            yield from run
            continue
        text = "\n".join("\n" * part.blanks_before + part.text for part in run).lstrip("\n")
        yield Part("code", dedent(text), min(indent_of(line) for line in text.split("\n") if line))


def _separator(previous: Part, part: Part) -> str:
    # Only a list that starts at 1 may begin right under a line of text.
    is_next = part.indent <= previous.indent and part.marker[-1:] == previous.marker[-1:]
    is_tight = previous.kind == part.kind == "item" and (part.marker == "-" or is_next)
    return "\n" if is_tight else "\n\n"


def _markdown(part: Part) -> str:
    match part.kind:
        case "heading":
            return heading(part.indent, part.text)
        case "code":
            return fenced(part.text)
        case "term":
            return _escaped(part.text) if "*" in part.text else f"**{_escaped(part.text)}**"
        case "item":
            return f"{part.marker} {_escaped(part.text)}"
        case "quote":
            return "\n>\n".join(f"> {_escaped(line)}" for line in part.text.split("\n"))
        case "paragraph":
            return "  \n".join(map(_escaped, part.text.split("\n")))


def _escaped(line: str) -> str:
    """Cited URLs stay as they are: their angle brackets make them links."""
    first, *rest = _CITED_URL.split(line)
    pairs = zip(rest[::2], rest[1::2], strict=True)
    return escape_line(first) + "".join(f"<{url}>{escape_inline(text)}" for url, text in pairs)
