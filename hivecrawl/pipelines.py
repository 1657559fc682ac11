"""Two chains of pipelines: one before the store, and Scrapy's own after it.

HIVECRAWL_PIPELINES makes a record of each page, beginning with the profile chain. The frontier then
decides which records are new and within the cap, and those come back for ITEM_PIPELINES and feeds.
"""

import logging
from copy import deepcopy
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager
from scrapy.settings import BaseSettings
from scrapy.utils.conf import build_component_list

from hivecrawl.core.errors import TRACEBACKS
from hivecrawl.core.fingerprint import content_hash
from hivecrawl.core.pages import Document, Record
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.site_template import without_boilerplate
from hivecrawl.core.visits import Outlink, Visit
from hivecrawl.messages import spider_of
from hivecrawl.profiles.chain import ProviderError, apply_chain, document_of


class ProfilePipeline:
    def process_item(self, visit: Visit) -> Record:
        apply_profile(visit)
        if visit.document is None:
            raise DropItem(str(visit.reason))
        # Copied, so that a later pipeline's edit can be told.
        return visit.document.record() | {
            "links": [*visit.document.links],
            "metadata": deepcopy(visit.document.metadata),
        }


class BeforeTheStore(ItemPipelineManager):
    component_name = "hivecrawl pipeline"

    @classmethod
    def _get_mwlist_from_settings(cls, settings: BaseSettings) -> list[Any]:
        return [ProfilePipeline, *build_component_list(settings.getdict("HIVECRAWL_PIPELINES"))]

    async def process(self, visit: Visit) -> None:
        if not visit.page or visit.page.kind != "page" or visit.reason or visit.redirect:
            return
        # The user's pipelines see a page once, when it is final. Without any, nothing is copied.
        if visit.is_draft or len(self.middlewares) == 1:
            apply_profile(visit)
            return
        try:
            record = await self.process_item_async(visit)
        except DropItem as error:
            visit.is_withheld = visit.document is not None
            visit.reason = visit.reason or Reason(Cause.DROPPED, str(error) or "by a pipeline")
            visit.document = None
        else:
            _take_edits(visit, record)


class ClosingPipeline:
    """Scrapy closes pipelines before feeds, which must know by then how the crawl went."""

    def __init__(self, crawler: Crawler) -> None:
        spider_of(crawler)
        self._spider: Any = crawler.spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def open_spider(self) -> None:
        await self._spider.open()

    async def close_spider(self) -> None:
        await self._spider.finish()


def apply_profile(visit: Visit) -> None:
    response, page = visit.response, visit.page
    assert response and page
    page, boilerplate = without_boilerplate(page, visit.template)
    try:
        profile, parsed = apply_chain(page, response.body)
        document = document_of(profile, parsed, page.content_hash if parsed is visit.page else "")
    except Exception as error:  # whatever one page does, it costs only that page
        logging.getLogger(TRACEBACKS).debug("in the profile of %s", visit.url, exc_info=True)
        bug = Reason(Cause.INTERNAL, f"a bug in hivecrawl, not in the page: {error!r}")
        visit.reason = (
            Reason(Cause.PROFILE, str(error)) if isinstance(error, ProviderError) else bug
        )
        return
    if parsed is not page and parsed.links != page.links:
        known = set(page.links)
        visit.outlinks += [Outlink(*link) for link in parsed.links if link not in known]
    if not document.markdown:
        visit.reason = Reason(
            Cause.NEEDS_SCRIPTS if page.needs_scripts else Cause.EMPTY, document.reason
        )
        return
    if boilerplate:  # it counts, or pages that differ only there would become duplicates
        whole = "\0".join([*boilerplate, document.markdown])
        document = replace(document, content_hash=content_hash(page.url, document.title, whole))
    visit.document = replace(
        document,
        depth=visit.depth,
        referrer=visit.referrer,
        status=response.status,
        fetched_at=f"{datetime.fromtimestamp(response.fetched_at, UTC):%Y-%m-%dT%H:%M:%SZ}",
        metadata=document.metadata | ({"stale": True} if visit.is_stale else {}),
    )


def _take_edits(visit: Visit, record: Record) -> None:
    """An edit makes a new hash, so that a project replaces the version that it holds."""
    before = visit.document
    if before is None or record == before.record():
        return
    if not isinstance(record, dict) or record.keys() != before.record().keys():
        raise TypeError("a pipeline must return the record; its own fields go in `metadata`")
    edited = replace(Document(**record), url=before.url)
    new_hash = content_hash(edited.url, edited.title, edited.markdown)
    visit.document = replace(edited, content_hash=new_hash)
    kept = (before.title in edited.title, before.markdown in edited.markdown)
    visit.is_withheld = not (all(kept) and before.metadata.items() <= edited.metadata.items())
