"""The Scrapy add-on: it installs hivecrawl's parts, and yields to the user's own settings."""

import sys
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from hivecrawl.core import limits
from hivecrawl.core.errors import OptionError
from hivecrawl.core.options.model import Options
from hivecrawl.crawling.loop import has_only_select
from hivecrawl.extensions.feeds import name_default_feed
from hivecrawl.messages import NETWORK_ERRORS, spider_of
from hivecrawl.workers.system import allow_many_sockets

_MOST_REQUESTS = 1024

DEFAULTS: dict[str, Any] = {
    "HIVECRAWL_DEFAULT_FEED": True,
    "HIVECRAWL_LEASE_SECONDS": 30,
    "HIVECRAWL_SUMMARY": True,
    # Breadth-first. The frontier's window is what bounds the requests.
    "DEPTH_PRIORITY": 1,
    "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
    "SCHEDULER_DISK_QUEUE": "scrapy.squeues.PickleFifoDiskQueue",
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
    "CONCURRENT_REQUESTS": _MOST_REQUESTS,
    "CONCURRENT_ITEMS": 1,
    "SCRAPER_SLOT_MAX_ACTIVE_SIZE": 2**40,  # our own budget bounds the responses
    "RETRY_PRIORITY_ADJUST": 0,
    "RETRY_EXCEPTIONS": list(NETWORK_ERRORS),
    "RETRY_GIVE_UP_LOG_LEVEL": "DEBUG",
    "DEFAULT_REQUEST_HEADERS": {
        "Accept": "text/html,application/xhtml+xml,text/*;q=0.9,*/*;q=0.5",
    },
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DOWNLOAD_WARNSIZE": 0,
    "STATS_CLASS": "hivecrawl.extensions.reporting.Stats",
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "FEED_EXPORT_ENCODING": "utf-8",
    "FEED_STORE_EMPTY": False,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}

# Scrapy's own parts whose work the frontier or one of ours does. A user can name them again.
REPLACED = {
    "DOWNLOADER_MIDDLEWARES_BASE": (
        "Offsite RobotsTxt MetaRefresh HttpCompression Cookies HttpProxy"
    ),
    "SPIDER_MIDDLEWARES_BASE": "StartSpider HttpError Referer UrlLength Depth MetaCopyDetection",
}

# Extensions that Scrapy would import only to find that their setting is off.
_IDLE_EXTENSIONS = {
    "scrapy.extensions.telnet.TelnetConsole": "TELNETCONSOLE_ENABLED",
    "scrapy.extensions.remote_control.RemoteControl": "REMOTE_CONTROL_ENABLED",
}

_EXPORTER = "hivecrawl.extensions.feeds.RecordExporter"
_LOGIN = "hivecrawl.middlewares.login"
_POLITENESS = "hivecrawl.middlewares.politeness.PolitenessMiddleware"
_STORAGE = "hivecrawl.extensions.feeds.Storage"

PARTS: dict[str, dict[str, Any]] = {
    "DOWNLOADER_MIDDLEWARES": {
        "hivecrawl.middlewares.actions.ActingRequestsMiddleware": 10,
        "hivecrawl.middlewares.cache.CacheMiddleware": 20,
        "hivecrawl.middlewares.robots.RobotsMiddleware": 100,
        "hivecrawl.middlewares.textual.TextualMiddleware": 200,
        "hivecrawl.middlewares.compression.CompressionMiddleware": 590,
        "hivecrawl.middlewares.cookies.CookiesMiddleware": 700,
        "hivecrawl.middlewares.proxies.ProxyMiddleware": 750,
        _POLITENESS: 990,
    },
    "SPIDER_MIDDLEWARES": {  # a visit meets the highest number first, and so the user's before ours
        "hivecrawl.middlewares.sites.ListingsMiddleware": 20,
        "hivecrawl.middlewares.robots.RobotsTagsMiddleware": 19,
        "hivecrawl.middlewares.visits.PipelinesMiddleware": 18,
        "hivecrawl.middlewares.links.FragmentsMiddleware": 17,
        # These six apply the link rules, in the order of link_rules.Stage.
        "hivecrawl.middlewares.links.HopsMiddleware": 16,
        "hivecrawl.middlewares.actions.ActingLinksMiddleware": 15,
        "hivecrawl.middlewares.links.ContentLinksMiddleware": 14,
        "hivecrawl.middlewares.links.ScopeMiddleware": 13,
        "hivecrawl.middlewares.sites.ViewsMiddleware": 12,
        "hivecrawl.middlewares.manuals.ManualMiddleware": 11,
        "hivecrawl.middlewares.visits.FrontierMiddleware": 10,
    },
    "DOWNLOAD_HANDLERS": {
        **dict.fromkeys(("http", "https"), "hivecrawl.handlers.web.WebHandler"),
        "file": "hivecrawl.handlers.files.FileHandler",
        **dict.fromkeys(("data", "ftp", "s3")),
    },
    "ITEM_PIPELINES": {"hivecrawl.pipelines.ClosingPipeline": 0},
    "EXTENSIONS": {
        "hivecrawl.extensions.reporting.Reporter": 0,
    },
    "FEED_EXPORTERS": dict.fromkeys(("jsonlines", "jsonl", "jl"), _EXPORTER),
    "FEED_STORAGES": {"": _STORAGE, "file": _STORAGE, "stdout": _STORAGE},
}


