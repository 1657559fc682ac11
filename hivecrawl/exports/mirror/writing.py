"""Write a mirror's files from the store, one body in memory at a time."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from hivecrawl.core.urls.files import any_length
from hivecrawl.exports.atomic import explained, replacing
from hivecrawl.exports.mirror.addresses import Addresses
from hivecrawl.exports.mirror.layout import Planned, plan_files
from hivecrawl.exports.mirror.meta import meta_file
from hivecrawl.exports.mirror.parts import Gap, Parts
from hivecrawl.exports.mirror.register import META, open_register
from hivecrawl.exports.mirror.rewriting import rewritten
from hivecrawl.exports.names import precedence
from hivecrawl.store import responses
from hivecrawl.store.frontier.ending import entries
from hivecrawl.store.schema import urls


class Saved(NamedTuple):
    url: str
    path: Path
    is_copy: bool
    fetched_at: float


class Mirror(NamedTuple):
    saved: list[Saved]
    front_page: Path | None  # the file of the first seed that has one
    gaps: list[Gap]


def write_mirror(connection: Connection, folder: Path, drop_query: tuple[str, ...]) -> Mirror:
    """The files of the last run's URLs, and those of earlier runs that are missing."""
    with explained(folder), open_register(folder) as register:
        plan = sorted(_plan(connection), key=lambda file: precedence(file.url, file.wanted))
        paths = {file: register.path_for(file.url, file.wanted) for file in plan}
        addresses = Addresses(
            drop_query,
            files={file.url: path for file, path in paths.items() if file.is_copy},
            redirects={file.url: file.redirect for file in plan if file.redirect},
        )
        real = any_length(folder.resolve())
        parts = Parts(addresses)
        saved = [
            _write(connection, file, folder, real, paths[file], parts)
            for file in sorted(plan, key=lambda file: (file.url, not file.is_copy))
            if file.is_due
            or not (real / (paths[file] + META)).exists()
            or not (real / paths[file]).exists()
        ]
    found = (addresses.find(seed.url) for seed in entries(connection, urls.c.via.is_(None)))
    front_page = next((folder / path for path, _ in filter(None, found)), None)
    return Mirror(saved, front_page, parts.gaps(connection))


def _plan(connection: Connection) -> Iterator[Planned]:
    heads = responses.crawled_heads(connection)
    for (url, was_visited), group in groupby(heads, lambda head: head[:2]):
        captures = {
            # With no Content-Type, only the body tells what it is.
            kind: head if head.header("content-type") else responses.find(connection, url, kind)
            for _, _, kind, head in group
        }
        yield from plan_files(url, captures, was_visited)


def _write(
    connection: Connection, file: Planned, folder: Path, real: Path, path: str, parts: Parts
) -> Saved:
    """`folder` is as the user named it, and `real` is the same place for paths of any length."""
    capture = responses.find(connection, file.url, file.kind)
    body = capture.body
    if file.is_copy:
        body = rewritten(file.url, capture, partial(parts.link, file.url, path))
    links = [] if file.kind == "failure" else responses.links_of(connection, file.url)
    _put(real / path, body)
    _put(real / (path + META), meta_file(file.url, capture, body, links))
    return Saved(file.url, folder / path, file.is_copy, capture.fetched_at)


def _put(path: Path, content: bytes) -> None:
    """A file that has not changed keeps its date, for the sake of backups and rsync."""
    with explained(path):
        if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(content)
