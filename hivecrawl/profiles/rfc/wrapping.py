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
        words: list[str] = []
        in_url = False
        for line in lines:
            first, *rest = line.split() or [""]
            if words and first:
                last = words[-1]
                if self._is_split_word(last, first):
                    words[-1] = last[:-1]
                elif not (in_url or _runs_on(last, first)):
                    words.append(" ")
            if first:
                words.append(" ".join([first, *rest[:-1], ""]) if rest else "")
                words.append(rest[-1] if rest else first)
                opens_url = "<http" in words[-1] or (in_url and not rest)
                in_url = opens_url and ">" not in words[-1]
        return "".join(words)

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
