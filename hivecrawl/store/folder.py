"""The files of a project's folder."""

from pathlib import Path

from hivecrawl.core.errors import OptionError

STORE_FILE = "crawl.sqlite"
LOCK_FILE = ".lock"
CONFIG_FILE = ".crawl-config.yml"


def refuse_project_file(output: Path) -> None:
    path = output.resolve()
    if path.name.startswith((STORE_FILE, ".")) and (path.parent / STORE_FILE).exists():
        raise OptionError(f"cannot write {output}: that name belongs to the project itself")
