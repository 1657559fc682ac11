"""`hivecrawl extract`."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

import hivecrawl
from hivecrawl.cli.flags import takes_options
from hivecrawl.cli.running import Verbosity, run_crawl
from hivecrawl.core.advice import Flags
from hivecrawl.core.errors import CrawlError, UnreadableError
from hivecrawl.core.media_types import type_of_file
from hivecrawl.core.ocr import pages_note
from hivecrawl.core.omissions import OmissionReport, in_words
from hivecrawl.core.options.model import ABOUT, make_options
from hivecrawl.core.pages import Document
from hivecrawl.core.summary import counted
from hivecrawl.core.text import safe_line
from hivecrawl.core.urls.seeds import locate
from hivecrawl.core.visits import Visit

EXAMPLES = """\
Examples:

hivecrawl extract https://example.org/article

hivecrawl extract saved.html --url https://example.org/article --json

hivecrawl extract https://example.org/article --explain
"""

_EXTRACT_OPTIONS = {"extractor", "content_selector", "drop_selector", "ocr", "ocr_data"}
_GROUPS = ("Requests", "Content")
_OTHERS = ("max_mb", "timeout", "login", "login_user", "cookies")
_OPTIONS = [n for n, a in ABOUT.items() if a.group in _GROUPS or n in _OTHERS]
_FOR_THIS_PAGE = (
    "These selectors fit this page. In a crawl they apply to every page that they match,"
    " so try them on others first."
)


class _Served(NamedTuple):
    body: bytes
    url: str
    content_type: str | None


@takes_options([name for name in _OPTIONS if name not in ("learn", "attachments")])
def extract(
    given: dict[str, Any],
    source: Annotated[str, typer.Argument(metavar="FILE|URL", help="- is standard input.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole record.")] = False,
    base: Annotated[
        str | None, typer.Option("--url", help="Where a file came from, for its links.")
    ] = None,
    explains: Annotated[
        bool, typer.Option("--explain", help="Print what was left out, and why, instead.")
    ] = False,
) -> None:
    served = None
    if source == "-":
        served = _Served(sys.stdin.buffer.read(), base or "about:blank", None)
    elif base:
        path = Path(source).expanduser()
        served = _Served(path.read_bytes(), base, type_of_file(path))
    if explains:
        report = _report(given, served or _fetched(given, locate(source, Path.cwd())))
        record = report._asdict() | {"omissions": [each._asdict() for each in report.omissions]}
        plain = "\n".join(omission_lines(report))
    else:
        record = (
            _from_bytes(given, served) if served else _from_crawl(given, locate(source, Path.cwd()))
        )
        plain = record["markdown"].rstrip("\n")
        if record["metadata"].get("missing_pages"):
            hint = "; --ocr eng reads scanned pages" * (make_options(given).ocr == "off")
            print(f"Warning, {pages_note(record['metadata'])}{hint}.", file=sys.stderr)
        if why := record["metadata"].get("incomplete"):
            print(safe_line(f"Warning, the page is incomplete: {why}."), file=sys.stderr)
    text = json.dumps(record, ensure_ascii=False) if as_json else plain
    sys.stdout.buffer.write(f"{text}\n".encode())
    sys.stdout.flush()


def _document(given: dict[str, Any], served: _Served) -> Document:
    extract_options = make_options(given).model_dump(include=_EXTRACT_OPTIONS)
    try:
        return hivecrawl.extract(*served, **extract_options)
    except ValueError as error:
        raise hivecrawl.OptionError(str(error)) from None


def _from_bytes(given: dict[str, Any], served: _Served) -> dict[str, Any]:
    if not (document := _document(given, served)).markdown:
        raise CrawlError(f"no content: {document.reason}")
    return document.record()


def _report(given: dict[str, Any], served: _Served) -> OmissionReport:
    """What was left out of the page. HTML has a report even if it gives no content."""
    from hivecrawl.extraction.html.explain.omissions import explain_html
    from hivecrawl.extraction.readers import format_of

    body, url, content_type = served
    if format_of(url, content_type, body) != "html":
        size = len(_from_bytes(given, served)["markdown"])
        return OmissionReport(url, size, size, False, [])
    url = _document(given, served).url
    try:
        page, report = explain_html(body, url, content_type, make_options(given).extract_options)
    except UnreadableError as error:
        raise CrawlError(f"no content: {error}") from None
    if not page.markdown:
        print(safe_line(f"It gives no document: {page.reason}."), file=sys.stderr)
    return report


def _fetched(given: dict[str, Any], url: str) -> _Served:
    """The body that a crawl reads: past redirects, and rendered if it is to be."""
    from hivecrawl.middlewares.base import VisitMiddleware

    found: list[_Served] = []

    class Keeper(VisitMiddleware):
        def process_visit(self, visit: Visit) -> None:
            if (
                (response := visit.response)
                and visit.page
                and not (visit.redirect or visit.referrer)
            ):
                found.append(_Served(response.body, visit.url, response.header("content-type")))

    try:
        _from_crawl(given, url, {"SPIDER_MIDDLEWARES": {Keeper: 100}})
    except CrawlError:
        if not found:
            raise
    return found[0]


def _from_crawl(given: dict[str, Any], url: str, more: Mapping[str, Any] = {}) -> dict[str, Any]:
    records: list[dict[str, Any]] = []

    def keep(item: dict[str, Any]) -> None:
        records.append(item)

    one_page = {"url": [url], "max_depth": 0, "max_pages": 1, "max_pagination": 0}
    settings = {"HIVECRAWL_DEFAULT_FEED": False, **more}
    summary = run_crawl(given | one_page, settings, Verbosity.ERROR, keep)
    if not records:
        summary.dialect = Flags(only=tuple(_OPTIONS))
        raise CrawlError(summary.failure or "interrupted")
    if records[0]["referrer"]:
        raise CrawlError(
            "it gives no document itself, and only leads to others; try hivecrawl crawl"
        )
    return records[0]


def omission_lines(report: OmissionReport) -> list[str]:
    """What `extract --explain` prints."""
    lines = [
        f"Kept {report.kept:,} of the {counted(report.shown, 'character')} that the page shows."
    ]
    if report.is_thin:
        lines.append("That is unusually little.")
    if not report.omissions:
        lines.append("Nothing was left out.")
    for omission in report.omissions:
        lines += [
            "",
            f"Left out, {counted(omission.size, 'character')}: {in_words(omission.cause)}",
        ]
        details = {"where": omission.place, "text": omission.text, "to keep": omission.advice}
        lines += [f"  {label + ':':9}{value}" for label, value in details.items() if value]
    if any("--content-selector" in omission.advice for omission in report.omissions):
        lines += ["", _FOR_THIS_PAGE]
    return [safe_line(line) for line in lines]
