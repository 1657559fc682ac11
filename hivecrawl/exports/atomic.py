"""Put a file or folder in place only when it is complete."""

import json
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from hivecrawl.core.errors import HivecrawlError
from hivecrawl.store.folder import refuse_project_file

STANDARD_OUTPUT = "-"
MANIFEST = ".hivecrawl-export"  # names an export's files, which the next export may replace


class ExportError(HivecrawlError):
    """An export cannot be written. What was at its place is still there."""


@contextmanager
def whole_file(output: str | Path) -> Iterator[BinaryIO]:
    """A file to write to; `-` is standard output."""
    if output == STANDARD_OUTPUT:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    path = Path(output).expanduser()
    refuse_project_file(path)
    with explained(output):
        if path.exists() and not path.is_file():  # a pipe or device must not be replaced
            with path.open("wb") as file:
                yield file
            return
        path = Path(os.path.realpath(path))
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            with suppress(FileNotFoundError):
                os.fchmod(file.fileno(), path.stat().st_mode)


@contextmanager
def whole_folder(output: str | Path) -> Iterator[Path]:
    """An empty folder to fill. It replaces only an empty folder or an earlier export."""
    if output == STANDARD_OUTPUT:
        raise ExportError("this export is a folder, so it cannot go to standard output")
    path = Path(os.path.realpath(Path(output).expanduser()))
    with explained(output):
        _check_replaceable(path, output)
        new, old = _beside(path), _beside(path)
        new.mkdir(parents=True)
        try:
            yield new
            (new / MANIFEST).write_text(json.dumps(sorted(_files_in(new)), indent=0))
            _check_replaceable(path, output)
            if path.exists():
                path.rename(old)
            new.rename(path)
        finally:
            if old.exists() and not path.exists():
                old.rename(path)
            shutil.rmtree(new, ignore_errors=True)
            shutil.rmtree(old, ignore_errors=True)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the name `path` at the end, and leaves nothing behind on an error."""
    partial = _beside(path)
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def explained(output: str | Path) -> Iterator[None]:
    """Name the user's path in an error, rather than a temporary one."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ExportError(f"cannot write {output}: {error.strerror or error}") from error


def _beside(path: Path) -> Path:
    return path.parent / f".hivecrawl-{secrets.token_hex(6)}.part"


def _files_in(folder: Path) -> Iterator[str]:
    for path in folder.rglob("*"):
        if path.is_symlink() or not path.is_dir():
            yield path.relative_to(folder).as_posix()


def _check_replaceable(path: Path, output: str | Path) -> None:
    if not path.exists():
        return
    if not path.is_dir():
        raise ExportError(f"cannot write the folder {output}: a file has that name")
    if path.samefile(Path.cwd()):
        raise ExportError(f"cannot replace {output}: it is the current folder; name one inside it")
    exported = {MANIFEST}
    with suppress(FileNotFoundError, ValueError, TypeError):
        exported.update(json.loads((path / MANIFEST).read_bytes()))
    if foreign := next((name for name in _files_in(path) if name not in exported), None):
        raise ExportError(f"cannot replace {output}: it holds {foreign}, which no export wrote")
