"""`hivecrawl serve` in a process of its own, on loopback."""

import json
import os
import re
import subprocess
import urllib.error
import urllib.request
from contextlib import suppress
from importlib.util import find_spec

import psutil

from tests.support.runs import COMMAND, need, wait_until

OPEN = ("--allow-private", "--allow-short-delay")

_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class ApiServer:
    def __init__(self, folder, *flags, key="", env=None):
        need(find_spec("fastapi_offline"), "the extra `serve`")
        self.key, self.log = key, folder / "server.log"
        environment = os.environ | {"HIVECRAWL_API_KEY": key} | (env or {})
        with self.log.open("wb") as log:
            words = [*map(str, (*COMMAND, "serve", "--port", 0, *flags))]
            self.process = subprocess.Popen(words, stderr=log, env=environment, cwd=folder)
        wait_until(lambda: "Serving" in self.log.read_text() or self.process.poll() is not None)
        found = re.search(r"Serving on (\S+)", self.log.read_text())
        assert found, self.log.read_text()
        self.url = found[1]

    def __call__(self, path, body=None, method=None, **headers):
        """The status, and the answer: as data if it is JSON."""
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        given = {"Content-Type": "application/json", "Authorization": f"Bearer {self.key}"}
        given |= {name.replace("_", "-"): value for name, value in headers.items()}
        url = path if "://" in path else self.url + path
        try:
            answer = _OPENER.open(urllib.request.Request(url, data, given, method=method), None, 90)
        except urllib.error.HTTPError as error:
            answer = error
        with answer:
            is_json = answer.headers["Content-Type"] == "application/json"
            return answer.status, json.load(answer) if is_json else answer.read().decode()

    def ended(self, path):
        """A job's first page of results, once it has ended."""
        return wait_until(lambda: (found := self(path)[1])["status"] != "scraping" and found, 90)

    def kill(self):
        server = psutil.Process(self.process.pid)
        for each in [server, *server.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(60)
