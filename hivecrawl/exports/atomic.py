"""Put a file or folder in place only when it is complete, and clear up after a kill."""

import hashlib
import json
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from hivecrawl.core.errors import HivecrawlError
from hivecrawl.core.urls.files import any_length
from hivecrawl.store.folder import put_in_place, refuse_project_file

STANDARD_OUTPUT = "-"
MANIFEST = ".hivecrawl-export"  # names an export's files, which the next export may replace

_TEMPORARY = re.compile(r"\.hivecrawl-[0-9a-f]{12}\.(part|lock)")
_LEFT_BY_LOOKING = (".DS_Store", "Thumbs.db")  # by Finder and Explorer
_NEW, _OLD = "new", "old"  # inside a scratch folder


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
        path = any_length(Path(os.path.realpath(path)))
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(path.parent) as scratch:
            with (scratch / _NEW).open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            with suppress(FileNotFoundError):
                shutil.copymode(path, scratch / _NEW)
            put_in_place(scratch / _NEW, path)


@contextmanager
def whole_folder(output: str | Path) -> Iterator[Path]:
    """An empty folder to fill. It replaces only an empty folder or an earlier export."""
    if output == STANDARD_OUTPUT:
        raise ExportError("this export is a folder, so it cannot go to standard output")
    path = any_length(Path(os.path.realpath(Path(output).expanduser())))
    with explained(output):
        _check_replaceable(path, output)
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(path.parent) as scratch:
            new = scratch / _NEW
            new.mkdir()
            yield new
            (new / MANIFEST).write_bytes(json.dumps(sorted(_files_in(new)), indent=0).encode())
            _check_replaceable(path, output)
            if path.exists():
                (scratch / _OLD).mkdir()
                put_in_place(path, scratch / _OLD / path.name)
            put_in_place(new, path)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the name `path` at the end, for a caller that is its only writer.

    The draft's name is always the same, so the next attempt takes over what a kill leaves.
    """
    draft = _beside(path, ".new")
    try:
        with draft.open("wb") as file:
            yield file
        put_in_place(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def sole_writer(path: Path) -> AbstractContextManager[None]:
    """Raises BlockingIOError while another is the sole writer of this path."""
    sweep(path.resolve().parent)
    return _locked(_beside(path.resolve(), ".lock"), seconds=0.2)  # enough to outwait a sweep


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A temporary folder, with a lock beside it that tells a sweep that its owner lives."""
    sweep(parent)
    scratch = parent / f".hivecrawl-{secrets.token_hex(6)}.part"
    with _locked(scratch.with_suffix(".lock"), seconds=5):  # a sweep may hold it for a moment
        scratch.mkdir(0o700)
        try:
            yield scratch
        finally:
            _clear(scratch)


def sweep(parent: Path) -> None:
    """Clear the scratch folders and locks of dead processes."""
    for found in parent.glob(".hivecrawl-*"):
        if _TEMPORARY.fullmatch(found.name) and not found.is_symlink():
            with suppress(OSError), _locked(found.with_suffix(".lock")):
                _clear(found.with_suffix(".part"))


@contextmanager
def explained(output: str | Path) -> Iterator[None]:
    """Name the user's path in an error, rather than a temporary one."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ExportError(f"cannot write {output}: {error.strerror or error}") from error


def _beside(path: Path, suffix: str) -> Path:
    digest = hashlib.sha256(os.fsencode(path.name)).hexdigest()  # the name may be at the limit
    return path.with_name(f".hivecrawl-{digest[:12]}{suffix}")


@contextmanager
def _locked(path: Path, seconds: float = 0) -> Iterator[None]:
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(seconds)
    except Timeout:
        raise BlockingIOError(f"{path} is locked") from None
    try:
        yield
    finally:
        with suppress(OSError):  # while it is held, or it might be the next holder's file
            path.unlink()
        lock.release()


def _clear(scratch: Path) -> None:
    """An export that was moved aside for a new one that never took its place goes back first."""
    if scratch.is_symlink() or not scratch.is_dir():
        scratch.unlink(missing_ok=True)
        return
    if (scratch / _NEW).exists():
        for old in scratch.glob(f"{_OLD}/*"):
            if not (scratch.parent / old.name).exists():
                old.rename(scratch.parent / old.name)
    shutil.rmtree(any_length(scratch.resolve()), ignore_errors=True)


def _files_in(folder: Path) -> Iterator[str]:
    for path in folder.rglob("*"):
        if (path.is_symlink() or not path.is_dir()) and path.name not in _LEFT_BY_LOOKING:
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
