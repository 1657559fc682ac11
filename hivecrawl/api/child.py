"""The process in which a library crawl runs."""

import asyncio
import os
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import IO, Any, cast

from scrapy import Spider, signals

from hivecrawl.api.child_process import NEXT
from hivecrawl.commands.runner import own_process, run
from hivecrawl.core.errors import HivecrawlError
from hivecrawl.profiles.rules import register
from hivecrawl.signals import seed_added
from hivecrawl.spiders.web import WebSpider

_DOCUMENTS_AHEAD = 8
_NAP_SECONDS = 0.01


class _Channel:
    """Threads do the reading and writing, so a slow caller never blocks the event loop."""

    def __init__(self, inward: IO[bytes], outward: IO[bytes]) -> None:
        self._inward, self._outward = inward, outward
        self._writer = ThreadPoolExecutor(1)
        self._has_hung_up = False

    def attach(self, spider: Spider) -> None:
        self._spider = cast(_LibrarySpider, spider)
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._listen, args=(loop,), daemon=True).start()

    def send_item(self, item: dict[str, Any]) -> None:
        self._writer.submit(self._write, item)

    def send_seed(self, url: str) -> None:
        self._writer.submit(self._write, url)

    def send_last(self, message: object) -> None:
        last = self._writer.submit(self._write, message)
        while not (last.done() or self._has_hung_up):  # a caller that has left reads no more
            wait([last], _NAP_SECONDS)

    def _write(self, message: object) -> None:
        with suppress(OSError):  # on Windows, a closed pipe is not always a BrokenPipeError
            self._outward.write(pickle.dumps(message))
            self._outward.flush()

    def _listen(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError):  # the loop has ended
            with suppress(EOFError, pickle.UnpicklingError):
                while True:
                    loop.call_soon_threadsafe(self._receive, pickle.load(self._inward))
            self._has_hung_up = True
            loop.call_soon_threadsafe(self._spider.control.stop)

    def _receive(self, message: str | None) -> None:
        if message is NEXT:
            self._spider.consumed += 1
            return
        try:
            self._spider.add_seed(message)
        except HivecrawlError as error:  # in a later expansion of a template
            self._spider.control.fail(str(error))


class _LibrarySpider(WebSpider):
    consumed = 0  # documents that the caller has taken

    async def wait_for_reader(self, to_the_last: bool) -> None:
        """The last document may yet lead its reader to add a seed, so the end waits for it."""
        ahead = 0 if to_the_last else _DOCUMENTS_AHEAD
        while self.summary.written - self.consumed > ahead and not self.control.is_stopping:
            await asyncio.sleep(_NAP_SECONDS)


def main() -> None:
    inward, outward = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    channel = _Channel(inward, outward)
    given, settings, rules = pickle.load(inward)
    for _, rule, owner in rules:
        register(rule, owner=owner)
    process = own_process({"HIVECRAWL_DEFAULT_FEED": False, "HIVECRAWL_SUMMARY": False, **settings})
    crawler = process.create_crawler(_LibrarySpider)
    crawler.signals.connect(channel.attach, signals.spider_opened)
    crawler.signals.connect(channel.send_item, signals.item_scraped)
    crawler.signals.connect(channel.send_seed, seed_added)
    try:
        channel.send_last(run(process, crawler, given))
    except HivecrawlError as error:
        channel.send_last(error)
    sys.stderr.flush()
    os._exit(0)  # a thread may still be blocked on the caller's pipes
