"""Spider arguments as Scrapyd passes them."""

import os
from typing import Any

from scrapy.settings import BaseSettings

from hivecrawl.core.errors import OptionError
from hivecrawl.store.database import DATABASE_VARIABLE


def split_arguments(
    arguments: dict[str, Any], settings: BaseSettings
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns our options, and Scrapyd's own arguments.

    Scrapyd keeps the name `project` for itself, so ours may be given as `crawl`. A crawl in a
    database that has no name takes that of the Scrapyd project.
    """
    theirs = {name: value for name, value in arguments.items() if name in ("_job", "_version")}
    ours = {name: value for name, value in arguments.items() if name not in theirs}
    if "crawl" in ours:
        ours["project"] = ours.pop("crawl")
    is_node = settings.getbool("HIVECRAWL_NEEDS_DATABASE")
    if is_node and not (ours.get("database") or os.environ.get(DATABASE_VARIABLE)):
        raise OptionError(f"a node of a cluster needs {DATABASE_VARIABLE}, or database")
    if is_node or (theirs and ours.get("database")):
        ours.setdefault("project", os.environ.get("SCRAPY_PROJECT", settings["BOT_NAME"]))
    return ours, theirs
