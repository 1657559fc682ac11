"""Write a mirror's files from the store, one body in memory at a time."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from http import HTTPStatus
from itertools import groupby
from pathlib import Path
from sys import intern
from typing import NamedTuple

from sqlalchemy import Connection

from hivecrawl.core.policy.actions import is_embedded
from hivecrawl.core.policy.links import without_query
from hivecrawl.core.urls.files import any_length
from hivecrawl.core.urls.parts import clean
from hivecrawl.core.visits import HeaderPairs, HttpResponse
from hivecrawl.exports.atomic import explained, replacing
from hivecrawl.exports.mirror.file_names import META, Planned, open_register, plan_files
from hivecrawl.exports.mirror.rewriting import Addresses, rewritten
from hivecrawl.exports.names import precedence
from hivecrawl.exports.stored_headers import headers_for
from hivecrawl.extraction.references.sources import Role
from hivecrawl.store import responses
from hivecrawl.store.frontier.redirects import destination_of, entries, find_entry
from hivecrawl.store.schema import State, urls

_STATUS_NAMES = {status.value: status.name for status in HTTPStatus}


# The `.meta` file beside each saved one.


def meta_file(url: str, response: HttpResponse, saved_body: bytes, links: list[str]) -> bytes:
    meta = {
        "url": url,
        "method": "GET",
        "statusCode": f"{response.status} {_STATUS_NAMES.get(response.status, '')}".strip(),
        "statusCodeValue": response.status,
        "responseHeaders": _by_name(headers_for(response.headers, saved_body)),
        "requestHeaders": _by_name(response.request_headers),
        "links": links,
    }
    return f"{json.dumps(meta, indent=2)}\n".encode()


def _by_name(headers: HeaderPairs) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {}
    for name, value in headers:
        by_name.setdefault(name, []).append(value)
    return by_name


# What each saved file embeds, and so which pages are not whole.


class Gap(NamedTuple):
    page: str
    missing: dict[str, str]  # why, by URL


class Parts:
    """It learns them as the links of each file are rewritten."""

    def __init__(self, addresses: Addresses) -> None:
        self._addresses = addresses
        self._urls: dict[str, str] = {}  # by file
        self._saved: dict[str, set[str]] = defaultdict(set)  # by file: the files that it embeds
        self._missing: dict[str, set[str]] = defaultdict(set)  # by file: URLs

    def link(self, url: str, path: str, target: str, role: Role) -> str | None:
        """The link to `target` from the file of `url`, at `path`."""
        if role in (Role.EMBED, Role.FRAME):
            self._urls[path] = url
            if found := self._addresses.find(target):
                self._saved[path].add(found[0])
            else:
                self._missing[path].add(intern(clean(target)))
        return self._addresses.local(target, path)

    def gaps(self, connection: Connection) -> list[Gap]:
        """A page also lacks what its stylesheets and frames lack."""
        why, gaps = cache(partial(self._why_missing, connection)), []
        for path, url in self._urls.items():
            if missing := sorted(set(self._lacked_by(path))):
                entry = find_entry(connection, url)
                if not (entry and is_embedded(entry.hops)):
                    gaps.append(Gap(url, {part: why(part) for part in missing}))
        return gaps

    def _lacked_by(self, page: str) -> Iterator[str]:
        seen, waiting = {page}, [page]
        while waiting:
            yield from self._missing.get(path := waiting.pop(), ())
            waiting += (new := self._saved.get(path, set()) - seen)
            seen |= new

    def _why_missing(self, connection: Connection, url: str) -> str:
        entry = find_entry(connection, without_query(url, self._addresses.drop_query))
        if entry is None:
            return "not requested"
        ending = destination_of(connection, entry)
        last = find_entry(connection, ending.url)
        return "not fetched yet" if last and last.state == State.WAITING else str(ending.reason)


# Write a mirror's files from the store, one body in memory at a time.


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
    response = responses.find(connection, file.url, file.kind)
    body = response.body
    if file.is_copy:
        body = rewritten(file.url, response, partial(parts.link, file.url, path))
    links = [] if file.kind == "failure" else responses.links_of(connection, file.url)
    _put(real / path, body)
    _put(real / (path + META), meta_file(file.url, response, body, links))
    return Saved(file.url, folder / path, file.is_copy, response.fetched_at)


def _put(path: Path, content: bytes) -> None:
    """A file that has not changed keeps its date, for the sake of backups and rsync."""
    with explained(path):
        if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(content)
