"""`hivecrawl status --library`."""

import json
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hivecrawl.core.summary import counted
from hivecrawl.core.text import safe_line
from hivecrawl.library import cursors
from hivecrawl.library.catalogue import Catalogue, Entry
from hivecrawl.library.folder import Library
from hivecrawl.store.changes import cursor_of
from hivecrawl.store.database import crawl_row


def print_status(folder: Path, name: str | None, as_json: bool) -> None:
    entries = Catalogue(Library.existing(folder), []).chosen(name, None, with_failed=True)
    records = list(map(_record, entries))
    if as_json:
        cursor = cursors.joined({r["name"]: r["cursor"] for r in records if r["cursor"]})
        print(json.dumps({"cursor": cursor, "sources": records}, ensure_ascii=False))
        return
    for each in records:
        good = f"last good run {each['crawled_at']}" if each["crawled_at"] else "no good run yet"
        held = counted(each["documents"], "document")
        lines = [f"{each['name']}: {each['state']}, {held}, {good}."]
        lines += [f"  {text}" for text in (each["failure"], each["project"]) if text]
        print(*map(safe_line, lines), sep="\n")


def _record(entry: Entry) -> dict[str, Any]:
    assert entry.card
    at, cursor = entry.card.crawled_at, None
    if entry.held.pages:
        with entry.crawl.snapshot() as connection:
            cursor = cursor_of(crawl_row(connection))
    return {
        "name": entry.card.label,
        "state": entry.state,
        "documents": entry.held.pages,
        "crawled_at": at and datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds"),
        "age_seconds": at and max(0, int(time.time() - at)),
        "failure": entry.fault or (entry.card.summary if entry.state == "failed" else None),
        "project": entry.crawl.project if entry.held.pages else None,
        "cursor": cursor,
    }
