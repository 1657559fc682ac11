"""`hivecrawl export chunks` and `export llms`."""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from hivecrawl.cli.stored_crawls import (
    DatabaseUrl,
    LibraryFolder,
    MinSize,
    Size,
    SourceName,
    TokenizerName,
    projects_named,
    tag,
)
from hivecrawl.core.errors import HivecrawlError, OptionError
from hivecrawl.core.summary import counted

Source = Annotated[
    str | None,
    typer.Argument(metavar="[FILE]", help="A JSONL file of records, or - for standard input."),
]
SourceProject = Annotated[
    str | None,
    typer.Option("--project", "-p", metavar="DIR", help="A project, in place of a file."),
]


def chunks(
    file: Source = None,
    project: SourceProject = None,
    library: LibraryFolder = None,
    source: SourceName = None,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="- is standard output.")
    ] = "-",
    size: Size = None,
    tokenizer: TokenizerName = None,
    min_size: MinSize = 0,
    database: DatabaseUrl = None,
) -> None:
    """Split the documents along their headings, one JSON line a chunk."""
    from hivecrawl.exports.atomic import whole_file
    from hivecrawl.search.chunks import chunks_of
    from hivecrawl.search.chunks.sizing import Sizing

    sizing = Sizing.of(size, tokenizer, min_size)
    target, count = Path(output).expanduser(), 0
    with _records(file, project, library, source, database) as parts:
        if file and file != "-" and target.exists() and target.samefile(Path(file).expanduser()):
            raise OptionError(f"{output} is also the input; name another output")
        with whole_file(output) as out:
            for name, records in parts.items():
                for chunk in chunks_of(records, sizing):
                    out.write(_json_line(chunk._asdict() | tag(name)).encode())
                    count += 1
    if output != "-" or not count:
        name = "standard output" if output == "-" else output
        print(f"Wrote {name}: {counted(count, 'chunk')}.", file=sys.stderr)


def llms(
    file: Source = None,
    project: SourceProject = None,
    library: LibraryFolder = None,
    source: SourceName = None,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="DIR", help="The folder for the two files.")
    ] = ".",
    title: Annotated[
        str | None, typer.Option(help="The site's name.", show_default="from the first page")
    ] = None,
    summary: Annotated[
        str | None, typer.Option(help="A sentence about it.", show_default="from the first page")
    ] = None,
    database: DatabaseUrl = None,
) -> None:
    """Write llms.txt, a list of the pages, and llms-full.txt, their text."""
    from hivecrawl.exports.llms import write_llms

    if output == "-":
        raise OptionError("this export is two files, so it cannot go to standard output")
    folder = Path(output)
    with _records(file, project, library, source, database) as parts:
        count = write_llms(chain(*parts.values()), folder, title, summary)
    names = f"{folder / 'llms.txt'} and {folder / 'llms-full.txt'}"
    print(f"Wrote {names}: {counted(count, 'page')}.", file=sys.stderr)


@contextmanager
def _records(
    file: str | None,
    project: str | None,
    library: Path | None,
    source: str | None,
    database: str | None,
) -> Iterator[dict[str, Iterator[dict[str, Any]]]]:
    """By the name of their source in a library, and else under the empty name."""
    from hivecrawl.exports.jsonl import read_records

    if file and (project or library or source or database):
        raise OptionError("give a JSONL file or a project, not both")
    if project or library or source:
        from hivecrawl.api.project import Project

        with ExitStack() as cleanup:
            yield {
                name: cleanup.enter_context(closing(Project(each, database).records()))
                for name, each in projects_named(project, library, source, database).items()
            }
    elif file == "-":
        with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
            yield {"": read_records(stream, "standard input")}
    elif file:
        try:
            stream = Path(file).expanduser().open("rb")
        except OSError as error:
            hint = "; a project needs -p" if isinstance(error, IsADirectoryError) else ""
            raise HivecrawlError(f"cannot read {file}: {error.strerror}{hint}") from None
        with stream:
            yield {"": read_records(stream, file)}
    else:
        raise OptionError("give a JSONL file, - for standard input, or a project with -p")


def _json_line(data: dict[str, Any]) -> str:
    return json.dumps(data, ensure_ascii=False) + "\n"
