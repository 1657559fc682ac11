"""Which characters a page holds: PDFium's, with what only liteparse could decode or find."""

import re
import unicodedata
from collections import defaultdict

from hivecrawl.extraction.pdf.direction import RIGHT_TO_LEFT
from hivecrawl.extraction.pdf.layout import Field, Layout, Text
from hivecrawl.extraction.pdf.page_model import (
    Box,
    Line,
    Word,
    WordIndex,
    box_of,
    letters,
    run_of,
    runs_of,
)
from hivecrawl.extraction.pdf.plain import PlainPage

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffd\uffff]")
_UNDECODED = re.compile(r"[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_ORDINARY = re.compile(r"[a-z0-9]")
_MOST_SCRIPTS = 4  # in one font on one page; Japanese has three, and Latin
_FEWEST_LOST = 8


def settle_characters(page: PlainPage, layout: Layout) -> float:
    """Changes the page's runs. Returns the share of its characters that could not be decoded."""
    page.runs = _without_overprints(page.runs)
    if layout.words:
        _decode(page, layout.words)
    lost = _drop_undecoded([run for runs in (page.runs, *page.turned) for run in runs])
    page.runs = [run for run in page.runs if run.words]
    page.turned = list(filter(None, ([run for run in runs if run.words] for runs in page.turned)))
    if layout.fields:
        page.runs = _with_values(page.runs, layout.fields)
    if lost < _FEWEST_LOST:
        return 0
    kept = sum(len(word.text) for run in page.runs for word in run.words)
    return lost / (lost + kept)


def _without_overprints(runs: list[Line]) -> list[Line]:
    """A text may be drawn twice: to look bold, for a shadow, or unseen by an OCR program."""
    visible = [run for run in runs if not run.words[0].is_invisible]
    if 0 < len(visible) < len(runs):
        index = WordIndex(visible)
        runs = [r for r in runs if not (r.words[0].is_invisible and index.within(box_of([r])))]
    seen = defaultdict[str, list[Line]](list)
    kept = []
    for run in runs:
        alike, near = seen[run.text], 0.2 * run.size
        if not any(abs(s.top - run.top) < near > abs(s.left - run.left) for s in alike[-8:]):
            alike.append(run)
            kept.append(run)
    return kept


def _decode(page: PlainPage, theirs: list[Text]) -> None:
    """liteparse also reads a font's own tables, where the file gives no characters for it."""
    index = WordIndex(page.runs)
    found = defaultdict[int, list[tuple[float, str]]](list)
    is_blank = not page.runs and not page.turned
    for text, box in theirs:
        if not box or not text or RIGHT_TO_LEFT.search(text):
            continue
        if is_blank:
            page.runs.append(_run(text, box, len(page.runs)))
        for word in index.level_with(box._replace(top=box.top - 2, bottom=box.bottom + 2)):
            slack = 0.3 * word.size
            if word.is_guessed and word.left - slack < box.left and box.right < word.right + slack:
                found[id(word)].append((box.left, text))
    for word in (word for run in page.runs for word in run.words if id(word) in found):
        text = "".join(text for _, text in sorted(found[id(word)]))
        if text != word.text and len(text) >= len(_CONTROL.sub("", word.text)) and "$" not in text:
            word.text, word.is_guessed = text, text == _CONTROL.sub("", word.text)


def _drop_undecoded(runs: list[Line]) -> int:
    """Returns how many characters were lost. A lone one is taken for a bullet or a symbol."""
    words = [w for run in runs for w in run.words if w.is_guessed or not w.text.isprintable()]
    if not words:
        return 0
    guesses = defaultdict[str, list[str]](list)
    for word in words:
        guesses[word.font] += [word.text] * word.is_guessed
    garbled = {font for font, texts in guesses.items() if _is_garbled("".join(texts))}
    lost = 0
    for word in words:
        is_garbled = word.is_guessed and word.font in garbled
        count = len(word.text) if is_garbled else len(_UNDECODED.findall(word.text))
        lost += count if count > 1 else 0
        word.text = "" if is_garbled else _CONTROL.sub("", word.text)
    for run in runs:
        run.words = [word for word in run.words if word.text]
    return lost


def _is_garbled(text: str) -> bool:
    """Without characters PDFium gives the glyphs' numbers, which in many fonts are the same."""
    if len(_ORDINARY.findall(text)) > len(text) / 2:
        return False
    scripts = {unicodedata.name(c, "").partition(" ")[0] for c in set(text) if c.isalpha()}
    unprintable = sum(not character.isprintable() for character in text)
    return len(scripts) > _MOST_SCRIPTS or unprintable > 0.01 * len(text)


def _with_values(runs: list[Line], fields: list[Field]) -> list[Line]:
    """A field's value is drawn by the file, or else left for the viewer to draw.

    Values are drawn last, so each is moved to follow the text before it on its line.
    """
    index, taken = WordIndex(runs), set[int]()
    values: list[Line] = []
    for box, text, is_tick in fields:
        shown = [word for word in index.within(box) if id(word) not in taken]
        if is_tick:
            taken |= {id(word) for word in shown if len(word.text) == 1}
        elif any(map(letters, (word.text for word in shown))):
            shown = [word for word in shown if word.left > box.left - 1 and word.text.strip("_")]
            taken |= set(map(id, shown))
            values += runs_of(sorted(shown, key=lambda word: (round(word.baseline), word.left)))
            continue
        values += [_run(text, box, 0)] if text else []
    for run in runs:
        run.words = [word for word in run.words if id(word) not in taken]
    runs = [run for run in runs if run.words]
    for value in sorted(values, key=lambda run: (round(run.bottom / 4), run.left)):
        beside = [run for run in runs if run.is_beside(value) and run.left < value.left]
        above = [run for run in runs if run.bottom < value.bottom and run.left < value.right]
        label = max(beside, key=lambda run: run.left, default=None)
        label = label or max(above, key=lambda run: (run.bottom, run.left), default=None)
        if label and abs(value.left - label.right) < 0.1 * label.size:
            value.words[0].left = label.right + 0.2 * label.size  # they are not one word
        runs.insert(next((n for n, run in enumerate(runs, 1) if run is label), 0), value)
    for order, run in enumerate(runs):
        run.order = order
    return runs


def _run(text: str, box: Box, order: int) -> Line:
    size = min(10.0, max(4.0, box.bottom - box.top))
    baseline = min((box.top + box.bottom) / 2, box.top + size) + 0.3 * size
    right = min(box.right, box.left + 0.5 * size * len(text))
    return run_of([Word(text, box.left, right, size=size, baseline=baseline)], order)
