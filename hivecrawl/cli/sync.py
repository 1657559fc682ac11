"""`hivecrawl sync`."""

import asyncio
import json
import os
import signal
import sys
from contextlib import aclosing, chdir, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hivecrawl.core.summary import counted
from hivecrawl.core.text import safe_line

if TYPE_CHECKING:
    from hivecrawl.library.syncing import Sync, Synced


def sync(
    file: Annotated[
        Path, typer.Argument(metavar="[FILE]", help="It has `library`, `defaults` and `sources`.")
    ] = Path("hivecrawl.yml"),
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Take only this source. Repeatable.")
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Delete the sources that have left the file.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Only look for mistakes in the file.")
    ] = False,
    max_loss: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="SHARE", help="For this run; 1 accepts any loss."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON line a source.")] = False,
) -> None:
    from hivecrawl.library.source_file import read_source_file
    from hivecrawl.library.syncing import Sync
    from hivecrawl.store.opening import DATABASE_VARIABLE

    declared = read_source_file(file.expanduser(), os.environ, only or ())
    if check:
        _tell(f"{file} has no mistake in its {counted(len(declared.sources), 'source')}.")
        return
    os.environ.pop(DATABASE_VARIABLE, None)  # a library's sources are folders
    with closing(Sync(declared, max_loss)) as run, chdir(declared.path.absolute().parent):
        is_ok = asyncio.run(_sync_all(run, as_json))
        for card in [] if run.is_stopped else run.left_the_file():
            if prune and run.delete(card):
                _tell(f"Deleted {card.label}, which has left the file.")
            else:
                _tell(f"{card.label} has left the file, but not the library; --prune deletes it.")
    raise typer.Exit(130 if run.is_stopped else 0 if is_ok else 1)


async def _sync_all(run: "Sync", as_json: bool) -> bool:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: run.stop())
    is_ok = True
    async with aclosing(run.results()) as results:
        async for result in results:
            is_ok &= result.ok
            if as_json:
                print(json.dumps(result._asdict(), ensure_ascii=False), flush=True)
            elif result.ok:
                print(*map(safe_line, _lines(result)), sep="\n", flush=True)
            if not result.ok:  # where cron's mail and the journal show it
                _tell(f"{result.name} failed: {result.failure}")
    return is_ok


def _lines(result: "Synced") -> list[str]:
    changes = f"{result.added:,} added, {result.changed:,} changed, {result.removed:,} removed"
    first = f"{result.name}: {counted(result.documents, 'document')}; {changes}."
    return [first, *(f"  {line}" for line in result.summary.splitlines())]


def _tell(text: str) -> None:
    print(safe_line(text), file=sys.stderr, flush=True)
