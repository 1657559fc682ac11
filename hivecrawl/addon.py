"""The Scrapy add-on: it installs hivecrawl's parts, and yields to the user's own settings."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadConnectionRefusedError,
    DownloadFailedError,
    DownloadTimeoutError,
    ResponseDataLossError,
)
from scrapy.settings import BaseSettings

from hivecrawl.extensions.feeds import name_default_feed
from hivecrawl.messages import session_of
from hivecrawl.spiders.tuning import apply_options

DEFAULTS: dict[str, Any] = {
    "HIVECRAWL_DEFAULT_FEED": True,
    "HIVECRAWL_LEASE_SECONDS": 30,
    "HIVECRAWL_SUMMARY": True,
    # Breadth-first. The frontier's window is what bounds the requests.
    "DEPTH_PRIORITY": 1,
    "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
    "SCHEDULER_DISK_QUEUE": "scrapy.squeues.PickleFifoDiskQueue",
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
    "CONCURRENT_REQUESTS": 1024,
    "CONCURRENT_ITEMS": 1,
    "SCRAPER_SLOT_MAX_ACTIVE_SIZE": 2**40,  # the gates hold requests back for the workers
    "RETRY_PRIORITY_ADJUST": 0,
    "RETRY_EXCEPTIONS": [
        CannotResolveHostError,
        DownloadConnectionRefusedError,
        DownloadFailedError,
        DownloadTimeoutError,
        ResponseDataLossError,
        OSError,
    ],
    "DOWNLOADER_STATS": False,
    "RETRY_GIVE_UP_LOG_LEVEL": "DEBUG",
    "DEFAULT_REQUEST_HEADERS": {
        "Accept": "text/html,application/xhtml+xml,text/*;q=0.9,*/*;q=0.5",
    },
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DOWNLOAD_WARNSIZE": 0,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "FEED_EXPORT_ENCODING": "utf-8",
    "FEED_STORE_EMPTY": False,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}

# Scrapy's own parts whose work the frontier or one of ours does. A user can name them again.
REPLACED = {
    "DOWNLOADER_MIDDLEWARES_BASE": (
        "offsite",
        "robotstxt",
        "redirect",
        "httpcompression",
        "cookies",
    ),
    "SPIDER_MIDDLEWARES_BASE": ("start", "httperror", "referer", "urllength", "depth", "metacopy"),
}

_STORAGE = "hivecrawl.extensions.feeds.Storage"

PARTS: dict[str, dict[str, Any]] = {
    "DOWNLOADER_MIDDLEWARES": {
        "hivecrawl.middlewares.failures.FailuresMiddleware": 40,
        "hivecrawl.middlewares.actions.ActingRequestsMiddleware": 60,
        "hivecrawl.middlewares.cache.CacheMiddleware": 80,
        "hivecrawl.middlewares.robots.RobotsMiddleware": 100,
        "hivecrawl.middlewares.textual.TextualMiddleware": 200,
        "hivecrawl.middlewares.compression.CompressionMiddleware": 590,
        "hivecrawl.middlewares.cookies.CookiesMiddleware": 700,
        "hivecrawl.middlewares.politeness.PolitenessMiddleware": 990,
    },
    "SPIDER_MIDDLEWARES": {  # a visit meets the highest number first
        "hivecrawl.middlewares.links.FragmentsMiddleware": 640,
        # Before the others, whose advice would be to lift a rule that is not the obstacle.
        "hivecrawl.middlewares.actions.ActingLinksMiddleware": 635,
        "hivecrawl.middlewares.robots.RobotsTagsMiddleware": 630,
        "hivecrawl.middlewares.links.ContentLinksMiddleware": 620,
        "hivecrawl.middlewares.links.ScopeMiddleware": 610,
    },
    "ITEM_PIPELINES": {"hivecrawl.pipelines.ProfilePipeline": 0},
    "EXTENSIONS": {
        "hivecrawl.extensions.reporting.Reporter": 0,
    },
    "FEED_STORAGES": {"": _STORAGE, "file": _STORAGE, "stdout": _STORAGE},
}


def _handlers(protocol: tuple[str, ...]) -> dict[str, str | None]:
    http11, http2 = (
        "hivecrawl.handlers.http11.Http11Handler",
        "hivecrawl.handlers.http2.Http2Handler",
    )
    return {
        "http": http11 if "HTTP11" in protocol else http2,
        "https": http11 if protocol == ("HTTP11",) else http2,
        "file": "hivecrawl.handlers.files.FileHandler",
        **dict.fromkeys(("data", "ftp", "s3")),
    }


class Addon:
    """It leaves other spiders of the same project alone."""

    def __init__(self, crawler: Crawler) -> None:
        self._session = session_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        settings.set("LOG_LEVEL", "WARNING", "addon")

    def update_settings(self, settings: BaseSettings) -> None:
        options = self._session.options
        settings.setdict(DEFAULTS, "addon")
        apply_options(settings, options)
        for name, modules in REPLACED.items():
            for path in [path for path in settings[name] if str(path).split(".")[-2] in modules]:
                del settings[name][path]  # set to None, it would still be imported
        for name, parts in (PARTS | {"DOWNLOAD_HANDLERS": _handlers(options.protocol)}).items():
            priority = settings.getpriority(name) or 0
            settings.set(name, BaseSettings(parts | settings.getdict(name)), priority)
        name_default_feed(settings, self._session)
