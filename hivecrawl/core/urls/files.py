"""Local paths and their file: URLs, as each system spells them."""

import re
from pathlib import PurePath, PureWindowsPath
from typing import TypeVar
from urllib.parse import unquote

from hivecrawl.core.urls.parts import split

AnyPath = TypeVar("AnyPath", bound=PurePath)

_PATH_START = re.compile(r"\.{0,2}[/\\]|~|[a-z]:[/\\]", re.IGNORECASE)
_DRIVE = re.compile(r"^/([a-z]:)(/|$)", re.IGNORECASE)


def looks_like_path(typed: str) -> bool:
    return bool(_PATH_START.match(typed))


def file_url(path: PurePath) -> str:
    """A network share goes in the URL's path, as in RFC 8089 E.3.2, so no file URL has a host."""
    url = path.as_uri()
    return url if url.startswith("file:///") else url.replace("file://", "file:////", 1)


def path_of(url: str, kind: type[AnyPath]) -> AnyPath:
    path = unquote(split(url).path, errors="surrogateescape")
    return kind(_DRIVE.sub(r"\1/", path) if isinstance(kind(), PureWindowsPath) else path)


def any_length(path: AnyPath) -> AnyPath:
    """An absolute path without `..`, in the form in which Windows takes over 260 characters."""
    if not isinstance(path, PureWindowsPath) or path.drive.startswith(("\\\\?\\", "\\\\.\\")):
        return path
    is_share = path.drive.startswith("\\\\")
    return type(path)(f"\\\\?\\UNC{str(path)[1:]}" if is_share else f"\\\\?\\{path}")
