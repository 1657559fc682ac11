"""OCR's language data and time limit, and the note on a document's unread pages."""

import os
import sys
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

from hivecrawl.core.errors import OptionError
from hivecrawl.core.limits import MIB

MISSING, RECOGNISED = "missing: ", "read by OCR: "
SECONDS, _SECONDS_A_MIB = 120, 300

_SYSTEM_FOLDERS = (
    "/usr/share/tesseract-ocr/5/tessdata",  # Debian and Ubuntu
    "/usr/share/tesseract-ocr/4.00/tessdata",
    "/usr/share/tesseract/tessdata",  # Fedora
    "/usr/share/tessdata",
    "/usr/local/share/tessdata",
    "/opt/homebrew/share/tessdata",
    "C:/Program Files/Tesseract-OCR/tessdata",
)
_RANGES_NAMED = 12


def data_folder(languages: str, named: str | None) -> Path:
    """The folder that holds every language. liteparse would download one that is missing."""
    if named := named or os.environ.get("TESSDATA_PREFIX"):
        folders = [Path(named).expanduser()]
    else:
        folders = [Path(sys.prefix, "share", "tessdata"), *map(Path, _SYSTEM_FOLDERS)]
    files = [f"{language}.traineddata" for language in languages.split("+")]
    lacking = {folder: [f for f in files if not (folder / f).is_file()] for folder in folders}
    folder = min(folders, key=lambda folder: len(lacking[folder]))
    if not lacking[folder]:
        return folder
    raise OptionError(
        f"ocr={languages}: no {' or '.join(lacking[folder])} in "
        f"{folder if named else 'the usual folders'}; install Tesseract's language data, such as "
        "Debian's tesseract-ocr-eng, or name its folder with ocr_data"
    )


def ocr_seconds(body: bytes) -> float:
    """The time in which OCR may begin a file's pages, on top of that for reading the file."""
    return SECONDS + _SECONDS_A_MIB * len(body) / MIB


def pages_note(metadata: Mapping[str, Any]) -> str | None:
    """As in "missing: pages 2-4, 7; read by OCR: page 1"."""
    kinds = {MISSING: metadata.get("missing_pages"), RECOGNISED: metadata.get("ocr_pages")}
    return "; ".join(kind + _pages(pages) for kind, pages in kinds.items() if pages) or None


def _pages(numbers: list[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    named = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs[:_RANGES_NAMED]]
    rest = sum(map(len, runs[_RANGES_NAMED:]))
    return f"page{'s' * (len(numbers) > 1)} {', '.join(named)}{f' and {rest} more' * bool(rest)}"
