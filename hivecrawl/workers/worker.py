"""A worker process: jobs come in on a socket that it inherits, and pages go out on it."""

import faulthandler
import gc
import os
import pickle
import selectors
import socket
import sys
import time
from importlib import import_module
from traceback import format_exc

from hivecrawl.core.limits import WORKER_BYTES
from hivecrawl.extraction.jobs import JobBatch, Task, do
from hivecrawl.workers.pipes import Bug, frame
from hivecrawl.workers.system import limit_own_memory

_SLACK_SECONDS = 1


class _Alarm:
    """Ends a worker that is stuck in C code, even if the crawl is gone by then."""

    def __init__(self) -> None:
        self._due = 0.0

    def set(self, seconds: float) -> None:
        """Setting it starts a thread, so the last job's alarm is kept if it is about right."""
        earliest = time.monotonic() + seconds + _SLACK_SECONDS
        if not earliest <= self._due <= earliest + _SLACK_SECONDS:
            self._due = earliest + _SLACK_SECONDS
            faulthandler.dump_traceback_later(seconds + 2 * _SLACK_SECONDS, exit=True)

    def clear(self) -> None:
        self._due = 0.0
        faulthandler.cancel_dump_traceback_later()


def _result(job: Task | JobBatch) -> object:
    if isinstance(job, JobBatch):
        return list(map(_result, job.jobs))
    try:
        return do(job)
    except Exception as error:  # whatever one page does, it costs only that page
        return Bug(repr(error), format_exc())


def main() -> None:
    crawl = socket.socket(fileno=int(sys.argv[1]))
    jobs, arrivals, alarm = crawl.makefile("rb"), selectors.DefaultSelector(), _Alarm()
    arrivals.register(crawl, selectors.EVENT_READ)
    limit_own_memory(WORKER_BYTES)
    import_module("hivecrawl.extraction.html.read")  # now, while the crawl starts
    gc.freeze()
    gc.set_threshold(50_000)
    try:
        crawl.sendall(frame(os.getpid()))
        while True:
            if not arrivals.select(_SLACK_SECONDS / 2):
                alarm.clear()
            job = pickle.load(jobs)
            alarm.set(job.seconds)
            answer = frame(_result(job))
            del job  # the pool is about to see how much memory is kept
            crawl.sendall(answer)
            del answer
    except (EOFError, pickle.UnpicklingError, OSError):
        os._exit(0)  # the crawl has ended, or was killed
