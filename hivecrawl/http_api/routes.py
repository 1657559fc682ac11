"""The endpoints. /v1 and /v2 share them, and differ only in the shape of a few answers."""

import asyncio
from collections.abc import Coroutine
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Form, Header, Path, Query, Request, Response, UploadFile

from hivecrawl.core.errors import OptionError
from hivecrawl.http_api import bodies
from hivecrawl.http_api.answers import ApiError, NoDocumentError, encoded, success
from hivecrawl.http_api.job_list import JobList, Kind
from hivecrawl.http_api.metrics import Metrics
from hivecrawl.http_api.scraping import Scraper

T = TypeVar("T")
JobId = Annotated[str, Path(alias="id", max_length=100)]
IdempotencyKey = Annotated[str | None, Header(alias="x-idempotency-key")]

_CREDITS = 10**9  # nothing is counted, but an application may stop at 0
_LACKING = ("search", "extract", "agent", "monitor", "browser", "deep-research", "llmstxt")


def api_routes(version: str, scraper: Scraper, jobs: JobList, metrics: Metrics) -> APIRouter:
    router = APIRouter(prefix=f"/{version}", tags=[version])

    @router.post("/scrape")
    async def scrape(asked: bodies.Scrape, request: Request) -> Response:
        """One URL's content. A 404, a bot check or a sign-in form is an error that says so."""
        try:
            document = await _while_connected(request, scraper.scrape(asked.url, asked))
        except NoDocumentError as error:
            metrics.scrapes.labels(error.cause.value).inc()
            raise
        metrics.scrapes.labels("ok").inc()
        return success(data=document)

    @router.post("/parse")
    async def parse(
        file: UploadFile, request: Request, options: Annotated[str, Form()] = "{}"
    ) -> Response:
        """An uploaded file's content. `options` are those of a scrape, as JSON text."""
        asked = bodies.ScrapeOptions.model_validate_json(options)
        parsing = scraper.parse(file.filename or "", await file.read(), file.content_type, asked)
        return success(data=await _while_connected(request, parsing))

    @router.post("/map", name="map")
    async def map_(asked: bodies.Map, request: Request) -> Response:
        """A site's URLs: from its sitemaps and llms.txt or, if it has none, from its links."""
        links, is_complete = await _while_connected(request, scraper.map(asked))
        listed = [link["url"] for link in links] if version == "v1" else links
        return success(links=listed, complete=is_complete)

    @router.post("/crawl")
    async def crawl(asked: bodies.Crawl, request: Request, key: IdempotencyKey = None) -> Response:
        """Start a job that crawls the pages below a URL."""
        return _started(request, await jobs.start(asked, key))

    @router.post("/batch/scrape")
    async def batch(asked: bodies.Batch, request: Request, key: IdempotencyKey = None) -> Response:
        """Start a job that scrapes each of some URLs."""
        invalid = await asyncio.to_thread(jobs.sort_urls, asked)
        return _started(request, await jobs.start(asked, key), invalidURLs=invalid)

    @router.get("/crawl/active")
    def active() -> Response:
        """The crawls that have not ended."""
        return success(crawls=jobs.active())

    @router.get("/team/credit-usage")
    async def credit_usage() -> Response:
        """Nothing is charged. Applications call this to test a key."""
        if version == "v1":
            return success(data={"remaining_credits": _CREDITS, "plan_credits": _CREDITS})
        period = dict.fromkeys(("billingPeriodStart", "billingPeriodEnd"))
        return success(data={"remainingCredits": _CREDITS, "planCredits": _CREDITS} | period)

    async def lacking(request: Request) -> Response:
        told = "this server does not support {}; it has scrape, crawl, batch/scrape, map and parse"
        raise OptionError(told.format(request.url.path))

    for name in _LACKING:
        router.add_api_route(f"/{name}", lacking, methods=["POST"], include_in_schema=False)
    _add_job_routes(router, "/crawl/{id}", "crawl", jobs)
    _add_job_routes(router, "/batch/scrape/{id}", "batch_scrape", jobs)
    return router


def _add_job_routes(router: APIRouter, path: str, kind: Kind, jobs: JobList) -> None:
    @router.get(path)
    def status(
        name: JobId,
        request: Request,
        skip: Annotated[int, Query(ge=0)] = 0,
        limit: Annotated[int | None, Query(ge=1)] = None,
    ) -> Response:
        """The job's state and its documents so far. `next` is there while more are ready."""
        fields, documents, next_skip = jobs.page(jobs.find(kind, name), skip, limit)
        if next_skip is not None:
            fields["next"] = str(request.url.include_query_params(skip=next_skip))
        head = encoded({"success": True, **fields}).removesuffix(b"}")
        body = b'%s,"data":[%s]}' % (head, b",".join(documents))
        return Response(body, media_type="application/json")

    @router.get(f"{path}/errors")
    def errors(name: JobId) -> Response:
        """The URLs that gave no document, each with its reason."""
        return success(**jobs.errors(jobs.find(kind, name)))

    @router.delete(path)
    async def cancel(name: JobId) -> Response:
        """Stop the job. Its documents so far stay."""
        await jobs.cancel(await asyncio.to_thread(jobs.find, kind, name))
        return success(status="cancelled")


def _started(request: Request, name: str, **more: Any) -> Response:
    url = request.url.replace(path=f"{request.url.path}/{name}", query="")
    return success(id=name, url=str(url), **more)


async def _while_connected(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """A caller that hangs up frees its place, and its request to the site is dropped."""
    working, leaving = asyncio.create_task(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ApiError(499, "the caller hung up")
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()
