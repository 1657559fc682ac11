"""Run the spider to its end. The command, `scrapy crawl` and the library all come through here."""

import asyncio
import gc
import logging
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess, Crawler, CrawlerProcessBase
from scrapy.settings import Settings
from twisted.internet.defer import Deferred

from hivecrawl.core.summary import Summary
from hivecrawl.messages import spider_of

_LOOKUP_THREADS = 64


def own_process(settings: Mapping[str, Any]) -> CrawlerProcessBase:
    """A Scrapy process that no project folder or environment has a say in."""
    ours = {"SPIDER_MODULES": ["hivecrawl.spiders"], "ADDONS": {"hivecrawl.addon.Addon": 0}}
    return AsyncCrawlerProcess(Settings({**ours, **settings}))


def run(process: CrawlerProcessBase, crawler: Crawler, arguments: Mapping[str, Any]) -> Summary:
    """Raises what kept the crawl from starting, such as an OptionError."""
    gc.freeze()  # what was imported lives for ever, so the collector need not walk it
    # Lines that no handler will show need not be made.
    for logger in map(logging.getLogger, ("scrapy", "hivecrawl", "")):
        if logger.name != "hivecrawl" or not logger.level:
            logger.setLevel(process.settings["LOG_LEVEL"])
    # Names are looked up on these threads, and a few slow ones must not hold up the rest.
    asyncio.get_event_loop().set_default_executor(ThreadPoolExecutor(_LOOKUP_THREADS))
    errors: list[BaseException | None] = []
    crawl = process.crawl(crawler, **arguments)
    if isinstance(crawl, Deferred):
        crawl.addErrback(lambda failure: errors.append(failure.value))
    elif isinstance(crawl, asyncio.Task):
        crawl.add_done_callback(
            lambda task: errors.append(None if task.cancelled() else task.exception())
        )
    process.start()
    gc.freeze()  # the process is about to end, and need not collect first
    for error in filter(None, errors):
        raise error
    summary = spider_of(crawler).summary
    if not summary.is_complete:  # a second Ctrl-C ends Scrapy before it can tell
        summary.stopped_by = summary.stopped_by or "shutdown"
    return summary
