"""From a user's arguments and a project's saved options to what a crawl will do."""

import hashlib
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hivecrawl.core import limits
from hivecrawl.core.errors import NoCrawlError, OptionError
from hivecrawl.core.options.model import (
    ABOUT,
    HEADERS_VARIABLE,
    PASSWORD_VARIABLE,
    Options,
    canonical,
    make_options,
)
from hivecrawl.core.urls.prefixes import surt_prefix
from hivecrawl.core.urls.seed_files import read_seed_file
from hivecrawl.core.urls.seeds import first_seed, locate, without_secret
from hivecrawl.core.version import VERSION
from hivecrawl.store.database import crawl_row
from hivecrawl.store.folder import read_config
from hivecrawl.store.frontier.runs import Terms
from hivecrawl.store.opening import database_for, open_store
from hivecrawl.store.schema import FORMAT


@dataclass(frozen=True, repr=False)
class Plan:
    options: Options
    given: dict[str, Any]  # what a project saves: no secrets, and no defaults
    entries: list[str]  # URLs and templates
    surts: list[str]
    job: str | None = None  # its id on Scrapyd

    @property
    def folder(self) -> Path | None:
        """The project's folder, unless the crawl is temporary or in a database."""
        project, database = self.options.project, self.options.database
        return Path(project).expanduser() if project and not database else None

    @property
    def terms(self) -> Terms:
        shape = self.options.values("shape")
        del shape["url"]
        seeds = "\n".join([*map(without_secret, self.entries), *self.surts])
        shape["seeds"] = hashlib.sha256(seeds.encode(errors="replace")).hexdigest()
        shape["offline"] = self.options.offline
        limit, manner = self.options.values("limit"), self.options.values("manner")
        return {"shape": shape, "limit": limit, "manner": manner}

    @property
    def reader(self) -> str:
        """Names all that a stored reading depends on."""
        options = self.options
        manner = (options.assets != "none", options.render, options.learn, options.attachments)
        return repr((VERSION, FORMAT, *options.extract_options, *manner))


def make_plan(arguments: Mapping[str, Any], defaults: Mapping[str, Any] = {}) -> Plan:
    given = canonical(arguments)
    first = make_options(given, defaults)
    database = database_for(first.project, first.database)
    saved = _saved_options(first.project, database)
    if given.keys() & {"url", "seeds"}:
        saved = {name: value for name, value in saved.items() if name not in ("url", "seeds")}
    given = saved | given
    local = {"database": database, "headers": given.get("headers", os.getenv(HEADERS_VARIABLE))}
    options = make_options(given | local, defaults)
    if not options.project and (options.offline or options.assets != "none"):
        raise OptionError(f"{'offline' if options.offline else 'assets'} needs a project")
    options = _with_password(options, given, names_user=bool(first.login_user))
    typed = [text if text.startswith("+") else locate(text, Path.cwd()) for text in options.url]
    lines = list(dict.fromkeys(typed + _seed_file_lines(options.seeds)))
    entries = [line for line in lines if not line.startswith("+")]
    surts = [line[1:] for line in lines if line.startswith("+")]
    _check_seeds(options, typed, entries)
    return Plan(options, _to_save(options, given, typed, lines), entries, surts)


def _with_password(options: Options, given: dict[str, Any], names_user: bool) -> Options:
    """The environment's password is read only for `login`, and only if none was given."""
    if not options.login:
        if names_user and not options.cookies:
            raise OptionError("login_user needs login, the URL of the page with the sign-in form")
        return options
    password = options.login_password if "login_password" in given else os.getenv(PASSWORD_VARIABLE)
    password = (password or "").strip("\r\n")  # a file's last line ends so, and no password does
    if not (password or options.offline):
        raise OptionError(
            f"signing in at {options.login} needs a password; set {PASSWORD_VARIABLE}"
        )
    return options.model_copy(update={"login_password": password or None})


def _saved_options(project: str | None, database: str | None) -> dict[str, Any]:
    if not database:
        return read_config(Path(project).expanduser()) if project else {}
    try:
        with open_store(project, database, write=False) as store, store.snapshot() as connection:
            return dict(crawl_row(connection).given)
    except NoCrawlError:
        return {}


def _seed_file_lines(name: str | None) -> list[str]:
    if name is None:
        return []
    path = Path(name).expanduser()
    try:
        with open(sys.stdin.fileno() if name == "-" else path, "rb", closefd=name != "-") as file:
            data = file.read(limits.SEED_FILE_BYTES + 1)
    except OSError as error:
        shown = without_secret(name)  # it may be a URL, given here by mistake
        raise OptionError(f"cannot read the seed file {shown}: {error.strerror}") from None
    if len(data) > limits.SEED_FILE_BYTES:
        raise OptionError(f"{name} is over the limit of {limits.SEED_FILE_BYTES // limits.MIB} MiB")
    return read_seed_file(data, "standard input" if name == "-" else name, path.absolute().parent)


def _check_seeds(options: Options, typed: list[str], entries: list[str]) -> None:
    for text in typed:
        _ = surt_prefix(text[1:]) if text.startswith("+") else first_seed(text)
    if not entries:
        hint = f"{options.seeds} has none" if options.seeds else "give url or seeds"
        raise OptionError(f"there is no URL to start from: {hint}")


def _to_save(
    options: Options, given: dict[str, Any], typed: list[str], lines: list[str]
) -> dict[str, Any]:
    kept = {name for name in given if ABOUT[name].role != "local"} - {"url", "seeds"}
    # Standard input cannot be read again, and another node may not have the file.
    keeps_file = options.seeds and options.seeds != "-" and not options.database
    saved: dict[str, Any] = {}
    if urls := typed if keeps_file else lines:
        saved["url"] = list(map(without_secret, urls))
    if options.seeds and keeps_file:
        saved["seeds"] = str(Path(options.seeds).expanduser().absolute())
    return saved | options.model_dump(mode="json", include=kept)
