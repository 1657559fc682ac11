"""A worker process: jobs come in on standard input, and readings go out on standard output."""

import gc
import os
import pickle
import resource
import signal
import sys
from contextlib import suppress
from math import ceil

from hivecrawl.core.limits import WORKER_BYTES, reading_seconds
from hivecrawl.extraction.jobs import run
from hivecrawl.workers.pipes import frame


def main() -> None:
    results = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not corrupt a result
    with suppress(ValueError):  # a lower limit is already in force
        resource.setrlimit(resource.RLIMIT_DATA, (WORKER_BYTES, WORKER_BYTES))
    gc.freeze()
    gc.set_threshold(50_000)
    while True:
        try:
            job = pickle.load(sys.stdin.buffer)
            # The alarm ends a worker that is stuck in C code, even if the crawl is gone by then.
            signal.alarm(ceil(reading_seconds(len(job.body))) + 1)
            result = run(job)
            signal.alarm(0)
            results.write(frame(result))
            results.flush()
        except (EOFError, pickle.UnpicklingError, BrokenPipeError):
            os._exit(0)  # the crawl has ended, or was killed
