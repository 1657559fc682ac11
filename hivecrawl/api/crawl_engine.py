"""The process in which a library crawl runs."""

import asyncio
import pickle
from typing import Any

from scrapy import signals

from hivecrawl.api.child_channel import Channel
from hivecrawl.api.child_process import NEXT
from hivecrawl.commands.runner import own_process, run
from hivecrawl.core.errors import HivecrawlError
from hivecrawl.profiles.rules import register
from hivecrawl.signals import seed_added
from hivecrawl.spiders.web import WebSpider

_DOCUMENTS_AHEAD = 8


class _LibrarySpider(WebSpider):
    channel: Channel

    async def open(self) -> None:
        await super().open()
        self._taken, self._news = 0, asyncio.Event()  # documents that the caller has taken
        self.control.on_stop.append(self._news.set)
        self.crawler.signals.connect(self._send_item, signals.item_scraped)
        self.crawler.signals.connect(self._send_seed, seed_added)
        self.crawler.signals.connect(self._note_drop, signals.item_dropped)
        self.channel.listen(self._receive, self.control.stop)

    async def wait_for_reader(self, to_the_last: bool) -> None:
        """The last document may yet lead its reader to add a seed, so the end waits for it."""
        ahead = 0 if to_the_last else _DOCUMENTS_AHEAD
        while self.summary.written - self._taken > ahead and not self.control.is_stopping:
            self._news.clear()
            await self._news.wait()

    def _send_item(self, item: dict[str, Any]) -> None:
        self.channel.send(item)

    def _send_seed(self, url: str) -> None:
        self.channel.send(url)

    def _note_drop(self) -> None:
        self._news.set()

    def _receive(self, message: str | None) -> None:
        if message is NEXT:
            self._taken += 1
            self._news.set()
            return
        try:
            self.add_seed(message)
        except HivecrawlError as error:  # in a later expansion of a template
            self.control.fail(str(error))


def main() -> None:
    channel = _LibrarySpider.channel = Channel()
    given, settings, rules = pickle.load(channel.inward)
    for _, rule, owner in rules:
        register(rule, owner=owner)
    process = own_process({"HIVECRAWL_DEFAULT_FEED": False, "HIVECRAWL_SUMMARY": False, **settings})
    try:
        channel.end_with(run(process, process.create_crawler(_LibrarySpider), given))
    except HivecrawlError as error:
        channel.end_with(error)
