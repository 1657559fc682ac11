"""What sources are called. A name is a label, and never a path."""

import hashlib
import re
import unicodedata

from hivecrawl.core.errors import OptionError

LONGEST_NAME = 100

_LABEL = re.compile(r"[\w@][\w@.+:/ -]*")
_INDEX = re.compile(r"/(?:index\.\w+)?$")


def checked(label: str, what: str) -> str:
    if not _LABEL.fullmatch(label) or ".." in label or label != label.strip():
        raise OptionError(
            f"{label!r} cannot be a {what}: begin with a letter or digit, as in react or 18.2,"
            " and go on with those or single . + - : / @"
        )
    return label


def folded(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold()


def key_of(name: str, version: str) -> str:
    """A folder's name that any file system keeps apart from that of another source."""
    label = folded(f"{name}\n{version}")
    readable = "-".join(re.findall(r"[a-z0-9]+", label))[:40] or "source"
    return f"{readable}-{_digest(label)}"


def default_names(url: str) -> list[str]:
    """The URL without its trimmings; then a name for when another URL has that one."""
    address = _INDEX.sub("", url.partition("://")[2] or url).removeprefix("www.")
    name = re.sub(r"[^\w@.+:/-]+|\.{2,}", "-", address)[: LONGEST_NAME - 20].strip("./+:-")
    name = name or "source"
    return [name, f"{name}-{_digest(url)}"]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
