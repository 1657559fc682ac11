"""Which stored responses become files of a mirror, and under which names."""

import json
import mimetypes
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.message import Message
from pathlib import Path
from typing import BinaryIO, NamedTuple

from filelock import lock_descriptor

from hivecrawl.core.policy.http_rules import PERMANENT_REDIRECTS, is_redirect, redirect_target
from hivecrawl.core.visits import HttpResponse
from hivecrawl.exports.names import Names, extension_of, last_segment, wanted_path
from hivecrawl.extraction.readers import media_type
from hivecrawl.extraction.references.sources import VAGUE_TYPES, syntax_of
from hivecrawl.store.folder import STORE_FILE

_PYTHONS_TYPES = mimetypes.MimeTypes()  # unlike the system's table, the same on every machine
_BY_SYNTAX = {"html": [".html", ".htm"], "xhtml": [".xhtml"], "svg": [".svg"], "css": [".css"]}
_PAGES = (".html", ".htm", ".xhtml", ".shtml")
_BY_TYPE = {
    **{
        media: [".js", ".mjs", ".cjs"]
        for media in ("text/javascript", "application/javascript", "application/x-javascript")
    },
    **{f"font/{name}": [f".{name}"] for name in ("woff", "woff2", "ttf", "otf")},
    **{f"image/{name}": [f".{name}"] for name in ("webp", "avif")},
    "image/x-icon": [".ico"],
    "application/gzip": [".gz", ".tgz"],
    "application/xml": [".xml", ".xsl", ".xsd", ".rss", ".atom", ".rdf"],
    "application/rss+xml": [".rss", ".xml"],
    "application/atom+xml": [".atom", ".xml"],
    "application/json": [".json", ".map"],
    "text/markdown": [".md", ".markdown"],
}

STATUS_FOLDER = "_status"

REGISTER_FILE = ".mirror-names.jsonl"
META = ".meta"


# The extension by which a browser will know a saved file's type.


def extension_for(url: str, response: HttpResponse) -> str:
    """The URL's own where that fits the type."""
    own, content_type = extension_of(last_segment(url)), response.header("content-type")
    media = media_type(content_type)
    if syntax := syntax_of(url, content_type, response.body):
        fitting = _BY_SYNTAX[syntax]
    elif offered := _offered_extension(response):
        fitting = [offered]
    elif media not in VAGUE_TYPES:
        fitting = _BY_TYPE.get(media) or _PYTHONS_TYPES.guess_all_extensions(media, strict=False)
    elif media == "text/plain" and own.lower() in ("", *_PAGES):  # text must not open as a page
        fitting = [".txt"]
    else:
        fitting = []
    return own if not fitting or own.lower() in fitting else fitting[0]


def _offered_extension(response: HttpResponse) -> str:
    message = Message()
    message["Content-Disposition"] = response.header("content-disposition") or ""
    try:
        return extension_of(message.get_filename("")).lower()
    except (ValueError, TypeError):  # the standard library's way with some broken parameters
        return ""


# Which stored answers become files, and where each wants to lie.


class Planned(NamedTuple):
    url: str
    kind: str  # names the stored answer
    wanted: str
    is_copy: bool  # a whole 200
    is_due: bool  # to be written even if its file is there
    redirect: str | None = None


def plan_files(url: str, captures: dict[str, HttpResponse], was_visited: bool) -> Iterator[Planned]:
    """A URL's good copy, and apart from it the last answer, if that was anything else."""
    last_kind = max(captures, key=lambda kind: captures[kind].fetched_at)
    last, good = captures[last_kind], captures.get("good")
    if good and good.status == 200:
        wanted = wanted_path(url, extension_for(url, good))
        yield Planned(url, "good", wanted, True, was_visited and last_kind != "other")
    if last.status != 200:
        wanted = f"{STATUS_FOLDER}/{last.status}/{wanted_path(url, extension_for(url, last))}"
        yield Planned(url, last_kind, wanted, False, was_visited, _redirect(url, captures))


def _redirect(url: str, captures: dict[str, HttpResponse]) -> str | None:
    """A good copy wins over an older redirect, and over a temporary one, as to a login."""
    other, good = captures.get("other"), captures.get("good")
    if not (other and is_redirect(other)):
        return None
    if good and (good.fetched_at > other.fetched_at or other.status not in PERMANENT_REDIRECTS):
        return None
    target = redirect_target(url, other)
    return target if isinstance(target, str) else None


# The names that a mirror has given out, so that a URL keeps its file whatever joins it later.


class Register:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._names = file, Names(META)
        self._given: dict[tuple[str, str], str] = {}
        for ending in ("", "-wal", "-shm", "-journal"):  # a host could bear any of these names
            self._names.reserve(STORE_FILE + ending)
        file.seek(0)
        line = b"\n"
        for line in file:
            with suppress(ValueError):  # a kill can tear the last line, before its file is made
                url, wanted, path = json.loads(line)
                self._given[url, wanted] = path
                self._names.reserve(path)
        if not line.endswith(b"\n"):
            file.write(b"\n")

    def path_for(self, url: str, wanted: str) -> str:
        if (url, wanted) not in self._given:
            path = self._given[url, wanted] = self._names.claim(wanted, url)
            self._file.write(f"{json.dumps([url, wanted, path])}\n".encode())
            self._file.flush()
        return self._given[url, wanted]


@contextmanager
def open_register(folder: Path) -> Iterator[Register]:
    """One process at a time holds it, and with it the right to write the mirror's files."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / REGISTER_FILE).open("a+b") as file:
        lock_descriptor(file.fileno())
        yield Register(file)
