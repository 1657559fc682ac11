"""Bring a library in step with its file: one job for each source."""

import asyncio
import json
import os
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hivecrawl.api.builder import Crawler
from hivecrawl.core.advice import DEBUG, Dialect, Value
from hivecrawl.core.errors import HivecrawlError, StoreError
from hivecrawl.core.urls.seeds import locate, without_secret
from hivecrawl.library.folder import JOBS_AT_ONCE, Card, Library
from hivecrawl.library.jobs import CrawlJob, Jobs
from hivecrawl.library.source_file import Declared, SourceFile
from hivecrawl.store.run_outcome import outcome_of
from hivecrawl.store.stats import stats


class Synced(NamedTuple):
    """How one source went. It is a line of `sync --json`."""

    name: str
    ok: bool = False
    documents: int = 0  # that the library holds now
    added: int = 0
    changed: int = 0
    removed: int = 0
    failure: str | None = None
    failed: int = 0  # URLs, such as dead links
    stale: int = 0  # documents that were kept, because the site failed on them
    cut_short: bool = False  # by max_pages
    summary: str = ""


@dataclass(frozen=True)
class _Keys(Dialect):
    """Advice as lines of the file."""

    carry_on = "the next sync carries on"

    def setting(self, option: str, value: Value) -> str | None:
        if option == "max_loss":  # in the file, it would accept every later loss too
            return f"`hivecrawl sync --only NAME --max-loss {value}`"
        return None if option == DEBUG else f"`{option}: {json.dumps(value, ensure_ascii=False)}`"


class Sync:
    """Paths in the file are read from the current folder, so that must be the file's."""

    def __init__(self, file: SourceFile, max_loss: float | None = None) -> None:
        self._file, self._library, self._jobs = file, Library(file.library), Jobs()
        self._once = {} if max_loss is None else {"max_loss": max_loss}
        self._turns, self.is_stopped = asyncio.Semaphore(JOBS_AT_ONCE), False
        self._declared_in = str(file.path.absolute())
        with suppress(ValueError):  # on Windows, they may be on two drives
            self._declared_in = os.path.relpath(file.path.resolve(), self._library.root.resolve())
        if not (lock := self._library.claim_sync()):
            raise HivecrawlError(f"another sync is at work on {file.library}; wait for it to end")
        self._lock = lock

    def close(self) -> None:
        self._lock.release()

    async def results(self) -> AsyncGenerator[Synced, None]:
        """Each source's, as it ends."""
        tasks = [asyncio.create_task(self._sync(source)) for source in self._file.sources]
        try:
            for next_done in asyncio.as_completed(tasks):
                yield await next_done
        except BaseException:  # such as a closed pipe; the crawls must still end in order
            self.stop()
            await asyncio.wait(tasks)
            raise

    def stop(self) -> None:
        self.is_stopped = True
        self._jobs.stop_all()

    def left_the_file(self) -> list[Card]:
        """Sources that a server's caller ingested, or another file declares, are not among them."""
        cards = (card for card in self._library.cards() if self._library.holds(card.key))
        return [card for card in cards if self._is_ours(card) and card.key not in self._file.keys]

    def delete(self, card: Card) -> bool:
        return self._library.remove(card.key)

    async def _sync(self, source: Declared) -> Synced:
        async with self._turns:
            try:
                job = self._job(source)
                if self.is_stopped:
                    job.card.state = "interrupted"
                elif task := self._jobs.start(job):
                    await task
                else:
                    raise HivecrawlError("a server is crawling it; try again when that has ended")
            except HivecrawlError as error:
                return Synced(source.name, failure=str(error))
        return await asyncio.to_thread(_result, job)

    def _job(self, source: Declared) -> CrawlJob:
        crawler = Crawler(**source.options | self._once)
        crawler = crawler.with_settings(HIVECRAWL_DELAY_FOLDER=str(self._library.delays))
        typed = (without_secret(locate(text, Path.cwd())) for text in crawler.options.url)
        url = "\n".join(typed) or str(crawler.options.seeds)
        card = Card(
            name=source.name, version=source.version, url=url, declared_in=self._declared_in
        )
        earlier = self._library.card(card.key) if self._library.holds(card.key) else None
        if earlier and earlier.url != url and not self._is_ours(earlier):
            raise HivecrawlError(
                f"the library has another source of that name, from {earlier.url}; rename this"
                f" one, or delete {self._library.folder(card.key)}"
            )
        return CrawlJob(self._library, card, crawler, _Keys(), None)

    def _is_ours(self, card: Card) -> bool:
        """A file that is gone is taken to have been renamed to this one."""
        is_gone = card.declared_in and not (self._library.root / card.declared_in).exists()
        return card.declared_in == self._declared_in or bool(is_gone)


def _result(job: CrawlJob) -> Synced:
    card, ending = job.card, job.ingestion.ending
    result = Synced(card.name, card.state == "finished", cut_short=card.is_cut_short)
    if ending and ending.tally:
        failed, stale = sum(ending.tally.failures.values()), ending.tally.sources.get("stale", 0)
        result = result._replace(failed=failed, stale=stale)
    with suppress(StoreError), job.stored.snapshot() as connection:
        result = result._replace(documents=stats(connection).pages)
        if result.ok:
            end = outcome_of(connection)
            result = result._replace(added=end.added, changed=end.changed, removed=end.removed)
    if result.ok:
        return result._replace(summary=job.ingestion.summary())
    told = card.summary if card.state == "failed" else "it was stopped; the next sync carries on"
    name = f'"{card.name}"' if " " in card.name else card.name
    return result._replace(failure=told.replace("\n", " ").replace("--only NAME", f"--only {name}"))
