"""Raised and lowered words, written so that 83,190,556² does not read as 83,190,5562."""

import re
from html import escape

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.extraction.html.to_markdown.superscripts import script_of
from hivecrawl.extraction.pdf.page_model import Line, Word

_SMALL = 0.87  # of the size of the line
_NEAR = 0.2  # ems
_SLASH = re.compile(r"[⁄∕/]")


def mark_scripts(line: Line) -> None:
    words, small = line.words, _SMALL * line.size
    for n in [n for n, word in enumerate(words) if word.size < small]:
        word, before, after = words[n], words[n - 1] if n else None, words[n + 1 : n + 2]
        if word.text.isdecimal() and after and _is_numerator(word, after[0], line):
            if before and before.text[-1].isdecimal():  # or 1 1/2 would read as 11/2
                before.right = min(before.right, word.left - _NEAR * line.size)
            if not _SLASH.match(after[0].text):
                word.text += "/"
            word.right, word.size, after[0].size = after[0].left, line.size, line.size
            after[0].baseline = word.baseline = line.bottom - 0.2 * line.size
        elif (
            before and word.size < _SMALL * line.size and word.left - before.right < 0.5 * line.size
        ):
            rise = (line.bottom - word.baseline) / line.size - 0.2
            is_next = before.size > word.size or word.left - before.right < 0.1 * line.size
            if is_next and (rise > 0.15 or rise < -0.08):
                text = _script("sup" if rise > 0 else "sub", before.text, word.text)
                word.text = text or word.text
                if word.left - before.right < _NEAR * line.size:
                    word.left = before.right


def _is_numerator(word: Word, after: Word, line: Line) -> bool:
    """It is raised, and a slash follows it or a number stands under it."""
    if (
        word.baseline > line.bottom - 0.35 * line.size
        or after.left - word.right > _NEAR * line.size
    ):
        return False
    is_under = abs(word.left + word.right - after.left - after.right) < 0.1 * line.size
    return bool(_SLASH.match(after.text)) or (is_under and after.text.isdecimal())


def _script(tag: str, before: str, text: str) -> str | None:
    """As the HTML reader writes it."""
    node = LexborHTMLParser(f"{escape(before)}<{tag}>{escape(text)}</{tag}>").css_first(tag)
    return script_of(node, set()) if node else None
