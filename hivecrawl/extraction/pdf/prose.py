"""Lines of words as inline Markdown, without the hyphens that only broke a word."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from string import punctuation

from hivecrawl.extraction.html.to_markdown.escaping import destination, escape
from hivecrawl.extraction.pdf.page_model import Line, Sheet, Word

_BROKEN = re.compile(r"[^\W\d_]-$")
_RANGE = re.compile(r"\d-\w")  # or a code
_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")  # Chinese and Japanese
_EDGES = re.compile(r"(\W*)(.*\w|)(.*)")
_WEB = ("http://", "https://")
_ACTIVE_IN_TEX = re.compile(r"<(?! )|\](?=[(:])")
_LEADERS = re.compile(r"(?: ?\.){5,}")  # in a table of contents
_SUSPENDED = ("and", "or", "und", "oder")  # as in "pre- and post-"

Spaced = tuple[str, Word]  # with the space before it, if it has one


class Prose:
    def __init__(self, resolve: Callable[[str], str | None]) -> None:
        self._resolve = resolve
        self._known: set[str] = set()  # the document's words, which show how it spells them
        self.has_code = True

    def learn(self, sheets: list[Sheet]) -> None:
        lines = (line for sheet in sheets for block in sheet.blocks for line in block.lines)
        self._known.update(map(_bare, {word.text for line in lines for word in line.words[1:]}))

    def text(self, lines: list[Line]) -> str:
        return _text(self._spaced(lines)).strip()

    def markdown(self, lines: list[Line]) -> str:
        parts: list[str] = []
        for href, group in groupby(self._spaced(lines), lambda pair: pair[1].url):
            words = list(group)
            url = self._resolve(href) if href else None
            # An absolute address stays as its author wrote it, like the text that shows it.
            if url and (target := destination(href if href.startswith(_WEB) else url)):
                if not words[0][0] and parts and parts[-1].endswith("!"):  # or it is an image
                    parts[-1] = parts[-1][:-1] + r"\!"
                parts.append(f"{words[0][0]}[{escape(_text(words).strip())}]({target})")
            else:
                parts.append(_LEADERS.sub(" …", self._styled(words)))
        return "".join(parts).strip()

    def _styled(self, words: list[Spaced]) -> str:
        """The style changes only at a space, so that no two styles' marks can meet."""
        runs: list[tuple[str, list[Spaced]]] = []
        for space, word in words:
            is_code = self.has_code and word.pitch and len(word.text) > 1
            mark = "`" if is_code else word.mark
            if not runs or (space and mark != runs[-1][0]):
                runs.append((mark, []))
            runs[-1][1].append((space, word))
        return "".join(run[0][0] + _marked(_text(run).strip(), mark) for mark, run in runs)

    def _spaced(self, lines: list[Line]) -> list[Spaced]:
        words: list[Spaced] = []
        for line in lines:
            for n, word in enumerate(line.words):
                if not words:
                    words.append(("", word))
                    continue
                space, last = words[-1]
                if n:
                    touches = abs(word.left - last.right) < 0.08 * min(word.size, last.size)
                    is_note = n == 1 and last.size < 0.85 * word.size  # a footnote's number
                    is_stop = last.mark == "$" and word.text in ",.;:"
                    words.append(("" if (touches and not is_note) or is_stop else " ", word))
                elif _BROKEN.search(last.text[-2:]) and word.text not in _SUSPENDED:
                    if self._is_one_word(last, word):
                        words[-1] = space, replace(last, text=last.text[:-1])
                    words.append(("", word))
                else:
                    is_address = word.url and word.url == last.url
                    is_address = is_address and last.text[-8:] + word.text[:3] in word.url
                    is_range = _RANGE.fullmatch(last.text[-2:] + word.text[0])
                    is_range = is_range if word.text not in _SUSPENDED else None
                    is_whole = (
                        is_address or is_range or _UNSPACED.match(last.text[-1] + word.text[0])
                    )
                    words.append(("" if is_whole else " ", word))
        return words

    def _is_one_word(self, start: Word, end: Word) -> bool:
        first, second = _bare(start.text), _bare(end.text)
        if first + second in self._known:
            return True
        if f"{first}-{second}" in self._known or "-" in first or "/" in first:
            return False
        is_compound = min(len(first), len(second)) > 3 and {first, second} <= self._known
        is_capitals = end.text[0].isalpha() and (start.text + end.text).isupper()
        return not is_compound and (end.text[0].islower() or is_capitals)


def _bare(word: str) -> str:
    return word.strip(punctuation).lower()


def _text(words: list[Spaced]) -> str:
    return "".join([space + word.text for space, word in words])


def _marked(text: str, mark: str) -> str:
    if mark == "$":
        # TeX ignores these spaces, and with them a Markdown reader sees no HTML or link.
        return _ACTIVE_IN_TEX.sub(r"\g<0> ", text.replace("`", "'"))
    if mark == "`":
        code = text.rstrip(".,;:")
        return f"`{code}`{text[len(code) :]}" if code and "`" not in code else escape(text)
    found = _EDGES.fullmatch(text) if mark else None
    if not found or not found[2]:
        return escape(text)
    # Emphasis does not open or close between punctuation and a letter.
    return f"{escape(found[1])}{mark}{escape(found[2])}{mark}{escape(found[3])}"
