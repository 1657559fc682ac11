"""Pages without usable text, read by the Tesseract that liteparse holds."""

import re
import time
from contextlib import closing
from io import BytesIO
from itertools import pairwise
from statistics import median

import pypdfium2
from liteparse import LiteParse, ParseError
from liteparse.types import TextItem, WordBox

from hivecrawl.core.errors import OptionError, UnreadableError
from hivecrawl.core.ocr import data_folder
from hivecrawl.core.text import one_line
from hivecrawl.extraction.pdf.direction import RIGHT_TO_LEFT
from hivecrawl.extraction.pdf.page_model import Line, Word, run_of, side_by_side
from hivecrawl.extraction.pdf.plain import PlainPage, standard

_DPI = 300
_LONGEST_SIDE = 4000  # pixels, which bounds a page's time and memory
_SURE = 0.75  # Tesseract's confidence in a word
_MOSTLY = 0.6  # of a page's characters are sure if it is upright, and
_LEAST = 0.3  # if it holds text at all
_TALL = re.compile(r"[^acegmnopqrsuvwxyz.,:;\-]")
_DEEP = re.compile(r"[gjpqy(),;\[\]Q]")
_IDEOGRAPHS = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")


class Ocr:
    def __init__(self, languages: str, folder: str | None, seconds: float) -> None:
        self._languages, self._folder = languages, folder
        self._deadline = time.monotonic() + seconds
        self._rotation = 0  # of the last page that was read, which the next is likely to share

    @property
    def has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def read(self, page: pypdfium2.PdfPage, number: int) -> PlainPage | None:
        """None if it finds no text. A page that reads badly is tried on its other sides."""
        best: tuple[int, float, int, list[TextItem]] = (0, 0, 0, [])
        for rotation in dict.fromkeys((self._rotation, 0, 90, 270, 180)):
            items = self._recognised(page, rotation)
            level = [i for i in items if len(i.text) < 3 or i.width > i.height]
            sure = sum(len(i.text) for i in level if (i.confidence or 0) > _SURE)
            share = sure / max(1, sum(len(item.text) for item in items))
            if sure > best[0]:
                best = sure, share, rotation, items
            if share > _MOSTLY or not items or not self.has_time:
                break
        _, share, rotation, items = best
        if share < _LEAST:
            return None
        self._rotation = rotation
        width, height = page.get_size()[:: -1 if rotation % 180 else 1]
        return _page(number, width, height, [w for item in items for w in _words(item)])

    def _recognised(self, page: pypdfium2.PdfPage, rotation: int) -> list[TextItem]:
        dpi = min(_DPI, 72 * _LONGEST_SIDE / max(page.get_size()))
        try:
            parser = LiteParse(
                ocr_enabled=True,
                ocr_language=self._languages,
                tessdata_path=str(data_folder(self._languages, self._folder)),
                dpi=dpi,
                num_workers=1,
                emit_word_boxes=True,
                quiet=True,
            )
            return list(parser.parse(_picture_of(page, dpi, rotation)).pages[0].text_items)
        except (OptionError, ParseError) as error:
            raise UnreadableError(f"OCR failed: {one_line(str(error))}") from error


def _picture_of(page: pypdfium2.PdfPage, dpi: float, rotation: int) -> bytes:
    """A PDF file of the page's pixels alone, since liteparse would trust any text that it has."""
    bitmap = page.render(scale=dpi / 72, rotation=rotation, grayscale=True)
    width, height = bitmap.width * 72 / dpi, bitmap.height * 72 / dpi
    with closing(bitmap), closing(pypdfium2.PdfDocument.new()) as document:
        image, sheet = pypdfium2.PdfImage.new(document), document.new_page(width, height)
        image.set_bitmap(bitmap)
        image.set_matrix(pypdfium2.PdfMatrix().scale(width, height))
        sheet.insert_obj(image)
        sheet.gen_content()
        document.save(file := BytesIO())
    return file.getvalue()


def _words(item: TextItem) -> list[Word]:
    """A word's box hugs its ink, so its letters show how much of the type's height that is."""
    words = []
    for box in item.words or [WordBox(item.text, item.x, item.y, item.width, item.height)]:
        if text := one_line(standard(box.text)):
            depth = 0.2 if _DEEP.search(text) else 0
            size = max(1.0, box.height / ((0.72 if _TALL.search(text) else 0.48) + depth))
            baseline = box.y + box.height - depth * size
            words.append(Word(text, box.x, box.x + box.width, size=size, baseline=baseline))
    return words


def _page(number: int, width: float, height: float, words: list[Word]) -> PlainPage:
    is_mirrored = sum(bool(RIGHT_TO_LEFT.search(word.text)) for word in words) > len(words) / 2
    for word in words if is_mirrored else ():
        word.left, word.right = width - word.right, width - word.left
    usual = median(word.size for word in words)
    chains = _chains(words, usual)
    long = [chain for chain in chains if chain[-1].left - chain[0].left > 8 * usual]
    slopes = [(c[-1].baseline - c[0].baseline) / (c[-1].left - c[0].left) for c in long]
    slope = median(slopes) if slopes else 0  # of a page that lay askew
    for word in words:
        across = slope * (word.baseline - height / 2)
        word.baseline -= slope * (word.left - width / 2)
        word.left, word.right = word.left + across, word.right + across
    runs = [run for row in side_by_side([_run(c, usual) for c in chains]) for run in row]
    for order, run in enumerate(runs):
        run.order = order
    return PlainPage(number, width, height, runs, is_mirrored=is_mirrored)


def _chains(words: list[Word], usual: float) -> list[list[Word]]:
    """Words that follow each other closely on a line."""
    chains: list[list[Word]] = []
    active: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.left):
        active = [c for c in active if word.left - c[-1].right < 0.9 * max(usual, c[-1].size)]
        near = [
            c for c in active if abs(c[-1].baseline - word.baseline) < 0.5 * max(usual, word.size)
        ]
        if near:
            min(near, key=lambda chain: abs(chain[-1].baseline - word.baseline)).append(word)
        else:
            chains.append([word])
            active.append(chains[-1])
    return chains


def _run(words: list[Word], usual: float) -> Line:
    """With one size and baseline. A size near that of the page's text is taken for it."""
    size, baseline = median(w.size for w in words), median(w.baseline for w in words)
    size = usual if size < 1.25 * usual else round(size)
    for word in words:
        word.size, word.baseline = size, baseline
    for last, word in pairwise(words):
        is_unspaced = _IDEOGRAPHS.match(last.text[-1] + word.text[0])
        last.right = word.left if is_unspaced else min(last.right, word.left - 0.15 * size)
    return run_of(words)
