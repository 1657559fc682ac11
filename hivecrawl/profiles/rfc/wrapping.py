"""Undo hard wrapping."""

import re

# Most RFCs wrap at column 72, and some as early as this.
_NARROWEST_PAGE = 60
_COMPOUND = re.compile(r"[a-z]++(?:-[a-z]++)*+")
_LETTERS = re.compile(r"[a-z]+")
_PIECE_OF_URL = re.compile(r"\w[/.#?=_-]\w|\w/$")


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
