"""What each saved file embeds, and so which pages are not whole."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from sys import intern
from typing import NamedTuple

from sqlalchemy import Connection

from hivecrawl.core.policy.actions import is_embedded
from hivecrawl.core.policy.links import without_query
from hivecrawl.core.urls.parts import clean
from hivecrawl.exports.mirror.addresses import Addresses
from hivecrawl.extraction.references.edits import Role
from hivecrawl.store.frontier.ending import ending_of, find_entry
from hivecrawl.store.schema import State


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
        ending = ending_of(connection, entry)
        last = find_entry(connection, ending.url)
        return "not fetched yet" if last and last.state == State.WAITING else str(ending.reason)
