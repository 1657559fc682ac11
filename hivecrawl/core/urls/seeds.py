"""From what a user typed to the URLs that a crawl starts from."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from hivecrawl.core.errors import OptionError
from hivecrawl.core.policy.attachments import ATTACHMENTS
from hivecrawl.core.urls import expansion
from hivecrawl.core.urls.files import file_url, looks_like_path, path_of
from hivecrawl.core.urls.parts import clean, is_web, resolve
from hivecrawl.core.urls.secrets import without_tokens, without_typed_tokens

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?=//)|(https?|file|mailto|tel|data|javascript):", re.I)
_HOST = re.compile(
    r"([^/@\s]*:[^/@\s]*@)?"
    r"(localhost|\[[0-9a-f:.]+\]|[\w-]+(?=:\d)|\d+(\.\d+){3}|([\w-]+\.)+[^\W\d_][\w-]+\.?)"
    r"(:\d+)?([/?#]|$)",
    re.IGNORECASE,
)
_CREDENTIALS = re.compile(r"^([^/@]*://|(?=[^/@]*:))([^/?#]*)@")
# Not inside a template's group, nor a comma inside a password.
_GAP = r"(,*\s[\s,]*|,+(?![^\s/:]*@))(?![^{}]{0,1000}\})"
_ESCAPE_HINT = "; percent-encode any /, ? or # in a password"
_PAGE_SUFFIXES = (
    *(".html", ".htm", ".xhtml", ".shtml", ".php", ".asp", ".aspx", ".jsp", ".cgi"),
    *(".md", ".markdown", ".txt", ".text", ".rst", ".xml", ".gz", ".rss", ".atom"),
    *(suffix for labels in ATTACHMENTS.values() for suffix in labels.suffixes),
)


class Seed(NamedTuple):
    url: str
    credentials: str = ""  # `user:password`, percent-encoded
    bare_host: bool = False  # typed with no slash after the host
    with_tokens: str = ""  # the URL to request, if it has secret parameters that `url` lacks


def looks_like_url(text: str) -> bool:
    first = re.sub(r"\{([^{}|-]*)[^{}]*\}", r"\1", text) if "{" in text else text
    return bool(_SCHEME.match(first) or _HOST.match(first))


def without_secret(typed: str) -> str:
    return without_typed_tokens(_CREDENTIALS.sub(r"\1", typed))


def masked(typed: str) -> str:
    """What is no URL has no clear place for its password, so all before an @ is hidden."""
    return re.sub(r"^([^/@:]*://)?.*@", r"\1***@", without_typed_tokens(typed), flags=re.DOTALL)


def split_urls(text: str) -> list[str]:
    """Part URLs at spaces and commas, except those that belong to a path or a query."""
    urls: list[str] = []
    pieces = re.split(_GAP, text.strip())
    for gap, piece in zip(["\n", *pieces[1::2]], pieces[::2], strict=True):
        if "\n" in gap or not piece or _starts_another(urls[-1], gap, piece):
            urls.append(piece)
        else:
            urls[-1] += gap + piece
    return list(filter(None, urls))


def _starts_another(before: str, gap: str, piece: str) -> bool:
    if not before or (looks_like_url(before) and "/" not in before.replace("://", "")):
        return True
    if _SCHEME.match(piece) or piece.startswith("{http"):
        return gap != "," or "?" not in before
    return gap != "," and looks_like_url(piece) and ("," in gap or "/" in piece)


def locate(typed: str, folder: Path) -> str:
    """A local path becomes a file: URL; anything else stays as typed."""
    if typed.lower().startswith("file:") and (url := resolve(typed, typed)):
        is_folder = os.path.isdir(path_of(url, Path))  # noqa: PTH112 (it never raises)
        return f"{clean(url).removesuffix('/')}/" if is_folder else typed
    if _SCHEME.match(typed) or typed.startswith("//"):
        return typed
    is_path = looks_like_path(typed)
    # `example.org` is a site even beside a folder of that name.
    if not is_path and looks_like_url(typed) and not typed.lower().endswith(_PAGE_SUFFIXES):
        return typed
    try:
        path = (folder / Path(typed).expanduser()).resolve(strict=True)
    except (OSError, ValueError, RuntimeError):
        if is_path or ("/" not in typed and typed.lower().endswith(_PAGE_SUFFIXES)):
            raise OptionError(
                f"there is no file or folder {without_secret(typed)!r}; a site needs its scheme"
            ) from None
        return typed
    return file_url(path).removesuffix("/") + ("/" if path.is_dir() else "")


def make_seed(typed: str) -> Seed:
    """Read one URL, with or without its scheme."""
    text = typed.removeprefix("//")
    if not _SCHEME.match(text):
        text = f"https://{text}" if _HOST.match(text) else ""
    url = resolve(text, text)
    if url is None:
        raise OptionError(f"{masked(typed)!r} is not a URL{_ESCAPE_HINT if '@' in typed else ''}")
    if not is_web(url) and not url.startswith("file:///"):
        raise OptionError(f"{masked(typed)!r} is neither http(s) nor a local file")
    credentials = _CREDENTIALS.match(url)
    whole = clean(url)
    public = without_tokens(whole) if "?" in whole else whole
    is_bare, with_tokens = text.count("/") == 2, "" if public == whole else whole
    return Seed(public, credentials[2] if credentials else "", is_bare, with_tokens)


def first_seed(entry: str) -> Seed:
    """Checks a URL or template without expanding all of it."""
    return next(expand_seeds([entry]))


def expand_seeds(entries: Iterable[str]) -> Iterator[Seed]:
    for entry in entries:
        yield from map(make_seed, expansion.expand(entry))
