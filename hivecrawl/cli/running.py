"""Run a crawl in this process, with a progress display and the summary."""

import logging
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hivecrawl.core.advice import COMMAND
from hivecrawl.core.errors import CrawlError
from hivecrawl.core.progress import Pace
from hivecrawl.core.summary import Summary

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class Verbosity(StrEnum):
    NONE = "NONE"
    ERROR = "ERROR"
    WARN = "WARN"
    INFO = "INFO"
    DEBUG = "DEBUG"
    TRACE = "TRACE"


VerbosityFlag = Annotated[
    Verbosity,
    typer.Option(
        "--verbosity",
        "-v",
        case_sensitive=False,
        metavar="LEVEL",
        help="NONE or ERROR hide the summary; INFO tells of each URL; DEBUG and TRACE add Scrapy.",
    ),
]
UrlArguments = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="URL", help="URLs, templates such as /p/{1-9}, or local files and folders."
    ),
]

_SCRAPY_LEVELS = dict(
    zip(Verbosity, ("CRITICAL", "ERROR", "WARNING", "WARNING", "INFO", "DEBUG"), strict=True)
)
_SILENT = (Verbosity.NONE, Verbosity.ERROR)


def run_crawl(
    given: Mapping[str, Any],
    settings: Mapping[str, Any],
    verbosity: Verbosity,
    on_record: Callable[..., None] | None = None,
) -> Summary:
    from scrapy import signals

    from hivecrawl.commands.runner import own_process, run

    quiet = {"LOG_LEVEL": _SCRAPY_LEVELS[verbosity], "HIVECRAWL_SUMMARY": False}
    process = own_process({**quiet, **settings})
    if verbosity == Verbosity.INFO:  # our own lines, without Scrapy's
        logger = logging.getLogger("hivecrawl")
        logger.setLevel(logging.INFO)
        logger.addHandler(logging.StreamHandler())
        logger.propagate = False
    crawler = process.create_crawler("web")
    if on_record:
        crawler.signals.connect(on_record, signals.item_scraped)
    shares_terminal = "stdout:" in settings.get("FEEDS", {}) and sys.stdout.isatty()
    is_live = verbosity == Verbosity.WARN and sys.stderr.isatty() and not shares_terminal
    with _progress(crawler, is_live):
        return replace(run(process, crawler, given), dialect=COMMAND)


def conclude(summary: Summary, verbosity: Verbosity) -> None:
    if verbosity not in _SILENT and summary.lines():
        print(*summary.lines(), sep="\n", file=sys.stderr)
    if summary.failure:
        raise CrawlError(summary.failure)
    raise typer.Exit(summary.exit_status)


@contextmanager
def _progress(crawler: "Crawler", is_live: bool) -> Iterator[None]:
    if not is_live:
        yield
        return
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    spinner, pace = Spinner("dots"), None

    def render() -> Spinner:
        nonlocal pace
        spider: Any = crawler.spider
        line = "Starting"
        if hasattr(spider, "feeder"):
            summary, counts = spider.summary, spider.feeder.counts()
            pace = pace or Pace(summary.options.max_pages, summary.options.max_depth != 0)
            words = pace.words(time.monotonic(), counts) if counts else ""
            line = summary.progress(len(spider.feeder.buffer), words)
        spinner.update(text=Text(line, no_wrap=True, overflow="ellipsis"))
        return spinner

    console = Console(stderr=True)
    with Live(console=console, get_renderable=render, transient=True, redirect_stdout=False):
        yield
