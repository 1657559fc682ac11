"""The picture that an image element shows once the page has loaded."""

import re
from collections.abc import Iterable

Attributes = dict[str, str | None]

_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-actualsrc")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_PLACEHOLDER = re.compile(r"placeholder|blank|spacer|transparent|pixel|1x1|lazy|loading", re.I)
_IMAGE_FILE = re.compile(r"[^\s{}]*\.(?:jpe?g|png|gif|webp|avif|svg)(?:\?\S*)?", re.IGNORECASE)
_OTHER_PICTURE = re.compile(r"fallback|error|placeholder|hover")
_LONGEST_NAME = 30  # of a placeholder's file; a longer one describes a picture


def source_of(attributes: Attributes) -> str | None:
    """None for a spacer, a tracking pixel, or an inline placeholder that stands for nothing."""
    if lazy := _first_address(attributes, _LAZY_SOURCES):
        return lazy
    shown = _first_address(attributes, ["src"])
    if shown and not is_placeholder(shown):
        return None if _is_pixel(attributes) else shown
    real = _first_address(attributes, _SOURCE_SETS) or _by_any_name(attributes)
    return real or (None if _is_pixel(attributes) else shown)


def is_placeholder(address: str) -> bool:
    name = address.rpartition("/")[2]
    return len(name) <= _LONGEST_NAME and bool(_PLACEHOLDER.search(name))


def _first_address(attributes: Attributes, names: Iterable[str]) -> str | None:
    for name in names:
        source = name in attributes and (attributes[name] or "").strip()
        if source and not source.startswith("data:"):
            return source.split()[0].rstrip(",") if name.endswith("srcset") else source
    return None


def _by_any_name(attributes: Attributes) -> str | None:
    """Each lazy loader has an attribute of its own, such as `nitro-lazy-src`."""
    lazy = (name for name, value in attributes.items() if _names_image(name, (value or "")[:500]))
    return _first_address(attributes, lazy)


def _names_image(name: str, value: str) -> bool:
    if "-" not in name or _OTHER_PICTURE.search(name):
        return False
    is_address = value.startswith(("/", "http")) and "{" not in value  # and no script's expression
    return (is_address and name.endswith(("src", "srcset"))) or bool(_IMAGE_FILE.fullmatch(value))


def _is_pixel(attributes: Attributes) -> bool:
    return attributes.get("width") in ("0", "1") or attributes.get("height") in ("0", "1")


def is_emoji(attributes: Attributes) -> bool:
    alt = attributes.get("alt") or ""
    return "emoji" in (attributes.get("class") or "") and not alt.isascii() and len(alt) < 12
