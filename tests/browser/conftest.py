"""One Chromium for the tests that need no crawl, and the applications in apps/, built."""

import asyncio
import hashlib
import os
import shutil
import subprocess
import tempfile
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
from filelock import FileLock

from hivecrawl.browser.acting import request_refusal
from hivecrawl.browser.resources import Asked, Rendered, RenderOptions
from hivecrawl.browser.thread import BrowserThread
from hivecrawl.core.cookies import Jar, PageCookies
from hivecrawl.core.pages import ExtractOptions
from hivecrawl.core.visits import HttpResponse
from hivecrawl.extraction.html.read import read_html
from tests.support.runs import need

APPS = Path(__file__).with_name("apps")
ENTRIES = ("radix", "mui", "lists")


def _digest(*files):
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


@pytest.fixture(scope="session")
def bundles():
    """The script of each application. Packages and bundles are kept until their sources change."""
    npm = need(shutil.which("npm"), "npm")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "hivecrawl-tests")
    folder = cache / _digest(APPS / "package.json")
    built = folder / _digest(*sorted(APPS.glob("*.jsx")))
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not built.exists():
            shutil.copytree(APPS, folder, dirs_exist_ok=True)
            if not (folder / "node_modules/.package-lock.json").exists():
                install = [npm, "install", "--ignore-scripts", "--no-audit", "--no-fund"]
                subprocess.run(install, cwd=folder, check=True, timeout=600)
            out = tempfile.mkdtemp(dir=folder)
            build = [
                npm,
                "exec",
                "--no",
                "--",
                "esbuild",
                "--bundle",
                "--minify",
                "--jsx=automatic",
            ]
            build += [f"--outdir={out}", *(f"{name}.jsx" for name in ENTRIES)]
            subprocess.run(build, cwd=folder, check=True, timeout=600)
            Path(out).rename(built)
    return {name: (built / f"{name}.js").read_bytes() for name in ENTRIES}


@pytest.fixture(scope="session")
def browser():
    need(find_spec("playwright"), "the extra `browser`")
    return need(shutil.which("chromium"), "Chromium")


def _get(url):
    try:
        answer = urlopen(url, timeout=30)
    except HTTPError as error:
        answer = error
    with answer:
        return HttpResponse(answer.status, answer.headers.items(), answer.read(), 0, [])


class Renderer:
    """Gives the Page of a URL, or why there is none. `sent` has the scripts' requests."""

    def __init__(self, thread, chromium):
        self._thread, self._chromium = thread, chromium

    def __call__(self, url, signed_in=False, seconds=60, wait_for=None, max_bytes=10**7):
        self.sent, self.jar = [], Jar(lambda: 0)

        async def fetch(asked: Asked, on_turn):
            on_turn()
            if reason := request_refusal(asked, signed_in):
                return reason
            self.sent.append(f"{asked.method} /{asked.url.split('/', 3)[3]}")
            return await asyncio.to_thread(_get, asked.url)

        options = RenderOptions("tests", seconds, max_bytes, wait_for)
        work = self._chromium.render(url, _get(url), fetch, PageCookies(self.jar, url), options)
        self.result = result = self._thread.submit(work).result()
        if not isinstance(result, Rendered):
            return result
        return read_html(result.html, url, "text/html; charset=utf-8", ExtractOptions())


@pytest.fixture(scope="module")
def render(browser):
    from hivecrawl.browser.chromium import Chromium

    with closing(BrowserThread()) as thread:
        chromium = Chromium(browser)
        yield Renderer(thread, chromium)
        thread.submit(chromium.close()).result()
