"""`hivecrawl mirror`."""

import signal
import sys
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hivecrawl.cli.crawl import DryRun, show_plan
from hivecrawl.cli.flags import takes_options
from hivecrawl.cli.running import UrlArguments, Verbosity, VerbosityFlag, conclude, run_crawl
from hivecrawl.cli.stored_crawls import stored_crawl
from hivecrawl.core.errors import OptionError
from hivecrawl.core.options.model import make_options
from hivecrawl.core.options.presets import MIRROR_DEFAULTS
from hivecrawl.core.summary import Summary, counted
from hivecrawl.core.text import safe_line

if TYPE_CHECKING:
    from hivecrawl.exports.mirror.writing import Gap

EXAMPLES = """\
Examples:

hivecrawl mirror https://example.org/

hivecrawl mirror https://example.org/docs/ --scope path --assets all -p docs

hivecrawl mirror -p docs --expire 0
"""

_GAPS_NAMED = 10
_GAPS_FILE = "not-whole.tsv"
_SETTINGS = {"HIVECRAWL_DEFAULTS": MIRROR_DEFAULTS, "HIVECRAWL_DEFAULT_FEED": False}


@takes_options(defaults=MIRROR_DEFAULTS)
def mirror(
    given: dict[str, Any],
    urls: UrlArguments = None,
    dry_run: DryRun = False,
    verbosity: VerbosityFlag = Verbosity.WARN,
) -> None:
    given |= {"url": urls} if urls else {}
    project = make_options(given, MIRROR_DEFAULTS).project
    if project is None:
        raise OptionError("a mirror needs a project, the folder for its files")
    if dry_run:
        show_plan(given, MIRROR_DEFAULTS)
        return
    started_at = time.time()
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    summary = run_crawl(given, _SETTINGS, verbosity)
    for number, handler in handlers.items():  # Scrapy's would make the writing unstoppable
        signal.signal(number, handler)
    if not summary.tally.is_unpublished if summary.tally else summary.is_interrupted:
        _save_files(project, summary, started_at)
    conclude(summary, verbosity)


def _save_files(project: str, summary: Summary, started_at: float) -> None:
    from hivecrawl.exports.mirror.file_names import STATUS_FOLDER
    from hivecrawl.exports.mirror.writing import write_mirror

    folder = Path(project).expanduser()
    with stored_crawl(project, summary.options.database) as connection:
        saved, front_page, gaps = write_mirror(connection, folder, summary.options.drop_query)
    # Only now, so that a reader who leaves early, such as head, does not cut the mirror short.
    for file in saved:
        sys.stdout.buffer.write(f"{safe_line(file.url)}\t{safe_line(str(file.path))}\n".encode())
    sys.stdout.flush()
    copies = [file for file in saved if file.is_copy]
    cached = sum(file.fetched_at < started_at for file in copies)
    files = counted(len(copies), "file")
    summary.outputs.append(f"{files} in {folder}, {cached:,} from the cache.")
    if others := len(saved) - len(copies):
        summary.outputs.append(f"Answers other than 200: {others:,} in {folder / STATUS_FOLDER}.")
    summary.outputs += _gap_lines(gaps, folder / STATUS_FOLDER / _GAPS_FILE)
    if front_page:
        summary.outputs.append(f"Front page: {front_page}")


def _gap_lines(gaps: list["Gap"], listing: Path) -> list[str]:
    """The first few pages that are not whole. If that leaves anything unsaid, a file has all."""
    from hivecrawl.exports.atomic import explained, replacing

    lines = [f"Not whole: {counted(len(gaps), 'page')}."] if gaps else []
    # What all pages lack, such as another host's font, must not hide what one alone does.
    pages_lacking = Counter(url for gap in gaps for url in gap.missing)
    rarest = {gap.page: min(gap.missing, key=pages_lacking.__getitem__) for gap in gaps}
    for page, missing in sorted(gaps, key=lambda g: pages_lacking[rarest[g.page]])[:_GAPS_NAMED]:
        more = f" and {len(missing) - 1:,} more" if len(missing) > 1 else ""
        lines.append(f"  {page} lacks {rarest[page]} ({missing[rarest[page]]}){more}")
    with explained(listing):
        if pages_lacking.total() <= min(len(gaps), _GAPS_NAMED):
            listing.unlink(missing_ok=True)
            return lines
        listing.parent.mkdir(exist_ok=True)
        with replacing(listing) as file:
            for page, missing in gaps:
                for url, why in missing.items():
                    file.write(("\t".join(map(safe_line, (page, url, why))) + "\n").encode())
    return [*lines, f"  {listing} has each page, what it lacks and why."]
