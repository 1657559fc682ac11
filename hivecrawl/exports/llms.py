"""llms.txt and llms-full.txt, as llmstxt.org lays them out."""

import re
from collections.abc import Iterable
from itertools import chain, takewhile
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

from hivecrawl.core.errors import HivecrawlError
from hivecrawl.core.pages import Record
from hivecrawl.core.text import escape_line, heading, one_line, without_controls
from hivecrawl.exports.atomic import whole_file
from hivecrawl.extraction.html.to_markdown.escaping import destination, escape

_LONGEST_NOTE = 300
_SITE_AND_PATH = re.compile(r"(?:[^:/]+://)?([^?#]*)")
# The proposal's parser fails, or misses the summary, unless a paragraph follows the head.
_DETAILS = "\nllms-full.txt, beside this file, has the text of these pages.\n"
_OWN_TITLE = re.compile(r"\s*# ")


class _Entry(NamedTuple):
    folders: list[str]  # the host first
    line: str


def write_llms(
    records: Iterable[Record], folder: Path, title: str | None = None, summary: str | None = None
) -> int:
    """The first page names and describes the site, unless told otherwise. Returns the count."""
    records = iter(records)
    first = next(records, None)
    if first is None:
        raise HivecrawlError("there are no documents to list")
    head = heading(1, one_line(title or "") or _about(first, "site") or _title(first)) + "\n"
    if summary := one_line(summary or "") or _about(first, "description"):
        head += f"\n> {escape_line(summary)}\n"
    entries, count = [], 0
    with whole_file(folder / "llms.txt") as short, whole_file(folder / "llms-full.txt") as full:
        full.write(head.encode())
        for record in chain([first], records):
            count += 1
            if _is_followable(record):  # that parser also fails on an item that is no link
                entries.append(_entry(record))
            full.write(_in_full(record).encode())
        short.write((head + _DETAILS).encode())
        for name, lines in _sections(entries).items():
            short.write("\n".join(["", heading(2, name), "", *lines, ""]).encode())
    return count


def _title(record: Record) -> str:
    return one_line(record.get("title") or "") or one_line(record["url"])


def _about(record: Record, key: str) -> str:
    value = (record.get("metadata") or {}).get(key)
    return one_line(value) if isinstance(value, str) else ""


def _is_followable(record: Record) -> bool:
    return bool(record["url"].lower().startswith(("http://", "https://", "file://")))


def _link(record: Record) -> str:
    """Readers end the title at any `]` and the URL at any `)`, even after a backslash."""
    name = escape(_title(record)).replace("\\[", "&#91;").replace("\\]", "&#93;")
    target = destination(record["url"].replace("(", "%28").replace(")", "%29"))
    return f"[{name}]({target})" if _is_followable(record) else name


def _entry(record: Record) -> _Entry:
    note = _about(record, "description")
    note = shorten(note, _LONGEST_NOTE, placeholder="") or note[:_LONGEST_NOTE]
    host, *path = _SITE_AND_PATH.findall(one_line(record["url"]))[0].split("/")
    return _Entry([host, *path[:-1]], f"- {_link(record)}" + (f": {escape(note)}" if note else ""))


def _in_full(record: Record) -> str:
    body = without_controls(record["markdown"]).strip("\n")
    title = "" if _OWN_TITLE.match(body) else f"{heading(1, _title(record))}\n\n"
    return f"\n---\n\nSource: {_link(record)}\n\n{title}{body}\n"


def _sections(entries: list[_Entry]) -> dict[str, list[str]]:
    """By the first folder, or host, in which the pages differ."""
    levels = zip(*(entry.folders for entry in entries), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    sections: dict[str, list[str]] = {}
    for folders, line in entries:
        name = "".join(folders[shared : shared + 1]).strip() or "Pages"
        # Readers may skip a section that is called Optional.
        sections.setdefault("Optional/" if name == "Optional" else name, []).append(line)
    return sections
