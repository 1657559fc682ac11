"""A folder with a project for each source, which several servers may use at once.

Beside the projects, `.library` has a card for each source, and the locks. A job holds its source's
lock, which the system frees when a server dies. Locks are taken and looked at only under the
library's own, so a look never passes for a job.
"""

import hashlib
import logging
import re
import shutil
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

import psutil
from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, ValidationError

from hivecrawl.core.errors import OptionError, StoreError
from hivecrawl.store.folder import LOCK_FILE, STORE_FILE, put_in_place

LONGEST_NAME = 100
OWN_FOLDER = ".library"

_LABEL = re.compile(r"[\w@][\w@.+:/ -]*")
_INDEX = re.compile(r"/(?:index\.\w+)?$")

State = Literal["queued", "running", "finished", "failed", "cancelled", "interrupted"]
ACTIVE = ("queued", "running")
JOBS_AT_ONCE = 4

_log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 20
_FAILURE_KEPT_SECONDS = _DELAY_KEPT_SECONDS = 86400
_IDLE_DELAY_KEPT_SECONDS = 60


# What sources are called. A name is a label, and never a path.


def checked(label: str, what: str) -> str:
    if not _LABEL.fullmatch(label) or ".." in label or label != label.strip():
        raise OptionError(
            f"{label!r} cannot be a {what}: begin with a letter or digit, as in react or 18.2,"
            " and go on with those or single . + - : / @"
        )
    return label


