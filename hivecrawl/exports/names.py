"""File names for URLs: inside the folder, valid on any system, and never the same for two."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from itertools import count
from posixpath import splitext
from urllib.parse import unquote

from hivecrawl.core.urls.parts import split

_LOCAL_HOST = "file"
_NAME_BYTES = 160  # leaves room below 255 for an extension, a mark and `.meta`
_FOLDERS_BYTES = 500  # macOS allows 1,024 in a whole path
_UNSAFE = re.compile(
    r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*\u2028-\u202e\u2066-\u2069\ufffd]|^[. ]|[. ]\Z|^\Z'
    r"|[\ufdd0-\ufdef\ufffe\uffff]"  # no characters, which macOS refuses
    r"|^(?=(?:con|conin\$|conout\$|prn|aux|nul|(?:com|lpt)[\d¹²³]) *(?:\.|\Z))",  # Windows devices
    re.IGNORECASE,
)
_EXTENSION = re.compile(r"\.[a-z0-9]{1,10}\Z", re.IGNORECASE | re.ASCII)


def extension_of(name: str) -> str:
    found = _EXTENSION.search(name)
    return found[0] if found else ""


def last_segment(url: str) -> str:
    return unquote(split(url).path.rpartition("/")[2])


def wanted_path(url: str, extension: str, replaced: Iterable[str] = ()) -> str:
    """HOST/path, ending in `extension` rather than in one of `replaced`."""
    parts, name = split(url), last_segment(url) or "index"
    own = extension_of(name)
    if own == extension or own.lower() in replaced:
        name = name.removesuffix(own)
    if parts.query:
        name += f"@{unquote(parts.query)}"
    segments = [parts.authority or _LOCAL_HOST, *map(unquote, parts.path.split("/")[1:-1])]
    folders = list(map(_safe, segments))
    whole = "/".join(folders)
    if len(whole.encode()) > _FOLDERS_BYTES:
        folders = [*_cut(whole, _FOLDERS_BYTES).split("/")[:-1], _mark(whole)]
    return "/".join([*folders, _safe(name) + extension])


def precedence(url: str, wanted: str) -> tuple[int, int, str]:
    """Of URLs that want one name, a folder gets it first, then one that spells it out."""
    name = last_segment(url)
    return 0 if not name else 1 if wanted.endswith(f"/{name}") else 2, len(url), url


class Names:
    """The paths in use. Letter case and Unicode form do not tell two apart, as on macOS."""

    def __init__(self, companion: str = "") -> None:
        """Each file has a second one beside it, whose name adds `companion`."""
        self._endings = {"", companion}
        self._files: set[str] = set()
        self._folders: set[str] = set()

    def reserve(self, path: str) -> None:
        folded = _folded(path)
        self._files.update(folded + ending for ending in self._endings)
        while folded := folded.rpartition("/")[0]:
            self._folders.add(folded)

    def claim(self, wanted: str, url: str) -> str:
        """`wanted`, with a mark added to each part of it that is taken."""
        *folders, name = wanted.split("/")
        parent = ""
        for folder in folders:
            choices = _choices(parent + folder, "", parent + folder)
            parent = next(path for path in choices if _folded(path) not in self._files) + "/"
        stem, extension = splitext(name)
        path = next(filter(self._is_free, _choices(parent + stem, extension, url)))
        self.reserve(path)
        return path

    def _is_free(self, path: str) -> bool:
        names = (_folded(path) + ending for ending in self._endings)
        return not any(name in self._files or name in self._folders for name in names)


def _choices(stem: str, extension: str, owner: str) -> Iterable[str]:
    yield stem + extension
    for attempt in count():
        yield f"{stem}-{_mark(f'{attempt} {owner}')}{extension}"


def _safe(name: str) -> str:
    if len(name.encode()) > _NAME_BYTES:
        name = f"{_cut(name, _NAME_BYTES - 9)}-{_mark(name)}"
    return _UNSAFE.sub("_", name)


def _cut(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")


def _mark(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _folded(path: str) -> str:
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", path).casefold())
