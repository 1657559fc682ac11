"""The URLs of an HTML page or an SVG image."""

import re
from collections.abc import Iterator

from hivecrawl.extraction.references.css import visit_css
from hivecrawl.extraction.references.edits import Edit, Role, Visitor
from hivecrawl.extraction.references.srcset import visit_srcset
from hivecrawl.extraction.references.tags import Tag, start_tags

_SRC = ("src", "data-src")  # scripts that load lazily copy data-src to src
_HREF = ("href", "xlink:href")
_SRCSET = ("srcset", "data-srcset", "imagesrcset")
_URL_ATTRIBUTES: dict[str, tuple[Role, tuple[str, ...]]] = {
    **dict.fromkeys(("a", "area"), (Role.LINK, _HREF)),
    **dict.fromkeys(("frame", "iframe"), (Role.FRAME, _SRC)),
    **dict.fromkeys(("img", "source", "audio", "track", "embed", "input"), (Role.EMBED, _SRC)),
    **dict.fromkeys(("script", "image", "use", "feimage"), (Role.EMBED, _SRC + _HREF)),
    **dict.fromkeys(("body", "table", "tr", "td", "th"), (Role.EMBED, ("background",))),
    **dict.fromkeys(("link", "?xml-stylesheet"), (Role.EMBED, ("href",))),
    "video": (Role.EMBED, (*_SRC, "poster")),
    "object": (Role.EMBED, ("data",)),
    "form": (Role.MENTION, ("action",)),
}
_EMBEDDING_RELATION = re.compile(r"stylesheet|icon|preload|manifest", re.IGNORECASE)
_MAY_HAVE_URLS = re.compile(r"href|src|style|data|poster|action|background|http-equiv", re.I)
_BASE = re.compile(r"<base\s", re.IGNORECASE)
_REFRESH = re.compile(r"""\s*[\d.]++\s*+[;,]?\s*+(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.+))""", re.I)


def base_href(text: str) -> str | None:
    if not _BASE.search(text):
        return None
    bases = (tag for tag in start_tags(text, _BASE) if tag.name == "base")
    return next((tag.get("href") for tag in bases if "href" in tag.attributes), None)


def visit_markup(text: str, visit: Visitor) -> Iterator[tuple[Tag, list[Edit]]]:
    """Each tag that may name a URL, with the edits that the visitor asks for."""
    for tag in start_tags(text, _MAY_HAVE_URLS):
        edits = [
            attribute.changed_to(value)
            for name, attribute in tag.attributes.items()
            if (value := _visit_attribute(tag, name, visit)) != attribute.value
        ]
        if tag.name == "style":
            css = text[tag.text_start : tag.text_end]
            if (changed := visit_css(css, visit)) != css:
                edits.append(Edit(tag.text_start, tag.text_end, changed))
        yield tag, edits


def _visit_attribute(tag: Tag, name: str, visit: Visitor) -> str:
    value = tag.get(name)
    role, names = _URL_ATTRIBUTES.get(tag.name, (Role.MENTION, ()))
    if name in names:
        if tag.name == "link" and not _EMBEDDING_RELATION.search(tag.get("rel")):
            role = Role.MENTION
        return visit(value, role)
    if name in _SRCSET and tag.name in ("img", "source", "link"):
        return visit_srcset(value, visit)
    if name == "style":
        return visit_css(value, visit)
    is_refresh = name == "content" and tag.get("http-equiv").lower() == "refresh"
    if is_refresh and (found := _REFRESH.match(value)):
        start, end = found.span(found.lastindex or 0)
        return value[:start] + visit(value[start:end], Role.MENTION) + value[end:]
    return value
