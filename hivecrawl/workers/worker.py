"""A worker process: jobs come in on a socket that it inherits, and pages go out on it."""

import faulthandler
import gc
import os
import pickle
import socket
import sys
from importlib import import_module
from traceback import format_exc

from hivecrawl.core.limits import WORKER_BYTES
from hivecrawl.extraction.jobs import Job, Lesson, learn, run
from hivecrawl.workers.pipes import Bug, frame
from hivecrawl.workers.system import limit_own_memory


def _result(job: Job | Lesson) -> object:
    try:
        return learn(job) if isinstance(job, Lesson) else run(job)
    except Exception as error:  # whatever one page does, it costs only that page
        return Bug(repr(error), format_exc())


def main() -> None:
    crawl = socket.socket(fileno=int(sys.argv[1]))
    jobs = crawl.makefile("rb")
    limit_own_memory(WORKER_BYTES)
    import_module("hivecrawl.extraction.html.read")  # now, while the crawl starts
    gc.freeze()
    gc.set_threshold(50_000)
    try:
        crawl.sendall(frame(os.getpid()))
        while True:
            job = pickle.load(jobs)
            # This ends a worker that is stuck in C code, even if the crawl is gone by then.
            faulthandler.dump_traceback_later(job.seconds + 1, exit=True)
            result = _result(job)
            faulthandler.cancel_dump_traceback_later()
            crawl.sendall(frame(result))
    except (EOFError, pickle.UnpicklingError, OSError):
        os._exit(0)  # the crawl has ended, or was killed
