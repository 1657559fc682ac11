"""What an operator lets callers ask for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hivecrawl.api.builder import Crawler
from hivecrawl.core.advice import Dialect
from hivecrawl.core.errors import HivecrawlError, OptionError
from hivecrawl.core.options.model import NO_CREDENTIALS, Options
from hivecrawl.core.urls import expansion
from hivecrawl.core.urls.files import looks_like_path
from hivecrawl.core.urls.parts import split
from hivecrawl.core.urls.seeds import expand_seeds, looks_like_url, make_seed, masked

LEAST_DELAY_MS = Options().delay_ms

_LOCAL_STARTS = ("file:", ".")
_RESPONSES_A_PAGE = 5


class RefusalError(HivecrawlError):
    """The operator has not allowed this. The message is for the caller."""

    def __init__(self, message: str, flag: str = "") -> None:
        super().__init__(message)
        self.flag = flag  # with which the operator would allow it


@dataclass(frozen=True)
class Policy:
    allow_private: bool = False
    allow_files: bool = False
    allow_no_robots: bool = False
    allow_short_delay: bool = False
    page_ceiling: int = 200
    only_sites: tuple[str, ...] = ()  # origins; with none, any site is allowed

    def seed(self, typed: str) -> str:
        """Add the scheme, so that `notes.md` is never looked for on the operator's disk."""
        if self.allow_files or "://" in typed or is_local(typed):
            return typed
        if not looks_like_url(typed):
            raise OptionError(f"{masked(typed)!r} is not a URL")
        return f"https://{typed}"

    def bounded(self, asked: Mapping[str, Any]) -> dict[str, Any]:
        """A caller's options, with those that only the operator decides.

        The operator's HIVECRAWL_HEADERS are not for hosts that a caller names.
        """
        options = {"headers": (), **asked, "private": "typed" if self.allow_private else "never"}
        if self.only_sites:  # as a pattern, it also holds for links and redirects
            elsewhere = f"^(?!(?:{'|'.join(map(re.escape, self.only_sites))})/|file:)"
            options["exclude"] = (*Crawler(exclude=asked.get("exclude")).options.exclude, elsewhere)
        return options

    def settings(self, delays: Path | str) -> dict[str, Any]:
        """Scrapy's settings. Crawls with the same folder of `delays` share the delay to a host."""
        handlers = {} if self.allow_files else {"file": None}
        return {"HIVECRAWL_DELAY_FOLDER": str(delays), "DOWNLOAD_HANDLERS": handlers}

    def crawler(self, asked: Mapping[str, Any], delays: Path | str, dialect: Dialect) -> Crawler:
        """The crawl that a caller asks for. Raises RefusalError unless the operator allows it."""
        crawler = Crawler(**NO_CREDENTIALS | self.bounded(asked))
        if refusal := self.refusal(crawler.options):
            raise RefusalError(dialect.naming(str(refusal)), refusal.flag)
        budget = _RESPONSES_A_PAGE * self.page_ceiling  # dead links give no pages to count
        return crawler.with_settings(HIVECRAWL_MOST_VISITS=budget, **self.settings(delays))

    def refusal(self, options: Options) -> RefusalError | None:
        """Private addresses are not judged here: only connecting shows what a name stands for."""
        if not self.allow_files and any(map(is_local, options.url)):
            return RefusalError("local files are not allowed here; give a URL", "--allow-files")
        if not self.allow_no_robots and not (options.robots and options.obeys_robots_tags):
            told = "robots.txt must be obeyed here; give robots=true"
            return RefusalError(told, "--allow-no-robots")
        if not self.allow_short_delay and options.delay_ms < LEAST_DELAY_MS:
            told = f"that delay is too short here; give delay_ms={LEAST_DELAY_MS} or more"
            return RefusalError(told, "--allow-short-delay")
        most, seeds = self.page_ceiling, sum(map(expansion.count, options.url))
        if options.max_pages is None or max(options.max_pages, seeds) > most:
            advice = "give fewer URLs" if seeds > most else f"give max_pages={most} or less"
            told = f"more than {most} pages are not allowed here; {advice}"
            return RefusalError(told, "a higher --page-ceiling")
        on_the_web = expand_seeds(u for u in options.url if self.only_sites and not is_local(u))
        return next(filter(None, (self.site_refusal(seed.url) for seed in on_the_web)), None)

    def site_refusal(self, url: str) -> RefusalError | None:
        if self.only_sites and origin_of(url) not in self.only_sites:
            told = f"only these sites are allowed here: {', '.join(self.only_sites)}"
            return RefusalError(told, "another --only-site")
        return None


def private_refusal(detail: str) -> RefusalError:
    return RefusalError(f"private addresses are not allowed here ({detail})", "--allow-private")


def origin_of(typed: str) -> str:
    return split(make_seed(typed).url).origin


def is_local(typed: str) -> bool:
    return typed.lower().startswith(_LOCAL_STARTS) or looks_like_path(typed)
