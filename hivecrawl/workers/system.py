"""Limits of the operating system. Windows has none of these, and macOS refuses some."""

import sys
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


def give_back_free_memory() -> None:
    """glibc keeps the holes that large bodies leave in its heaps."""
    if sys.platform == "linux":
        with suppress(ImportError, AttributeError, OSError):
            import_module("ctypes").CDLL(None).malloc_trim(0)


def limit_own_memory(most_bytes: int) -> None:
    """The pool watches memory on every system. This also holds while the crawl is suspended."""
    with suppress(ImportError, ValueError):
        resource = import_module("resource")
        resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
