"""A worker process: jobs come in on standard input, and pages go out on standard output."""

import gc
import os
import pickle
import resource
import signal
import sys
from contextlib import suppress
from importlib import import_module
from math import ceil
from traceback import format_exc

from hivecrawl.core.limits import WORKER_BYTES
from hivecrawl.extraction.jobs import Job, Lesson, learn, run
from hivecrawl.workers.pipes import Bug, frame


def _result(job: Job | Lesson) -> object:
    try:
        return learn(job) if isinstance(job, Lesson) else run(job)
    except Exception as error:  # whatever one page does, it costs only that page
        return Bug(repr(error), format_exc())


def main() -> None:
    results = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not corrupt a result
    with suppress(ValueError):  # a lower limit is already in force
        resource.setrlimit(resource.RLIMIT_DATA, (WORKER_BYTES, WORKER_BYTES))
    import_module("hivecrawl.extraction.html.read")  # now, while the crawl starts
    gc.freeze()
    gc.set_threshold(50_000)
    while True:
        try:
            job = pickle.load(sys.stdin.buffer)
            # The alarm ends a worker that is stuck in C code, even if the crawl is gone by then.
            signal.alarm(ceil(job.seconds) + 1)
            result = _result(job)
            signal.alarm(0)
            results.write(frame(result))
            results.flush()
        except (EOFError, pickle.UnpicklingError, BrokenPipeError):
            os._exit(0)  # the crawl has ended, or was killed
