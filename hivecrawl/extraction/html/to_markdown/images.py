"""The picture that an image element shows once the page has loaded."""

Attributes = dict[str, str | None]

_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-actualsrc")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")


def source_of(attributes: Attributes) -> str | None:
    """None for a placeholder, a spacer or a tracking pixel."""
    for name in (*_LAZY_SOURCES, "src", *_SOURCE_SETS):
        source = (attributes.get(name) or "").strip()
        if not source or source.startswith("data:"):
            continue
        if name == "src" and _is_pixel(attributes):
            return None
        return source.split()[0].rstrip(",") if name in _SOURCE_SETS else source
    return None


def _is_pixel(attributes: Attributes) -> bool:
    return attributes.get("width") in ("0", "1") or attributes.get("height") in ("0", "1")


def is_emoji(attributes: Attributes) -> bool:
    alt = attributes.get("alt") or ""
    return "emoji" in (attributes.get("class") or "") and not alt.isascii() and len(alt) < 12
