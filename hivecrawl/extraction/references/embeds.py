"""What a page, stylesheet or SVG image needs in order to be shown."""

from collections import deque

from hivecrawl.core.pages import Hop, Link
from hivecrawl.core.urls.parts import WEB_SCHEMES
from hivecrawl.extraction.html.links import resolver
from hivecrawl.extraction.references.css import visit_css
from hivecrawl.extraction.references.markup import base_href, visit_markup
from hivecrawl.extraction.references.sources import Role, read_source

_HOPS = {
    Role.EMBED: [(Hop.EMBED, True)],
    # A frame is a page where the scope takes it, and beyond that still a part of its parent.
    Role.FRAME: [(Hop.FRAME, True), (Hop.EMBED, True)],
    Role.LINK: [(Hop.LINK, False)],
}


def find_embeds(body: bytes, url: str, content_type: str | None, *, with_links: bool) -> list[Link]:
    """`with_links` adds ordinary links, for a body that is not also read as a page."""
    source = read_source(url, content_type, body)
    if source is None:
        return []
    base = None if source.syntax == "css" else base_href(source.text)
    absolute = resolver(url, base, source.encoding)
    links: list[Link] = []

    def note(href: str, role: Role) -> str:
        is_wanted = role in _HOPS and (with_links or role != Role.LINK)
        target = absolute(href) if is_wanted and href.strip()[:1] not in ("", "#") else None
        if target and target.startswith((*WEB_SCHEMES, "file:")):
            links.extend(Link(target, hop, in_content) for hop, in_content in _HOPS[role])
        return href

    if source.syntax == "css":
        visit_css(source.text, note)
    else:
        deque(visit_markup(source.text, note), maxlen=0)
    return links
