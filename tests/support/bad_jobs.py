"""Jobs that do to a worker what the worst pages do."""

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
