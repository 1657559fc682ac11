"""What the commands that only read a stored crawl share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hivecrawl.core.errors import OptionError

if TYPE_CHECKING:
    from sqlalchemy import Connection

Project = Annotated[
    str, typer.Option("--project", "-p", metavar="DIR", help="The project's folder or name.")
]
DatabaseUrl = Annotated[
    str | None,
    typer.Option(metavar="URL", help="The PostgreSQL that holds it, or set HIVECRAWL_DATABASE."),
]
OneProject = Annotated[
    str | None,
    typer.Option("--project", "-p", metavar="DIR", help="The project's folder or name."),
]
LibraryFolder = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A library, in place of a project.")
]
SourceName = Annotated[
    str | None, typer.Option(metavar="NAME", help="Only this source of the library.")
]
Size = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        help="The most characters in a chunk's markdown, or tokens in its text.",
        show_default="2000 characters, or 256 tokens",
    ),
]
TokenizerName = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="Count tokens: a model on the Hugging Face hub, or a tokenizer.json."
    ),
]
MinSize = Annotated[
    int, typer.Option(metavar="N", help="Merge a smaller section with its neighbour.")
]


def check_place(
    project: object, library: Path | None, source: str | None, database: str | None
) -> None:
    """Refuse anything but one project or one library, and make ready to read the library."""
    from hivecrawl.store.opening import DATABASE_VARIABLE

    if bool(project) == bool(library):
        both = ", not both" if project else ""
        raise OptionError(f"give a project with -p, or a library with --library{both}")
    if source and not library:
        raise OptionError("--source needs --library")
    if library and database:
        raise OptionError("--database needs -p, to name a crawl in it; a library is a folder")
    if library:  # it would turn the library's folders into names in that database
        os.environ.pop(DATABASE_VARIABLE, None)


def projects_named(
    project: str | None, library: Path | None, source: str | None, database: str | None
) -> dict[str, str]:
    """Each source's project by the source's name. A project that is given alone has none."""
    check_place(project, library, source, database)
    if project:
        with stored_crawl(project, database):  # a wrong name must fail before any output is begun
            return {"": project}
    from hivecrawl.library.folder import Library

    assert library
    return {name: str(path) for name, path in Library.existing(library).projects(source).items()}


def tag(name: str) -> dict[str, str]:
    """The field that tells which of a library's sources a line is from."""
    return {"source": name} if name else {}


@contextmanager
def stored_crawl(project: str, database: str | None) -> Iterator["Connection"]:
    """One consistent view, even while a crawl writes."""
    from hivecrawl.store.opening import StoredCrawl

    with StoredCrawl(project, database).snapshot() as connection:
        yield connection