# The crawl has no meaning without these, and would lift its limits or lose its pages silently.
_NEEDED = ("PipelinesMiddleware", "HopsMiddleware", "FrontierMiddleware", "ClosingPipeline")


def _add_login(settings: BaseSettings, options: Options) -> None:
    """Without `login`, these are not even imported."""
    if options.login and not options.offline:
        settings["DOWNLOADER_MIDDLEWARES"].setdefault(f"{_LOGIN}.LoginMiddleware", 50)
        if options.render != "never":
            settings["SPIDER_MIDDLEWARES"].setdefault(f"{_LOGIN}.RenderedLoginMiddleware", 990)


def _apply_options(settings: BaseSettings, options: Options) -> None:
    if settings["JOBDIR"]:
        raise OptionError("JOBDIR cannot resume this spider; use project")
    # Scrapy's own limit would also count the answers that only wait for memory.
    is_limited = settings.getdict("DOWNLOADER_MIDDLEWARES").get(_POLITENESS, 0) is not None
    in_force = {
        "USER_AGENT": options.user_agent,
        "DOWNLOAD_DELAY": 0,  # PolitenessMiddleware keeps the delay
        "DOWNLOAD_TIMEOUT": options.timeout,
        "CONCURRENT_REQUESTS_PER_DOMAIN": _MOST_REQUESTS if is_limited else options.connections,
    }
    settings.setdict(in_force, "cmdline")
    priority = "cmdline" if "max_mb" in options.model_fields_set else "addon"
    settings.set("DOWNLOAD_MAXSIZE", options.max_mb * limits.MIB, priority)


class Addon:
    """Sets up a crawler for our spider, and leaves the project's other spiders alone."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._options = crawler, spider_of(crawler).context.options

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        settings.set("LOG_LEVEL", "WARNING", "addon")
        if has_only_select() and "twisted.internet.reactor" not in sys.modules:
            settings.set("ASYNCIO_EVENT_LOOP", "hivecrawl.crawling.loop.ManySocketsLoop", "addon")

    def update_settings(self, settings: BaseSettings) -> None:
        allow_many_sockets()
        settings.setdict(DEFAULTS, "addon")
        _apply_options(settings, self._options)
        for name, kinds in REPLACED.items():
            classes = tuple(f".{kind}Middleware" for kind in kinds.split())
            for path in [path for path in settings[name] if str(path).endswith(classes)]:
                del settings[name][path]  # set to None, it would still be imported
        for path, switch in _IDLE_EXTENSIONS.items():
            if not settings.getbool(switch) and path in settings["EXTENSIONS_BASE"]:
                del settings["EXTENSIONS_BASE"][path]
        for name, parts in PARTS.items():
            priority = settings.getpriority(name) or 0
            merged = parts | settings.getdict(name)
            if off := [p for p in parts if p.endswith(_NEEDED) and merged[p] is None]:
                raise OptionError(f"{off[0]} cannot be switched off")
            settings.set(name, BaseSettings(merged), priority)
        _add_login(settings, self._options)
        name_default_feed(settings, self._crawler)
