"""The sources that a server knows: its library's, and the projects that it only reads."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hivecrawl.core.errors import NoCrawlError, OptionError, StoreError
from hivecrawl.core.urls.seeds import make_seed
from hivecrawl.library.folder import Card, Library, checked, default_names, folded, key_of
from hivecrawl.store.opening import StoredCrawl
from hivecrawl.store.run_outcome import run_state
from hivecrawl.store.stats import Stats, stats

_NAMED_IN_AN_ERROR = 20


class Entry(NamedTuple):
    name: str
    crawl: StoredCrawl
    card: Card | None  # None outside the library
    state: str
    held: Stats = Stats()
    fault: str | None = None  # why it cannot be read

    @property
    def given_version(self) -> str:
        return self.card.version if self.card else ""

    @property
    def version(self) -> str:
        return self.given_version or self.held.version or ""

    @property
    def label(self) -> str:
        return f"{self.name} (version {self.version})" if self.version else self.name

    @property
    def crawled_at(self) -> float | None:
        return (self.card and self.card.crawled_at) or self.held.crawled_at


class Catalogue:
    def __init__(self, library: Library, projects: Sequence[StoredCrawl]) -> None:
        self._library = library
        self._projects: dict[str, StoredCrawl] = {}
        for crawl in dict.fromkeys(projects):
            with crawl.snapshot():  # a wrong name is the operator's to hear of, and at once
                path = crawl.folder.resolve() if crawl.folder else Path(crawl.project)
            if crawl.folder and path.parent == library.root.resolve():
                raise OptionError(f"{crawl.project} lies in the library; leave it out, or move it")
            names = (path.name, *(f"{path.name}-{n}" for n in range(2, len(projects) + 1)))
            self._projects[next(n for n in names if not self._is_project(n))] = crawl

    def entries(self, name: str | None = None, with_failed: bool = False) -> list[Entry]:
        """`with_failed` adds the first jobs that left no source."""
        library = self._library
        cards = (card for card in library.cards() if with_failed or library.holds(card.key))
        found = [*map(self._of_card, cards)]
        found += [Entry(label, crawl, None, "") for label, crawl in self._projects.items()]
        return [self._filled(e) for e in found if name is None or folded(e.name) == folded(name)]

    def entry(self, card: Card) -> Entry:
        return self._filled(self._of_card(card))

    def chosen(
        self, name: str | None, version: str | None, with_failed: bool = False
    ) -> list[Entry]:
        found = _of_version(self.entries(name, with_failed), version)
        if not found and (name, version) != (None, None):
            asked = " of version ".join(repr(part) for part in (name, version) if part is not None)
            known = [entry.label for entry in self.entries(name) or self.entries()]
            told = f"there is {', '.join(known[:_NAMED_IN_AN_ERROR])}" if known else "ingest one"
            raise OptionError(f"there is no source {asked}; {told}")
        return found

    def own_card(self, name: str, version: str | None, with_failed: bool = False) -> Card:
        """The one source of the library that is meant."""
        found = self.chosen(name, version, with_failed)
        own = [(entry.card, entry.version) for entry in found if entry.card]
        own = [pair for pair in own if self._library.holds(pair[0].key)] or own
        if not own:
            raise OptionError(f"{name} is outside the library; it can only be searched and read")
        if len(own) > 1:
            versions = ", ".join(repr(version) for _, version in own)
            raise OptionError(f"{name} has several versions; give one of {versions}")
        return own[0][0]

    def card_for(self, url: str, name: str | None, version: str | None) -> Card:
        """Where an ingest goes: to a new source, or to the one that this URL has already."""
        version = checked(version, "version") if version else ""
        plain = _plain(url)
        for label in default_names(plain) if name is None else [checked(name, "name")]:
            if self._is_project(label):
                continue
            cards = [e.card for e in _of_version(self.entries(label), version) if e.card]
            same = [card for card in cards if card.key == key_of(label, version)]
            earlier = next(iter(same or (cards if version else [])), None)
            if earlier is None:
                return Card(name=label, version=version, url=url)
            if _plain(earlier.url) == plain:
                return Card(name=earlier.name, version=earlier.version, url=url)
        if self._is_project(label):
            raise OptionError(f"{label} is the name of a source outside the library; give another")
        raise OptionError(
            f"{label} has another URL; give another name or version, or remove it first"
        )

    def _is_project(self, name: str) -> bool:
        return folded(name) in map(folded, self._projects)

    def _of_card(self, card: Card) -> Entry:
        return Entry(card.name, StoredCrawl(str(self._library.folder(card.key))), card, card.state)

    def _filled(self, entry: Entry) -> Entry:
        if entry.card and not self._library.holds(entry.card.key):
            return entry
        try:
            with entry.crawl.snapshot() as connection:
                state = entry.state or run_state(connection)
                return entry._replace(state=state, held=stats(connection))
        except StoreError as error:
            if entry.card and isinstance(error, NoCrawlError):  # its first job has yet to begin
                return entry
            return entry._replace(state="unreadable", fault=str(error))


def _plain(seeds: str) -> str:
    """One spelling for example.org and https://example.org/."""
    lines = seeds.split("\n")
    return "\n".join(text if "{" in text or "#" in text else make_seed(text).url for text in lines)


def _of_version(entries: list[Entry], version: str | None) -> list[Entry]:
    """A version that a caller gave goes before one that pages declare."""
    if version is None:
        return entries
    given = [entry for entry in entries if folded(entry.given_version) == folded(version)]
    return given or [entry for entry in entries if folded(entry.version) == folded(version)]
