"""`hivecrawl crawl`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from hivecrawl.cli.flags import MOST_USED, takes_options
from hivecrawl.cli.running import UrlArguments, Verbosity, VerbosityFlag, conclude, run_crawl
from hivecrawl.core.urls.files import file_url

EXAMPLES = """\
Examples:

hivecrawl crawl https://example.org/article -o pages.jsonl

hivecrawl crawl https://example.org/docs/ --preset docs -p manual

hivecrawl crawl 'example.org/news/{001-120}' --max-depth 0 -o -

hivecrawl crawl --seeds urls.csv --scope path --dry-run
"""

DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Print the seeds and the scope, and fetch nothing.")
]


@takes_options()
def crawl(
    given: dict[str, Any],
    urls: UrlArguments = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            "-O",
            metavar="FILE",
            help="The JSONL file, or - for standard output.",
            show_default="a new file under crawls/",
            rich_help_panel=MOST_USED,
        ),
    ] = None,
    dry_run: DryRun = False,
    verbosity: VerbosityFlag = Verbosity.WARN,
) -> None:
    given |= {"url": urls} if urls else {}
    if dry_run:
        show_plan(given, {})
        return
    settings = {}
    if output is not None:
        target = "stdout:" if output == "-" else file_url(Path(output).expanduser().absolute())
        settings["FEEDS"] = {target: {"format": "jsonlines", "overwrite": True}}
    conclude(run_crawl(given, settings, verbosity), verbosity)


def show_plan(given: dict[str, Any], defaults: dict[str, Any]) -> None:
    from hivecrawl.crawling.plan import make_plan
    from hivecrawl.crawling.seeding import Seeding

    seeding = Seeding(make_plan(given, defaults))
    while (batch := seeding.next_batch()).size:
        for outlink in batch.outlinks[: batch.size]:
            print(f"{outlink.url}  # {outlink.refusal}" if outlink.refusal else outlink.url)
    # As comments, so that the output is itself a seed file.
    sys.stdout.writelines(f"# scope {line}\n" for line in seeding.scope.describe())
