"""Outputs: written a whole line at a time, and replaced only by a crawl that succeeds."""

import io
import os
import shutil
import sys
import weakref
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from typing import IO, Any, Self
from urllib.parse import urlsplit
from uuid import uuid4

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exporters import JsonLinesItemExporter
from scrapy.extensions.feedexport import FeedExporter
from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from hivecrawl.core.errors import CrawlError, OptionError
from hivecrawl.core.urls.parts import host_key
from hivecrawl.crawling.control import Control
from hivecrawl.exports.atomic import sole_writer
from hivecrawl.messages import spider_of
from hivecrawl.store.folder import put_in_place, refuse_project_file


def name_default_feed(settings: BaseSettings, crawler: Crawler) -> None:
    spider = spider_of(crawler)
    if settings.getdict("FEEDS") or not settings.getbool("HIVECRAWL_DEFAULT_FEED"):
        return
    if spider.plan.options.database:  # or every node would write the whole crawl
        spider.summary.outputs.append("The documents are in the database, for hivecrawl export.")
    else:
        host = host_key(spider.seeding.first_url).strip("[]").replace(":", "-") or "files"
        name = f"{host}-{datetime.now():%Y%m%d-%H%M%S}-{uuid4().hex[:4]}.jsonl"
        settings.set("FEEDS", {f"crawls/{name}": {"format": "jsonlines"}}, "cmdline")


def has_feeds(crawler: Crawler) -> bool:
    return bool(crawler.settings.getdict("FEEDS"))


def claim_feeds(crawler: Crawler) -> None:
    """Refuse a crawl whose output another is writing. Of batches, the first stands for all."""
    exporter = crawler.get_extension(FeedExporter)
    slots = exporter.slots if exporter else []
    for slot in slots:
        slot.store_empty = False  # or Scrapy would open it as a refused crawl closes
    for slot in slots:
        if isinstance(slot.storage, Storage):
            slot.storage.claim()


def open_feeds(crawler: Crawler) -> None:
    """Scrapy opens a feed at its first item, too late to save a crawl from being for nothing."""
    exporter = crawler.get_extension(FeedExporter)
    if exporter is None and has_feeds(crawler):
        raise OptionError("the output cannot be used: its format or storage is unknown")
    for slot in exporter.slots if exporter else []:
        try:
            slot.start_exporting()
        except OSError as error:
            raise CrawlError(f"cannot write {slot.uri}: {error.strerror}") from None
        slot.store_empty = True  # or Scrapy would not close it


class RecordExporter(JsonLinesItemExporter):
    """Spares a plain dict, whose fields have no serializers, Scrapy's walk over each of them."""

    def get_serialized_fields(self, item: Any, *args: Any, **kwargs: Any) -> Any:
        if type(item) is dict and self.fields_to_export is None:
            return item.items()
        return super().get_serialized_fields(item, *args, **kwargs)


class _Lines(io.FileIO):
    """Unbuffered, so that a kill tears no line; a write that fails stops the crawl."""

    def __init__(self, target: Path | int, mode: str, name: str, control: Control) -> None:
        super().__init__(target, mode, closefd=isinstance(target, Path))
        self._name, self._control = name, control
        self._is_broken = False

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        try:
            while rest and not self._is_broken:
                rest = rest[os.write(self.fileno(), rest) :]
        except OSError as error:
            self._is_broken = True
            if torn := len(data) - len(rest):
                with suppress(OSError):
                    self.truncate(self.tell() - torn)
            self._control.abort(CrawlError(f"cannot write {self._name}: {error.strerror}"))
        return len(data)


class Storage:
    """For files and standard output."""

    def __init__(self, uri: str, crawler: Crawler, feed_options: dict[str, Any]) -> None:
        self._signals = crawler.signals
        spider = spider_of(crawler)
        self._control, self._summary = spider.control, spider.summary
        self._overwrites = feed_options.get("overwrite")
        self._is_stdout = urlsplit(uri).scheme == "stdout"
        self._path = Path(file_uri_to_path(uri) if uri.startswith("file:") else uri)
        self._draft: Path | None = None
        self._is_new = False
        self._appends_at = 0
        self._claim: ExitStack | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any]) -> Self:
        return cls(uri, crawler, feed_options)

    def claim(self) -> None:
        path = self._path
        is_device = os.path.exists(path) and not path.is_file()  # noqa: PTH110 (it never raises)
        if self._claim or self._is_stdout or is_device:
            return
        self._claim = ExitStack()
        try:
            self._claim.enter_context(sole_writer(path))
        except BlockingIOError:
            raise CrawlError(f"cannot write {path}: it is in use by another crawl") from None
        except OSError:
            return  # a folder that takes no lock takes no draft, and `open` will say so
        weakref.finalize(self._signals, self._claim.close)  # also after a second Ctrl-C
        self._signals.connect(self._release, signals.engine_stopped, weak=False)

    def _release(self) -> None:
        if self._claim:
            self._claim.close()

    def open(self, spider: Spider) -> IO[bytes]:
        path, control = self._path, self._control
        if self._is_stdout:
            return _Lines(sys.stdout.fileno(), "wb", "standard output", control)
        refuse_project_file(path)
        self._is_new = not path.exists()
        if self._is_new:
            path.parent.mkdir(parents=True, exist_ok=True)
        has_content = path.is_file() and path.stat().st_size > 0
        if has_content and self._overwrites:
            path.open("ab").close()  # a read-only file is not to be replaced
            self._draft = self._partial
            file = _Lines(self._draft, "wb", str(path), control)
            shutil.copymode(path, self._draft)
            return file
        if has_content and self._summary.options.project:
            raise OptionError(
                f"with a project each output holds the whole crawl, so appending to {path} would"
                " repeat pages; use -O to replace it"
            )
        self._appends_at = path.stat().st_size if has_content else 0
        return _Lines(path, "ab", str(path), control)

    def store(self, file: IO[bytes]) -> None:
        file.close()
        # A batch is stored in mid-crawl, before anybody knows how the crawl will end.
        self._signals.connect(self._conclude, signals.feed_exporter_closed, weak=False)

    def _conclude(self) -> None:
        try:
            self._put_in_place()
        except OSError as error:
            self._control.fail(f"cannot write {self._path}: {error.strerror}")

    @property
    def _partial(self) -> Path:
        path = self._path.resolve()
        return path.with_name(f"{path.name}.partial")

    def _take_back(self) -> None:
        """What a failed run appended goes where its draft would be."""
        self._draft = self._partial
        with self._path.open("r+b") as file, self._draft.open("wb") as draft:
            file.seek(self._appends_at)
            shutil.copyfileobj(file, draft)
            file.truncate(self._appends_at)

    def _put_in_place(self) -> None:
        summary = self._summary
        if self._appends_at and summary.is_complete and summary.failure:
            self._take_back()
        written = self._draft or self._path
        if self._is_stdout or not written.is_file():
            return
        if summary.succeeded:
            if self._draft:
                put_in_place(self._draft, self._path.resolve())
            summary.outputs.append(f"Wrote {self._path}")
        elif summary.written and written.stat().st_size:
            kept = f"; {self._path} is as it was" if self._draft else ""
            summary.outputs.append(f"Wrote the documents so far to {written}{kept}")
        elif self._draft or self._is_new:
            written.unlink()
