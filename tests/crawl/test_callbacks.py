"""The spider's callback, on responses that scrapy-mock replays from cassettes."""

import asyncio

import pytest
from scrapy.crawler import Crawler

from hivecrawl.core.visits import Visit
from hivecrawl.pipelines import apply_profile
from hivecrawl.spiders.web import WebSpider

ORIGIN = "http://127.0.0.1:8731"


def visit_of(response):
    response.meta["visit"] = Visit(response.url)

    async def parse():
        spider = WebSpider.from_crawler(Crawler(WebSpider), url=response.url)
        try:
            return [visit async for visit in spider.parse(response)]
        finally:
            await spider.pool.close()

    (visit,) = asyncio.run(parse())
    return visit


@pytest.mark.parametrize("url", [f"{ORIGIN}/article"])
def test_links_are_flagged_by_where_they_stand(response):
    flags = {
        outlink.url.removeprefix(ORIGIN): outlink.in_content
        for outlink in visit_of(response).outlinks
    }
    assert flags == {"/menu-a": False, "/menu-b": False, "/cited": True}


@pytest.mark.parametrize("url", [f"{ORIGIN}/notes.txt"])
def test_text_with_no_content_type_gets_the_text_profile(response):
    visit = visit_of(response)
    apply_profile(visit)
    assert visit.document.profile == "text"
    assert r"\*stars\*" in visit.document.markdown
