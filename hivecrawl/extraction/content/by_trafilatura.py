"""Let trafilatura choose the content, and find its choice among the page's own blocks."""

import re

from hivecrawl.extraction.content.outline import Outline

_RUN = 4  # words


def kept_by_trafilatura(html: str, outline: Outline) -> list[bool]:
    import trafilatura

    text = trafilatura.extract(html, include_comments=False) or ""
    words = _words(text)
    runs = set(_runs(words))
    lines = {"".join(_words(part)) for part in re.split(r"[\n|]", text)}
    kept = []
    for block in outline.blocks:
        own = _words(block.text)
        found = [run in runs for run in _runs(own)]
        kept.append(bool(own) and ("".join(own) in lines or 2 * sum(found) > len(found)))
    return kept


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _runs(words: list[str]) -> list[tuple[str, ...]]:
    return [tuple(words[start : start + _RUN]) for start in range(len(words) - _RUN + 1)]
