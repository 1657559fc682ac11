"""Jobs that do to a worker what the worst pages do."""

import os
import re
import time
from pathlib import Path


class Greedy:
    url, size, seconds = "http://127.0.0.1/", 0, 30

    @property
    def body(self):
        self.held = b"x" * 500 * 2**20
        time.sleep(self.seconds)


class Brief(Greedy):
    seconds, body = 0, b""


class Stuck(Greedy):
    seconds = 0

    @property
    def body(self):
        Path("begun").touch()
        re.match("(a*)*b", "a" * 99)  # C code, which lets no other thread run


class Swelling:
    """Small, but each reading takes 100 MiB, and none ends until a third has begun."""

    url, size, seconds = "http://127.0.0.1/", 1, 60

    def __init__(self, log, job):
        self.log, self.job = log, job

    def __reduce__(self):
        return _swell, (self.log, self.job)


def _swell(log, job):
    with log.open("a") as file:
        file.write("x")
    held = b"x" * 100 * 2**20
    while held and len(log.read_text()) < 3:
        time.sleep(0.02)
    return job


class Fatal(bytes):
    """A body that ends the worker which is sent it."""

    def __reduce__(self):
        return os._exit, (1,)
