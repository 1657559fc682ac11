"""The stats and the closing summary, and a log that is quiet about what the summary tells."""

import logging
import sys
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.statscollectors import MemoryStatsCollector

from hivecrawl.messages import spider_of

logger = logging.getLogger("hivecrawl")
_SIGNAL_LOGGER = logging.getLogger("scrapy.utils.signal")

# It warns of the Referer middleware, which is off.
_NOISY_LOGGERS = ("scrapy.downloadermiddlewares.redirect",)
# These write out URLs and headers as they are sent, secrets and all.
_TELLTALE_LOGGERS = ("httpcore2", "hpack")


class Stats(MemoryStatsCollector):
    """Scrapy's own, less its check for a deprecated argument, which slows every count."""

    __getattribute__ = object.__getattribute__


class _FailOnError(logging.Handler):
    """Scrapy only logs an exception in a signal handler, such as a feed that drops a record."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(logging.ERROR)
        self._spider = spider_of(crawler)

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and getattr(record, "spider", None) is self._spider:
            self._spider.control.fail(f"internal error: {record.exc_info[1]!r}")


class Reporter:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._summary = crawler, spider_of(crawler).summary
        crawler.signals.connect(self.check_feeds, signals.feed_exporter_closed)
        crawler.signals.connect(self.report, signals.engine_stopped)
        crawler.signals.connect(self.count_dropped, signals.item_dropped)
        crawler.signals.connect(self.set_stats, signals.spider_closed)
        self._watch = _FailOnError(crawler)
        _SIGNAL_LOGGER.setLevel(logging.ERROR)
        _SIGNAL_LOGGER.addHandler(self._watch)
        for name in (*_NOISY_LOGGERS, *_TELLTALE_LOGGERS):
            logging.getLogger(name).setLevel(logging.ERROR)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def count_dropped(self, response: object) -> None:
        if response is None:  # a record, and not an item that another component made of a page
            self._summary.dropped += 1
            self._summary.written -= 1

    def set_stats(self) -> None:
        if tally := self._summary.tally:
            counts = {"documents": tally.documents, "waiting": tally.waiting + tally.too_deep}
            groups = {"failed": tally.failures, "skipped": tally.skips, "source": tally.sources}
            counts |= {
                f"{g}/{name}": n for g, by_name in groups.items() for name, n in by_name.items()
            }
            for name, number in counts.items():
                self._crawler.stats.set_value(f"hivecrawl/{name}", number)

    def check_feeds(self) -> None:
        if any(name.startswith("feedexport/failed") for name in self._crawler.stats.get_stats()):
            spider_of(self._crawler).control.fail("an output could not be stored")

    def report(self) -> None:
        _SIGNAL_LOGGER.removeHandler(self._watch)
        settings, text = self._crawler.settings, "\n".join(self._summary.lines())
        if text and settings["LOG_FILE"]:  # on Scrapyd, the job's log is all that its user sees
            logger.warning("%s", text)
        if text and settings.getbool("HIVECRAWL_SUMMARY"):
            print(text, file=sys.stderr)
