"""The jobs that callers started over HTTP: starting, reading, cancelling, resuming and expiry.

They are kept within the library, but apart from its sources.
"""

import asyncio
import json
import logging
import time
import uuid
from typing import Literal, NamedTuple

from hivecrawl.core.errors import HivecrawlError, OptionError
from hivecrawl.core.reasons import FAILURES, Cause
from hivecrawl.core.urls.seeds import without_secret
from hivecrawl.http_api import bodies, limits
from hivecrawl.http_api.answers import ApiError, Json
from hivecrawl.http_api.jobs import BatchJob, SiteJob, crawl_errors, moment, waiting_in
from hivecrawl.http_api.results import Results
from hivecrawl.http_api.scraping import Scraper
from hivecrawl.http_api.webhooks import Webhooks
from hivecrawl.library.folder import ACTIVE, Card, Library, key_of
from hivecrawl.library.jobs import POLL_SECONDS, BusyError, Job, Jobs
from hivecrawl.library.policy import RefusalError
from hivecrawl.store.opening import StoredCrawl

Kind = Literal["crawl", "batch_scrape"]
Asked = bodies.Crawl | bodies.Batch

_UNFINISHED = (*ACTIVE, "interrupted")
_STATUSES = {"finished": "completed", "failed": "failed", "cancelled": "cancelled"}
_SECONDS_TO_STOP = 30
_SWEEP_SECONDS = 60
_NO_SECRETS = "the server was restarted, and it stores no headers or passwords; start the job again"
_log = logging.getLogger(__name__)


class Page(NamedTuple):
    fields: Json
    documents: list[bytes]  # as JSON text
    next_skip: int | None


