"""The files of a project's folder, and the options that it remembers in one of them."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from hivecrawl.core.decoding import text_to_unicode
from hivecrawl.core.errors import OptionError, StoreError

STORE_FILE = "crawl.sqlite"
LOCK_FILE = ".lock"
CONFIG_FILE = ".crawl-config.yml"

_PAUSES = (0.01, 0.05, 0.2, 0.5, 1)


def refuse_project_file(output: Path) -> None:
    path = output.resolve()
    name = path.name.lower()  # macOS and Windows do not tell cases apart
    if name.startswith((STORE_FILE, ".")) and (path.parent / STORE_FILE).exists():
        raise OptionError(f"cannot write {output}: that name belongs to the project itself")


def read_config(folder: Path) -> dict[str, Any]:
    import yaml  # these are slow to import, and only a project's options need them

    from hivecrawl.core.options.model import canonical

    path = folder / CONFIG_FILE
    try:
        saved = yaml.safe_load(text_to_unicode(None, path.read_bytes())[1]) or {}
        if not isinstance(saved, dict):
            raise OptionError("it must hold lines of `name: value`")
        return canonical(saved)
    except FileNotFoundError:
        return {}
    except (OSError, yaml.YAMLError, OptionError) as error:
        raise OptionError(f"cannot read {path}: {' '.join(str(error).split())}") from None


def write_config(folder: Path, given: dict[str, Any]) -> None:
    import yaml

    if read_config(folder) == given:  # the user's comments stay
        return
    draft = folder / f"{CONFIG_FILE}.partial"
    try:
        draft.write_text(yaml.safe_dump(given, sort_keys=False, allow_unicode=True), "utf-8")
        put_in_place(draft, folder / CONFIG_FILE)
    except OSError as error:
        raise StoreError(f"cannot write {folder / CONFIG_FILE}: {error.strerror}") from None


def put_in_place(draft: Path, path: Path) -> None:
    """Windows refuses while a reader or a virus scanner has either open, which is seldom long."""
    for seconds in _PAUSES:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(seconds)
    draft.replace(path)
