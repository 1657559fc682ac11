"""Write a project's documents as JSON lines, and read such a file however it was saved."""

import io
import json
from collections.abc import Iterator
from typing import BinaryIO

from sqlalchemy import Connection

from hivecrawl.core.errors import HivecrawlError
from hivecrawl.core.pages import Record
from hivecrawl.store import changes, documents

# A project's documents, one JSON line each.


def write_jsonl(
    connection: Connection, file: BinaryIO, older: bool = False, more: Record | None = None
) -> int:
    """Each line also gets the fields of `more`."""
    written = 0
    for record in (changes.older_versions if older else documents.current)(connection):
        line = json.dumps(record | (more or {}), ensure_ascii=False)
        file.write(f"{line}\n".encode(errors="backslashreplace"))  # which is JSON's own escape
        written += 1
    return written


# Records from a JSONL file, however an editor or shell saved it.


def read_records(file: io.BufferedReader, name: str) -> Iterator[Record]:
    """A line at a time. Only `url` and `markdown` are required."""
    # Bad bytes are kept for the moment, so that the error can name their line.
    lines = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), "surrogateescape")
    number = 0
    try:
        for number, line in enumerate(lines, 1):
            if line := line.lstrip("\ufeff").strip():  # joined files each bring their own BOM
                try:
                    record = _parsed(line)
                except (ValueError, RecursionError) as error:
                    raise HivecrawlError(f"{name}, line {number}: {error}") from None
                if record:
                    yield record
    except UnicodeError:
        raise HivecrawlError(f"{name} is cut short or damaged after line {number}") from None


def _parsed(line: str) -> Record | None:
    try:
        record = json.loads(line.encode().decode())
    except UnicodeError:
        raise ValueError("not UTF-8; save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise ValueError(f"not one whole JSON record ({cause}); JSONL has one a line") from None
    if not isinstance(record, dict):
        raise ValueError("not a JSON object; the file needs one record a line")
    if record.get("change") == "removed":  # from `hivecrawl changes`: it has no text
        return None
    for key in ("url", "markdown"):
        if not isinstance(record.get(key), str):
            raise ValueError(f"the record needs `{key}`, as text")
    if not record["url"].isprintable():
        raise ValueError("`url` holds a character that no URL has")
    if not isinstance(record.get("title") or "", str):
        raise ValueError("`title` is not text")
    metadata = record.get("metadata") or {}
    if not isinstance(metadata, dict):
        raise ValueError("`metadata` is not an object")
    anchors = metadata.get("anchors") or []
    if not isinstance(anchors, list) or not all(map(_is_anchor, anchors)):
        raise ValueError("`metadata.anchors` is not a list of [heading, id]")
    return record


def _is_anchor(pair: object) -> bool:
    return isinstance(pair, list) and [type(part) for part in pair] == [str, str]
