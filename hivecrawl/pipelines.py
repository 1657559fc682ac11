"""Apply the profile chain to a page, and hand the visit to the frontier.

The frontier decides which documents are new and within the cap. Those come back through the
spider as plain records, which pass here untouched on their way to later pipelines and the feeds.
"""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Self, cast

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from hivecrawl.core.reasons import Reason, Rule
from hivecrawl.core.visits import Visit
from hivecrawl.messages import session_of
from hivecrawl.profiles.chain import make_document
from hivecrawl.spiders.web import WebSpider


class HandedToFrontier(DropItem):
    pass


def apply_profile(visit: Visit) -> None:
    answer, reading = visit.answer, visit.reading
    if not (answer and reading) or reading.kind != "page" or visit.reason or visit.redirect:
        return
    reading.page.body = answer.body
    document = make_document(reading.page)
    if not document.markdown:
        rule = Rule.NEEDS_SCRIPTS if reading.page.needs_scripts else Rule.EMPTY
        visit.reason = Reason(rule, document.reason)
        return
    visit.document = replace(
        document,
        status=answer.status,
        fetched_at=f"{datetime.fromtimestamp(answer.fetched_at, UTC):%Y-%m-%dT%H:%M:%SZ}",
        metadata=document.metadata | ({"stale": True} if visit.is_stale else {}),
    )


class ProfilePipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._session, self._spider = session_of(crawler), cast(WebSpider, crawler.spider)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, Visit):
            return item
        apply_profile(item)
        self._session.report(item)
        raise HandedToFrontier("handed to the frontier", log_level="DEBUG")

    async def close_spider(self) -> None:
        await self._spider.finish()
