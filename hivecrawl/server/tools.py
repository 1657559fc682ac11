"""The tools, apart from the protocol."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from hivecrawl.core.errors import CrawlError, HivecrawlError, OptionError
from hivecrawl.core.urls.seeds import locate, without_secret
from hivecrawl.library.catalogue import Catalogue
from hivecrawl.library.folder import ACTIVE, Card, Library
from hivecrawl.library.jobs import POLL_SECONDS, CrawlJob, Jobs
from hivecrawl.server import read_tools, schemas
from hivecrawl.source import Policy, Registry, Source, served_schema
from hivecrawl.source.hosting import Schema
from hivecrawl.source.web_crawl import KEY, OWNER, WebCrawlSource
from hivecrawl.store.opening import StoredCrawl
from hivecrawl.store.stats import first_records

Progress = Callable[[float, float | None, str], Awaitable[None]]

_PAGES_LISTED = 100
_LONGEST_SUMMARY = 4000
_SECONDS_TO_STOP = 30
_MAX_LOSS = "crawl-max-loss"  # holds for one job, so that no later refresh loses pages unasked


class Tool(NamedTuple):
    takes: type[BaseModel]
    gives: type[BaseModel]
    run: Callable[[Any, Progress], Awaitable[BaseModel]]
    only_reads: bool = False
    may_delete: bool = False
    crawls: bool = False


class Tools:
    def __init__(self, library: Library, projects: Sequence[StoredCrawl], policy: Policy) -> None:
        self._library, self._catalogue = library, Catalogue(library, projects)
        self._source = WebCrawlSource(policy, library.delays)
        self.jobs, self._policy = Jobs(), policy
        report, reader = schemas.JobReport, self._reader
        self.by_name = {
            "ingest": Tool(schemas.Ingest, report, self._ingest, may_delete=True, crawls=True),
            "list_sources": reader(
                schemas.ListSources, schemas.SourceList, read_tools.list_sources
            ),
            "list_pages": reader(schemas.ListPages, schemas.PageList, read_tools.list_pages),
            "search": reader(schemas.Search, schemas.Hits, read_tools.search),
            "read": reader(schemas.Read, schemas.Text, read_tools.read),
            "watch": Tool(schemas.Watch, report, self._watch, only_reads=True),
            "cancel": Tool(schemas.Cancel, report, self._cancel),
            "refresh": Tool(schemas.Refresh, report, self._refresh, may_delete=True, crawls=True),
            "remove": Tool(schemas.Remove, schemas.Removed, self._remove, may_delete=True),
        }

    def input_schema(self, tool: Tool) -> Schema:
        own = tool.takes.model_json_schema()
        del own["description"]  # the tool has it
        if tool.takes is not schemas.Ingest:
            return own
        sources = Registry[Source]("source")
        sources.register(KEY, self._source, owner=OWNER)
        return served_schema(own["properties"], sources) | {"required": own["required"]}

    def _reader(
        self,
        takes: type[BaseModel],
        gives: type[BaseModel],
        answer: Callable[[Catalogue, Any], BaseModel],
    ) -> Tool:
        async def run(asked: BaseModel, _: Progress) -> BaseModel:
            return await asyncio.to_thread(answer, self._catalogue, asked)

        return Tool(takes, gives, run, only_reads=True)

    async def _ingest(self, asked: schemas.Ingest, progress: Progress) -> schemas.JobReport:
        if asked.source != KEY:
            raise OptionError(
                f"there is no source {asked.source!r}; there is {KEY}. To name this one, give name"
            )
        parameters = asked.model_extra or {}
        url = _public(self._source.crawler(asked.url, parameters).options.url)
        card = await asyncio.to_thread(self._catalogue.card_for, url, asked.name, asked.version)
        card.parameters = {name: value for name, value in parameters.items() if name != _MAX_LOSS}
        card = await self._crawl(card, asked.url, parameters, asked.wait, progress)
        return await asyncio.to_thread(self._report, card, with_pages=True)

    async def _refresh(self, asked: schemas.Refresh, progress: Progress) -> schemas.JobReport:
        earlier = await asyncio.to_thread(self._catalogue.own_card, asked.name, asked.version)
        earlier.refuse_if_synced()
        card = Card(**earlier.model_dump(include={"name", "version", "url", "parameters"}))
        once = {} if asked.max_loss is None else {_MAX_LOSS: asked.max_loss}
        card = await self._crawl(card, card.url, card.parameters | once, asked.wait, progress)
        return await asyncio.to_thread(self._report, card)

    async def _watch(self, asked: schemas.Watch, progress: Progress) -> schemas.JobReport:
        card = await asyncio.to_thread(self._catalogue.own_card, asked.name, asked.version, True)
        card = await self._follow(card, time.monotonic() + asked.wait, progress)
        return await asyncio.to_thread(self._report, card)

    async def _cancel(self, asked: schemas.Cancel, progress: Progress) -> schemas.JobReport:
        card = await asyncio.to_thread(self._catalogue.own_card, asked.name, asked.version, True)
        return await asyncio.to_thread(self._report, await self._stop(card, progress))

    async def _remove(self, asked: schemas.Remove, progress: Progress) -> schemas.Removed:
        card = await asyncio.to_thread(self._catalogue.own_card, asked.name, asked.version)
        await self._stop(card, progress)
        entry = await asyncio.to_thread(self._catalogue.entry, card)
        await asyncio.to_thread(self._library.await_project, card.key)
        if not await asyncio.to_thread(self._library.remove, card.key):
            raise HivecrawlError(f"{entry.label} is still being crawled; try again")
        return schemas.Removed(name=entry.name, version=entry.version, pages=entry.held.pages)

    async def _crawl(
        self, card: Card, url: str, parameters: Mapping[str, Any], wait: float, progress: Progress
    ) -> Card:
        """Start the card's job, or join the same one if it is under way. Another goes first."""
        if not (health := self._source.health()).is_ok:
            raise HivecrawlError(f"{KEY} cannot work: {health.detail}")
        crawler, deadline = self._source.crawler(url, parameters), time.monotonic() + wait
        dialect = self._source.dialect(crawler)
        while True:
            job: CrawlJob | None = CrawlJob(self._library, card, crawler, dialect, self._policy)
            if job and self.jobs.start(job):
                break
            job, other = None, self._library.card(card.key)
            if other and (other.url, other.parameters) == (card.url, card.parameters):
                break
            if time.monotonic() >= deadline:
                raise HivecrawlError(f"{card.name} has another job; watch or cancel that first")
            await asyncio.sleep(POLL_SECONDS)
        card = await self._follow(card, deadline, progress, job)  # the job outlives this call
        if card.state == "failed":
            raise CrawlError(card.summary[:_LONGEST_SUMMARY])
        return card

    async def _stop(self, card: Card, progress: Progress) -> Card:
        card.refuse_if_synced()
        if card.state in ACTIVE:
            self._library.ask_to_stop(card.key)
        return await self._follow(card, time.monotonic() + _SECONDS_TO_STOP, progress)

    async def _follow(
        self, card: Card, deadline: float, progress: Progress, job: CrawlJob | None = None
    ) -> Card:
        """The card at its job's end, or at the deadline."""
        told = 0
        while True:
            now = await asyncio.to_thread(self._library.card, card.key)
            if job and job.has_ended:  # the library's card may be the next job's by now
                now = job.card
            if now is None:
                raise HivecrawlError(f"{card.name} has been removed")
            if job:
                for url in job.urls[told:]:
                    await progress(told := told + 1, job.ingestion.expected, url)
            elif now.crawled > told:
                await progress(told := now.crawled, None, now.name)
            if now.state not in ACTIVE or time.monotonic() >= deadline:
                return now
            await asyncio.sleep(POLL_SECONDS)

    def _report(self, card: Card, with_pages: bool = False) -> schemas.JobReport:
        entry = self._catalogue.entry(card)
        going = "The job goes on. Use watch to wait for it, or cancel; search works meanwhile."
        report = schemas.JobReport(
            name=entry.name,
            version=entry.version,
            state=card.state,
            crawled=card.crawled,
            summary=going if card.state in ACTIVE else card.summary[:_LONGEST_SUMMARY],
        )
        if with_pages:
            report.pages = _page_lines(entry.crawl) if entry.held.pages else []
            report.pages_not_listed = max(0, card.crawled - len(report.pages)) or None
        return report


def _page_lines(crawl: StoredCrawl) -> list[schemas.PageLine]:
    with crawl.snapshot() as connection:
        return list(map(read_tools.page_line, first_records(connection, _PAGES_LISTED)))


def _public(typed: Sequence[str]) -> str:
    """The seeds as a project saves them. In any other spelling, a refresh would start anew."""
    if not typed:
        raise OptionError("url is empty; give one such as https://example.org/")
    return "\n".join(without_secret(locate(text, Path.cwd())) for text in typed)
