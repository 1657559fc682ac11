"""Let trafilatura extract the text, and find that among the page's own blocks."""

import re

from hivecrawl.extraction.html.select.outline import Outline

_RUN = 4  # words


def kept_by_trafilatura(html: str, outline: Outline) -> list[bool]:
    import trafilatura

    text = trafilatura.extract(html, include_comments=False) or ""
    words = _words(text)
    runs = {run for length in range(1, _RUN + 1) for run in _runs(words, length)}
    lines = {"".join(_words(part)) for part in re.split(r"[\n|]", text)}
    kept: list[bool] = []
    for block in outline.blocks:
        own = _words(block.text)
        found = [run in runs for run in _runs(own, _RUN)]
        # A few words may occur anywhere, so they count only if they go on from kept text.
        goes_on = bool(kept) and kept[-1] and not block.links and (not own or tuple(own) in runs)
        kept.append(goes_on or (bool(own) and "".join(own) in lines) or 2 * sum(found) > len(found))
    return kept


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _runs(words: list[str], length: int) -> list[tuple[str, ...]]:
    return [tuple(words[start : start + length]) for start in range(len(words) - length + 1)]