class JobList:
    def __init__(
        self, library: Library, jobs: Jobs, scraper: Scraper, webhooks: Webhooks, keep: float
    ) -> None:
        """Results are kept for `keep` seconds after their job's end."""
        self._outer, self._library = library, library.within("jobs")
        self._jobs, self._scraper, self._webhooks, self._keep = jobs, scraper, webhooks, keep

    def sort_urls(self, asked: bodies.Batch) -> list[str]:
        """Take the URLs that cannot be used out of a batch, and return them."""
        if len(asked.urls) > (most := self._scraper.policy.page_ceiling):
            raise ApiError(413, f"a batch may have {most:,} URLs here; send fewer")
        valid, invalid, fault = [], [], None
        for url in asked.urls:
            try:
                self._scraper.crawler([self._scraper.seed(url)], {})
                valid.append(url)
            except (OptionError, RefusalError) as error:
                invalid.append(url)
                fault = fault or error
        if fault and not (valid and asked.ignore_invalid_urls):
            raise fault
        asked.urls = valid
        return invalid

    async def start(self, asked: Asked, idempotency_key: str | None) -> str:
        """The new job's id."""
        name = str(
            uuid.uuid5(uuid.NAMESPACE_URL, idempotency_key) if idempotency_key else uuid.uuid4()
        )
        public = _without_secrets(asked)
        is_crawl = isinstance(public, bodies.Crawl)
        url = public.url if isinstance(public, bodies.Crawl) else public.urls[0]
        card = Card(name=name, url=url)
        job = self._job(card, asked)
        card.parameters = {
            "kind": "crawl" if is_crawl else "batch_scrape",
            "most": job.ingestion.expected if isinstance(job, SiteJob) else len(_urls(asked)),
            "had_secrets": _less_webhook(public) != _less_webhook(asked),
            "has_webhook": bool(public.webhook),
        }
        if asked.webhook:
            await self._webhooks.check(asked.webhook)
        if self._library.card(card.key) or not self._jobs.start(job):
            raise ApiError(409, f"this x-idempotency-key has started a job already: {name}")
        self._results(card).request.write_text(json.dumps(public.model_dump(by_alias=True)))
        if asked.webhook:
            self._webhooks.follow(self._library, card, asked.webhook)
        return name

    def find(self, kind: Kind, name: str) -> Card:
        card = self._library.card(key_of(name, ""))
        if not card or card.parameters["kind"] != kind or self._expiry(card) < time.time():
            raise ApiError(404, "there is no such job; its results may have expired")
        return card

    def active(self) -> list[Json]:
        cards = (c for c in self._library.cards() if c.state in _UNFINISHED)
        crawls = (card for card in cards if card.parameters["kind"] == "crawl")
        return [{"id": card.name, "teamId": "local", "url": card.url} for card in crawls]

    def page(self, card: Card, skip: int, most: int | None) -> Page:
        documents, count = self._results(card).documents.page(skip, most, limits.PAGE_BYTES)
        fields: Json = {
            "status": _STATUSES.get(card.state, "scraping"),
            "total": self._total(card, count),
            "completed": count,
            "creditsUsed": 0,
            "expiresAt": moment(self._expiry(card)),
        }
        if card.state == "failed":
            fields["error"] = card.summary
        elif card.state == "finished" and card.summary:
            fields["summary"] = card.summary
            if card.is_cut_short:
                fields["warning"] = "a limit ended the crawl with URLs still waiting"
        end = skip + len(documents)
        return Page(fields, documents, end if end < count else None)

    def errors(self, card: Card) -> Json:
        found = [json.loads(value) for value in self._results(card).errors.values()]
        if card.parameters["kind"] == "crawl":
            found += crawl_errors(self._stored(card), self._scraper.dialect)
        blocked = [each["url"] for each in found if each["reason"] == Cause.ROBOTS]
        found = [each for each in found if each["reason"] != Cause.ROBOTS]
        # Whatever a batch names is wanted, but a crawl is meant to skip some pages.
        is_batch = card.parameters["kind"] != "crawl"
        failed = [each for each in found if is_batch or each["reason"] in FAILURES]
        return {
            "errors": [{"id": f"{card.name}-{n}", **each} for n, each in enumerate(failed)],
            "robotsBlocked": blocked,
            "skipped": [] if is_batch else [e for e in found if e["reason"] not in FAILURES],
        }

    async def cancel(self, card: Card) -> None:
        if card.state not in (*_UNFINISHED, "cancelled"):
            raise ApiError(409, f"the job has ended already, as {_STATUSES[card.state]}")
        deadline = time.monotonic() + _SECONDS_TO_STOP
        while card.state in _UNFINISHED and time.monotonic() < deadline:
            if card.state == "interrupted":
                self._end(card, "cancelled", "")
            self._library.ask_to_stop(card.key)
            await asyncio.sleep(POLL_SECONDS)
            now = await asyncio.to_thread(self._library.card, card.key)
            card = now or card

    async def sweep_for_ever(self) -> None:
        while True:
            try:
                await self.sweep()
            except Exception:  # such as a full disk, which the next sweep may help with
                _log.exception("Could not resume or expire jobs.")
            await asyncio.sleep(min(_SWEEP_SECONDS, self._keep))

    async def sweep(self) -> None:
        """Delete what has expired, and take over what a server that ended left undone."""
        await asyncio.to_thread(self._outer.tidy)
        for card in await asyncio.to_thread(self._library.cards):
            if self._expiry(card) < time.time():
                await asyncio.to_thread(self._library.remove, card.key)
                continue
            if card.state == "interrupted":
                self._resume(card)
            if card.parameters["has_webhook"] and self._results(card).request.exists():
                webhook = json.loads(self._results(card).request.read_bytes())["webhook"]
                self._webhooks.follow(self._library, card, bodies.Webhook.model_validate(webhook))

    def _resume(self, card: Card) -> None:
        """The policy is asked again, since this server's may be stricter."""
        if (self._library.card(card.key) or card).state != "interrupted":
            return
        model = bodies.Crawl if card.parameters["kind"] == "crawl" else bodies.Batch
        try:
            if card.parameters["had_secrets"]:
                raise HivecrawlError(_NO_SECRETS)
            asked = model.model_validate_json(self._results(card).request.read_bytes())
            anew = card.model_copy(update={"state": "queued", "summary": "", "ended_at": None})
            self._jobs.start(self._job(anew, asked))
        except BusyError:
            pass  # the next sweep tries again
        except (HivecrawlError, OSError, ValueError) as error:
            self._end(card, "failed", str(error))

    def _end(self, card: Card, state: Literal["failed", "cancelled"], summary: str) -> None:
        ended = card.model_copy(update={"state": state, "summary": summary})
        if lock := self._library.claim(ended):
            self._library.finish(ended, lock)

    def _job(self, card: Card, asked: Asked) -> Job:
        if isinstance(asked, bodies.Crawl):
            return SiteJob(self._library, card, asked, self._scraper)
        self._scraper.call(asked.urls[0], asked)  # bad options are refused now, and once
        return BatchJob(self._library, card, asked, self._scraper)

    def _total(self, card: Card, count: int) -> int:
        most: int = card.parameters["most"]
        if card.parameters["kind"] != "crawl":
            return most
        is_over = card.state not in _UNFINISHED
        return count if is_over else max(count, min(most, count + waiting_in(self._stored(card))))

    def _expiry(self, card: Card) -> float:
        ended_at = None if card.state in _UNFINISHED else card.ended_at
        return (ended_at or time.time()) + self._keep

    def _results(self, card: Card) -> Results:
        return Results(self._library.folder(card.key))

    def _stored(self, card: Card) -> StoredCrawl:
        return StoredCrawl(str(self._library.folder(card.key)))


def _urls(asked: Asked) -> list[str]:
    return [asked.url] if isinstance(asked, bodies.Crawl) else asked.urls


def _less_webhook(asked: Asked) -> Json:
    return asked.model_dump(exclude={"webhook"})


def _without_secrets(asked: Asked) -> Asked:
    """What may be stored. A webhook that has a secret is not, so it ends with its server."""
    public = asked.model_copy(deep=True)
    public.scrape_options.headers = {}
    if isinstance(public, bodies.Crawl):
        public.url = without_secret(public.url)
    else:
        public.urls = list(map(without_secret, public.urls))
    if (hook := public.webhook) and (hook.headers or without_secret(hook.url) != hook.url):
        public.webhook = None
    return public
