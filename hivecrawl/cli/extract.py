"""`hivecrawl extract`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import hivecrawl
from hivecrawl.cli.flags import takes_options
from hivecrawl.cli.running import Verbosity, run_crawl
from hivecrawl.core.advice import Flags
from hivecrawl.core.errors import CrawlError
from hivecrawl.core.media_types import type_of_file
from hivecrawl.core.options.model import ABOUT, make_options
from hivecrawl.core.urls.seeds import locate

EXAMPLES = """\
Examples:

hivecrawl extract https://example.org/article

hivecrawl extract saved.html --url https://example.org/article --json
"""

_CHOICE = {"extractor", "content_selector", "drop_selector"}
_GROUPS = ("Requests", "Content")
_OPTIONS = [n for n, a in ABOUT.items() if a.group in _GROUPS or n in ("max_mb", "timeout")]


@takes_options([name for name in _OPTIONS if name not in ("learn", "attachments")])
def extract(
    given: dict[str, Any],
    source: Annotated[str, typer.Argument(metavar="FILE|URL", help="- is standard input.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole record.")] = False,
    base: Annotated[
        str | None, typer.Option("--url", help="Where a file came from, for its links.")
    ] = None,
) -> None:
    """Print one page's Markdown."""
    if source == "-":
        record = _from_bytes(given, sys.stdin.buffer.read(), base or "about:blank", None)
    elif base:
        path = Path(source).expanduser()
        record = _from_bytes(given, path.read_bytes(), base, type_of_file(path))
    else:
        record = _from_crawl(given, locate(source, Path.cwd()))
    text = json.dumps(record, ensure_ascii=False) if as_json else record["markdown"].rstrip("\n")
    sys.stdout.buffer.write(f"{text}\n".encode())
    sys.stdout.flush()


def _from_bytes(
    given: dict[str, Any], body: bytes, url: str, content_type: str | None
) -> dict[str, Any]:
    choice = make_options(given).model_dump(include=_CHOICE)
    try:
        document = hivecrawl.extract(body, url, content_type, **choice)
    except ValueError as error:
        raise hivecrawl.OptionError(str(error)) from None
    if not document.markdown:
        raise CrawlError(f"no content: {document.reason}")
    return document.record()


def _from_crawl(given: dict[str, Any], url: str) -> dict[str, Any]:
    records: list[dict[str, Any]] = []

    def keep(item: dict[str, Any]) -> None:
        records.append(item)

    one_page = {"url": [url], "max_depth": 0, "max_pages": 1, "max_pagination": 0}
    summary = run_crawl(given | one_page, {"HIVECRAWL_DEFAULT_FEED": False}, Verbosity.ERROR, keep)
    if not records:
        summary.dialect = Flags(only=tuple(_OPTIONS))
        raise CrawlError(summary.failure or "interrupted")
    if records[0]["referrer"]:
        raise CrawlError(
            "it gives no document itself, and only leads to others; try hivecrawl crawl"
        )
    return records[0]
