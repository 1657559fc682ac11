"""Where Chromium, or a browser built on it, is installed."""

import os
from collections.abc import Iterator, Mapping
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from shutil import which

from hivecrawl.browser.thread import BrowserThread
from hivecrawl.core.errors import OptionError

_ON_PATH = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_WINDOWS_ROOTS = ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")
_BROWSERS = {  # by the name of the application on macOS, its program on Windows
    "Google Chrome": "Google/Chrome/Application/chrome.exe",
    "Chromium": "Chromium/Application/chrome.exe",
    "Microsoft Edge": "Microsoft/Edge/Application/msedge.exe",
}


def find_chromium(named: str | None) -> str:
    if find_spec("playwright") is None:
        raise OptionError("render needs the extra `browser`: pip install '.[browser]'")
    if program := next(filter(None, map(which, [named] if named else _candidates())), None):
        return program
    if named:
        raise OptionError(f"render needs Chromium, and HIVECRAWL_CHROMIUM is no program: {named}")
    raise OptionError(
        "render needs Chromium: install Chrome, run `playwright install chromium`,"
        " or name it in HIVECRAWL_CHROMIUM"
    )


def usual_places(environment: Mapping[str, str]) -> Iterator[str]:
    applications = ("/Applications", f"{environment.get('HOME', '')}/Applications")
    for name, program in _BROWSERS.items():
        yield from (f"{folder}/{name}.app/Contents/MacOS/{name}" for folder in applications)
        for root in filter(None, map(environment.get, _WINDOWS_ROOTS)):
            yield str(Path(root, program))


def _candidates() -> Iterator[str]:
    yield from _ON_PATH
    yield from usual_places(os.environ)
    with closing(BrowserThread()) as thread:  # last, as it takes a process to ask
        own = thread.submit(_playwrights_own()).result()
    yield own


async def _playwrights_own() -> str:
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        return playwright.chromium.executable_path
