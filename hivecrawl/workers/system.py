"""Limits of the operating system. Windows has none of these, and macOS refuses some."""

from contextlib import suppress
from importlib import import_module

_OPEN_FILES = 8192


def allow_many_sockets() -> None:
    with suppress(ImportError, ValueError):
        resource = import_module("resource")
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def limit_own_memory(most_bytes: int) -> None:
    """The pool watches memory on every system. This also holds while the crawl is suspended."""
    with suppress(ImportError, ValueError):
        resource = import_module("resource")
        resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
