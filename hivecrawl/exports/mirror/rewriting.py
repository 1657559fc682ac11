"""Point a saved file's links at the other saved files, and the rest at the web."""

from collections.abc import Callable, Iterator
from functools import cache

from hivecrawl.core.urls.parts import WEB_SCHEMES
from hivecrawl.core.visits import Capture
from hivecrawl.exports.mirror.charsets import encoded
from hivecrawl.extraction.html.links import resolver
from hivecrawl.extraction.references.css import visit_css
from hivecrawl.extraction.references.edits import Edit, Role, Visitor, edited
from hivecrawl.extraction.references.markup import base_href, visit_markup
from hivecrawl.extraction.references.sources import read_source
from hivecrawl.extraction.references.tags import Tag

_FETCHABLE = (*WEB_SCHEMES, "file:")


def rewritten(url: str, capture: Capture, local: Callable[[str, Role], str | None]) -> bytes:
    """`local` gives the relative link for a URL that was saved."""
    content_type = capture.header("content-type")
    source = read_source(url, content_type, capture.body)
    if source is None:
        return capture.body
    base = None if source.syntax == "css" else base_href(source.text)
    absolute = resolver(url, base, source.encoding)
    local_links: set[str] = set()

    @cache
    def relink(href: str, role: Role) -> str:
        is_within = href.strip()[:1] in ("", "#") and not (base and role == Role.LINK)
        target = None if is_within else absolute(href)
        if not (target and target.startswith(_FETCHABLE)):
            return href
        if link := local(target, role):
            local_links.add(href)
        return link or target

    if source.syntax == "css":
        text = visit_css(source.text, relink)
    else:
        text = edited(source.text, _markup_edits(source.text, relink, local_links))
    return encoded(text, source, capture.body, content_type)


def _markup_edits(text: str, relink: Visitor, local_links: set[str]) -> Iterator[Edit]:
    for tag, edits in visit_markup(text, relink):
        if tag.name == "link" and tag.get("rel").lower() == "canonical" and _is_absolute(tag):
            continue  # it says where the original is
        yield from edits
        is_local = any(attribute.value in local_links for attribute in tag.attributes.values())
        for name in _obstacles(tag, is_local or "srcset" in tag.attributes):
            if name in tag.attributes:
                yield tag.attributes[name].removed()


def _is_absolute(tag: Tag) -> bool:
    return tag.get("href").startswith(WEB_SCHEMES)


def _obstacles(tag: Tag, is_local: bool) -> tuple[str, ...]:
    """Attributes that would keep a browser from loading files that lie beside the page."""
    if tag.name == "base":
        return ("href",)
    if tag.name == "meta" and tag.get("http-equiv").lower() == "content-security-policy":
        return ("http-equiv",)
    return ("integrity", "crossorigin") if is_local else ()
