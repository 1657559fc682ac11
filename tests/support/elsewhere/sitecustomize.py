"""With this folder on PYTHONPATH, a Python lacks what it would lack on Windows."""

import asyncio
import builtins
import importlib
import os
import select
import selectors
import signal
import sys
import warnings


def refusing(load):
    """Libraries keep these modules, as they have other ways on Windows."""

    def checked(name, *rest, **options):
        if name in ("fcntl", "resource", "pwd", "grp", "termios"):  # noqa: SIM102
            if sys._getframe(1).f_globals.get("__name__", "").startswith("hivecrawl"):
                raise ModuleNotFoundError(f"No module named {name!r}")
        return load(name, *rest, **options)

    return checked


def few_sockets(readers, writers, others, timeout=None):
    if max(len(readers), len(writers)) > 512:
        raise ValueError("too many file descriptors in select()")
    return select.select(readers, writers, others, timeout)


def not_implemented(*_, **__):
    raise NotImplementedError


class ProactorEventLoop(asyncio.SelectorEventLoop):
    _make_subprocess_transport = asyncio.SelectorEventLoop._make_subprocess_transport


if sys.platform != "win32":
    builtins.__import__ = refusing(builtins.__import__)
    importlib.import_module = refusing(importlib.import_module)
    for name in ("geteuid", "fchmod", "killpg", "sched_getaffinity", "fork", "setsid", "mkfifo"):
        vars(os).pop(name, None)
    del signal.alarm, signal.setitimer, signal.SIGALRM, signal.SIGHUP
    selectors.DefaultSelector = selectors.SelectSelector
    selectors.SelectSelector._select = staticmethod(few_sockets)
    asyncio.ProactorEventLoop = ProactorEventLoop
    for name in ("_make_subprocess_transport", "add_signal_handler"):
        setattr(asyncio.SelectorEventLoop, name, not_implemented)

warnings.filterwarnings("error", category=EncodingWarning, module="hivecrawl")
