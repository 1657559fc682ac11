"""A project's documents, one JSON line each."""

import json
from typing import BinaryIO

from sqlalchemy import Connection

from hivecrawl.store import changes, documents


def write_jsonl(connection: Connection, file: BinaryIO, older: bool = False) -> int:
    written = 0
    for record in (changes.older_versions if older else documents.current)(connection):
        line = json.dumps(record, ensure_ascii=False)
        file.write(f"{line}\n".encode(errors="backslashreplace"))  # which is JSON's own escape
        written += 1
    return written
