"""What Scrapyd's arguments and Scrapy's settings say of a crawl."""

import os
import re
import sys
from collections.abc import Callable
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from hivecrawl.core import limits
from hivecrawl.core.errors import OptionError
from hivecrawl.core.options.model import PASSWORD_VARIABLE, Options
from hivecrawl.crawling.memory import Memory
from hivecrawl.store.frontier.claims import Bounds
from hivecrawl.store.opening import DATABASE_VARIABLE

_MOST_HOSTS = 256
_WINDOW = 512
_QUEUE_WINDOW, _WIDE_QUEUE_WINDOW = 40, 160

# Scrapy would close the crawl while its first pages still wait for their template.
_EARLY_ENDS = {
    "CLOSESPIDER_PAGECOUNT": 50,
    "CLOSESPIDER_TIMEOUT": 30,
    "CLOSESPIDER_TIMEOUT_NO_ITEM": 30,
}
_SETTINGS_AS_OPTIONS: dict[str, tuple[str, Callable[[BaseSettings, str], Any]]] = {
    "USER_AGENT": ("user_agent", BaseSettings.get),
    "ROBOTSTXT_OBEY": ("robots", BaseSettings.getbool),
    "DOWNLOAD_DELAY": ("delay_ms", lambda settings, name: round(1000 * settings.getfloat(name))),
    "DOWNLOAD_TIMEOUT": ("timeout", BaseSettings.getfloat),
    "CONCURRENT_REQUESTS_PER_DOMAIN": ("connections", BaseSettings.getint),
    "DEPTH_LIMIT": ("max_depth", lambda settings, name: settings.getint(name) or None),
}


def split_arguments(
    arguments: dict[str, Any], settings: BaseSettings
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns our options, and Scrapyd's own arguments.

    Scrapyd keeps the name `project` for itself, so ours may be given as `crawl`. A crawl in a
    database that has no name takes that of the Scrapyd project.
    """
    if any(re.match(r"(-a)?\s*login[-_]password\s*=", word) for word in sys.argv):
        raise OptionError(
            "login_password cannot be an argument, which ps and Scrapyd's logs show; change that"
            f" password, and set {PASSWORD_VARIABLE}"
        )
    theirs = {name: value for name, value in arguments.items() if name in ("_job", "_version")}
    ours = {name: value for name, value in arguments.items() if name not in theirs}
    if "crawl" in ours:
        ours["project"] = ours.pop("crawl")
    is_node = settings.getbool("HIVECRAWL_NEEDS_DATABASE")
    if is_node and not (ours.get("database") or os.environ.get(DATABASE_VARIABLE)):
        raise OptionError(f"a node of a cluster needs {DATABASE_VARIABLE}, or database")
    if is_node or (theirs and ours.get("database")):
        ours.setdefault("project", os.environ.get("SCRAPY_PROJECT", settings["BOT_NAME"]))
    return ours, theirs


def option_defaults(settings: BaseSettings) -> dict[str, Any]:
    """A Scrapy setting that the user made becomes the default of the matching option."""
    made = {}
    for name, (option, read) in _SETTINGS_AS_OPTIONS.items():
        if (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["addon"]:
            try:
                made[option] = read(settings, name)
            except ValueError:
                raise OptionError(f"the setting {name} cannot be {settings[name]!r}") from None
    if any(0 < settings.getfloat(name) < least for name, least in _EARLY_ENDS.items()):
        made["learn"] = False
    return settings.getdict("HIVECRAWL_DEFAULTS") | made


def bounds_from(settings: BaseSettings, options: Options) -> Bounds:
    lease_seconds = settings.getfloat("HIVECRAWL_LEASE_SECONDS")
    if options.traversal != "PARALLEL_BREADTH_FIRST":
        return Bounds(1, 1, 1, lease_seconds)
    requests = settings.getint("CONCURRENT_REQUESTS") or _WINDOW
    # Batches grow with it, but so do the requests that a pattern in doubt leaves unused.
    is_wide = not options.delay_ms and options.views != "skip"
    queue_window = max(_WIDE_QUEUE_WINDOW if is_wide else _QUEUE_WINDOW, 2 * options.connections)
    window = min(_WINDOW, 4 * requests)
    return Bounds(min(_MOST_HOSTS, requests), window, queue_window, lease_seconds)


def memory(settings: BaseSettings) -> Memory:
    given = str(settings.get("HIVECRAWL_MEMORY_MB", limits.BUDGET_MIB))
    if not (given.isdecimal() and int(given)):
        raise OptionError(f"HIVECRAWL_MEMORY_MB must be a whole number from 1, not {given!r}")
    return Memory(int(given) * limits.MIB)


def retry_seconds(settings: BaseSettings) -> list[float]:
    pauses = settings.getlist("HIVECRAWL_HOLD_SECONDS", list(limits.RETRY_SECONDS))
    return list(map(float, pauses)) if settings.getbool("RETRY_ENABLED") else []


def default_headers(settings: BaseSettings) -> dict[str, str]:
    return {"User-Agent": settings["USER_AGENT"], **settings.getdict("DEFAULT_REQUEST_HEADERS")}
