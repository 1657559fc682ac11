"""`hivecrawl mcp` and `hivecrawl serve`."""

import asyncio
import os
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hivecrawl.cli.stored_crawls import DatabaseUrl
from hivecrawl.core.errors import OptionError
from hivecrawl.core.options.checks import seconds_in

if TYPE_CHECKING:
    from hivecrawl.library.policy import Policy
    from hivecrawl.store.opening import StoredCrawl

_PAGES, _PAGES_IN_A_LIBRARY = 200, 5000
_MOST_KEPT_SECONDS = 3650 * 86400
_MODULES = {
    "mcp": ("mcp",),
    "serve": ("mcp", "fastapi", "fastapi_offline", "prometheus_client", "uvicorn"),
}


def _allow(name: str, what: str) -> Any:
    return typer.Option(f"--allow-{name}", help=f"Let callers {what}.")


LibraryFolder = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Keep sources and jobs in this folder.")
]
Projects = Annotated[
    list[str] | None,
    typer.Option("--project", "-p", metavar="DIR", help="Also serve this project. Repeatable."),
]
Private = Annotated[bool, _allow("private", "name hosts with private addresses")]
Files = Annotated[bool, _allow("files", "read any local file that you can")]
NoRobots = Annotated[bool, _allow("no-robots", "turn robots off")]
ShortDelay = Annotated[bool, _allow("short-delay", "go under the default delay")]
PageCeiling = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=2**31 - 1,
        metavar="N",
        help=f"The most pages of one crawl: {_PAGES}, or {_PAGES_IN_A_LIBRARY} with --library.",
    ),
]
OnlySites = Annotated[
    list[str] | None,
    typer.Option("--only-site", metavar="URL", help="Refuse every other origin. Repeatable."),
]


def mcp(
    library: LibraryFolder = None,
    projects: Projects = None,
    database: DatabaseUrl = None,
    private: Private = False,
    files: Files = False,
    no_robots: NoRobots = False,
    short_delay: ShortDelay = False,
    page_ceiling: PageCeiling = None,
    only_sites: OnlySites = None,
) -> None:
    _need("mcp")
    from hivecrawl.server import stdio

    policy = _policy((private, files, no_robots, short_delay), page_ceiling, library, only_sites)
    asyncio.run(stdio.serve(policy, library, _crawls(projects, database)))


def serve(
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="Any but loopback needs HIVECRAWL_API_KEY."),
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any.")] = 3002,
    library: LibraryFolder = None,
    keep: Annotated[
        str, typer.Option(metavar="TIME", help="How long a job's results last after its end.")
    ] = "24h",
    projects: Projects = None,
    database: DatabaseUrl = None,
    private: Private = False,
    files: Files = False,
    no_robots: NoRobots = False,
    short_delay: ShortDelay = False,
    page_ceiling: PageCeiling = None,
    only_sites: OnlySites = None,
) -> None:
    _need("serve")
    from hivecrawl.http_api import app

    try:
        seconds = min(max(seconds_in(keep), 1), _MOST_KEPT_SECONDS)
    except ValueError as error:
        raise OptionError(f"--keep: {error}") from None
    policy = _policy((private, files, no_robots, short_delay), page_ceiling, library, only_sites)
    app.serve(host, port, library, app.Setup(policy, _crawls(projects, database), seconds))


def _need(extra: str) -> None:
    if not all(map(find_spec, _MODULES[extra])):
        raise OptionError(f"this command needs the extra `{extra}`: pip install '.[{extra}]'")


def _policy(
    allowed: tuple[bool, bool, bool, bool],
    page_ceiling: int | None,
    library: Path | None,
    only_sites: list[str] | None,
) -> "Policy":
    from hivecrawl.library.policy import Policy, origin_of

    ceiling = page_ceiling or (_PAGES_IN_A_LIBRARY if library else _PAGES)
    return Policy(*allowed, ceiling, tuple(map(origin_of, only_sites or ())))


def _crawls(projects: list[str] | None, database: str | None) -> list["StoredCrawl"]:
    from hivecrawl.store.opening import DATABASE_VARIABLE, StoredCrawl

    if database and not projects and database != os.environ.get(DATABASE_VARIABLE):
        raise OptionError("--database needs -p, to name a crawl in it; a library is a folder")
    # Left in the environment, it would turn the library's folders into names in that database.
    from_environment = os.environ.pop(DATABASE_VARIABLE, None)
    return [StoredCrawl(project, database or from_environment) for project in projects or []]