def folded(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold()


def key_of(name: str, version: str) -> str:
    """A folder's name that any file system keeps apart from that of another source."""
    label = folded(f"{name}\n{version}")
    readable = "-".join(re.findall(r"[a-z0-9]+", label))[:40] or "source"
    return f"{readable}-{_digest(label)}"


def default_names(url: str) -> list[str]:
    """The URL without its trimmings; then a name for when another URL has that one."""
    address = _INDEX.sub("", url.partition("://")[2] or url).removeprefix("www.")
    name = re.sub(r"[^\w@.+:/-]+|\.{2,}", "-", address)[: LONGEST_NAME - 20].strip("./+:-")
    name = name or "source"
    return [name, f"{name}-{_digest(url)}"]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


# A folder with a project for each source, which several servers may use at once.


class Card(BaseModel):
    """What was asked for, and how its last job went. It has no secrets."""

    name: str
    version: str = ""  # as the caller gave it
    url: str
    parameters: dict[str, Any] = {}
    state: State = "queued"
    crawled: int = 0
    summary: str = ""
    is_cut_short: bool = False
    crawled_at: float | None = None  # the end of the last good job
    ended_at: float | None = None  # the end of the last job
    declared_in: str = ""  # the file that `sync` keeps it by, as a path from the library

    @property
    def key(self) -> str:
        return key_of(self.name, self.version)

    @property
    def label(self) -> str:
        return f"{self.name} ({self.version})" if self.version else self.name

    def refuse_if_synced(self) -> None:
        """What the user's file declares, no server's caller may change, stop or remove."""
        if self.declared_in:
            raise OptionError(
                f"{self.name} is kept by `hivecrawl sync`, so it can only be searched and read;"
                " to crawl its URL yourself, give another name"
            )


class Library:
    def __init__(self, root: Path, parent: "Library | None" = None) -> None:
        """A library within another shares its turns, and its delays to hosts."""
        self.root = root.expanduser().absolute()
        self._own, self._parent = self.root / OWN_FOLDER, parent
        self.delays: Path = parent.delays if parent else self._own / "delays"
        with self._errors():
            self._own.mkdir(parents=True, exist_ok=True)
        self.tidy()

    @classmethod
    def existing(cls, root: Path) -> "Library":
        """A mistyped folder is refused, since it would pass for a library that is empty."""
        if not (root.expanduser() / OWN_FOLDER).is_dir():
            hint = "; for a project, use -p" if (root.expanduser() / STORE_FILE).exists() else ""
            raise OptionError(f"{root} is not a library{hint}")
        return cls(root)

    def projects(self, name: str | None = None) -> dict[str, Path]:
        """The folders of the sources that can be read, or of those with this name, by label."""
        held = (card for card in self.cards() if self.holds(card.key))
        cards = [card for card in held if (self.folder(card.key) / STORE_FILE).is_file()]
        chosen = [c for c in cards if not name or folded(name) in map(folded, (c.name, c.label))]
        if name and not chosen:
            known = ", ".join(card.label for card in cards) or "none"
            raise OptionError(f"the library has no source {name!r}; it has {known}")
        return {card.label: self.folder(card.key) for card in chosen}

    def within(self, name: str) -> "Library":
        """A place for jobs whose results are no sources, so that no search finds them."""
        return Library(self._own / name, self)

    def folder(self, key: str) -> Path:
        return self.root / key

    def holds(self, key: str) -> bool:
        """A card outlives a first job that gave nothing, to tell why. That is no source."""
        return self.folder(key).is_dir() and not self.folder(key).is_symlink()

    def cards(self) -> list[Card]:
        found = (self.card(path.stem) for path in sorted(self._own.glob("*.json")))
        return [card for card in found if card]

    def card(self, key: str) -> Card | None:
        with self._exclusive():
            card = self._read(key)
            if card and card.state in ACTIVE and not self._is_held(key):
                card.state, card.summary = "interrupted", "Its server ended. A refresh carries on."
            return card

    def claim(self, card: Card) -> BaseFileLock | None:
        """Make the source if it is new, and lock it for a job. None if another job has it."""
        with self._exclusive():
            if self.folder(card.key).is_symlink():
                raise StoreError(f"{card.name} leads out of the library; give another name")
            if (earlier := self._read(card.key)) and not card.declared_in:
                earlier.refuse_if_synced()
            if lock := self._try(card.key):
                if earlier and self.holds(card.key):
                    card.crawled_at, card.is_cut_short = earlier.crawled_at, earlier.is_cut_short
                self.folder(card.key).mkdir(exist_ok=True)
                self._stop_file(card.key).unlink(missing_ok=True)
                self._write(card)
            return lock

    def claim_turn(self) -> BaseFileLock | None:
        if self._parent:
            return self._parent.claim_turn()
        with self._exclusive():
            return next(filter(None, map(self._try, _turns())), None)

    def claim_sync(self) -> BaseFileLock | None:
        """None while another `sync` has the library."""
        with self._exclusive():
            return self._try("sync")

    def save(self, card: Card) -> None:
        with self._exclusive():
            self._write(card)

    def finish(self, card: Card, lock: BaseFileLock) -> None:
        """In one step, so that whoever sees the job's end can start the next."""
        card.ended_at = time.time()
        with self._exclusive():
            try:
                self._write(card)
            finally:
                lock.release()

    def ask_to_stop(self, key: str) -> None:
        with self._errors():
            self._stop_file(key).touch()

    def is_asked_to_stop(self, key: str) -> bool:
        return self._stop_file(key).exists()

    def await_project(self, key: str) -> None:
        """The crawl of a killed server takes a moment to notice."""
        if self.holds(key):
            with suppress(OSError), FileLock(self.folder(key) / LOCK_FILE, _PATIENCE_SECONDS):
                pass  # if it is still in use, the next step tells

    def drop_project(self, key: str) -> None:
        shutil.rmtree(self.folder(key), ignore_errors=True)  # it follows no link

    def remove(self, key: str) -> bool:
        """False if a job has the source."""
        with self._exclusive():
            if self._is_held(key):
                return False
            self.drop_project(key)
            if self.holds(key):  # a reader may have made a file meanwhile
                shutil.rmtree(self.folder(key))
            self._forget(key)
            return True

    def tidy(self) -> None:
        """Forget old delays to hosts, and old cards that have no source."""
        with self._exclusive():
            if not self._parent:
                self._tidy_delays()
            for path in self._own.glob("*.json"):
                is_old = time.time() - path.stat().st_mtime > _FAILURE_KEPT_SECONDS
                if is_old and not self.holds(path.stem) and not self._is_held(path.stem):
                    self._forget(path.stem)

    def _tidy_delays(self) -> None:
        """Their times are on a clock that starts again with the machine.

        A scrape takes no turn, so the newest stay even when no job runs.
        """
        is_busy = any(map(self._is_held, _turns()))
        kept = _DELAY_KEPT_SECONDS if is_busy else _IDLE_DELAY_KEPT_SECONDS
        oldest = max(psutil.boot_time(), time.time() - kept)
        self.delays.mkdir(exist_ok=True)
        for path in self.delays.iterdir():
            with suppress(OSError):
                if path.stat().st_mtime < oldest:
                    path.unlink()

    def _forget(self, key: str) -> None:
        for suffix in ("json", "stop", "lock"):
            (self._own / f"{key}.{suffix}").unlink(missing_ok=True)

    def _stop_file(self, key: str) -> Path:
        return self._own / f"{key}.stop"

    def _read(self, key: str) -> Card | None:
        path = self._own / f"{key}.json"
        try:
            card = Card.model_validate_json(path.read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError:
            _log.warning(
                "%s is damaged, so its source is left out until it is ingested again", path
            )
            return None
        return card if card.key == key else None

    def _write(self, card: Card) -> None:
        draft = self._own / "card.partial"
        draft.write_text(card.model_dump_json(indent=2), "utf-8")
        put_in_place(draft, self._own / f"{card.key}.json")

    def _try(self, name: str) -> BaseFileLock | None:
        lock = FileLock(self._own / f"{name}.lock", thread_local=False)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            return None
        return lock

    def _is_held(self, name: str) -> bool:
        if lock := self._try(name):
            lock.release()
        return lock is None

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        with self._errors(), FileLock(self._own / "library.lock", _PATIENCE_SECONDS):
            yield

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = error.strerror or error
            raise StoreError(f"cannot use the library {self.root}: {cause}") from None


def _turns() -> list[str]:
    return [f"turn.{number}" for number in range(JOBS_AT_ONCE)]
