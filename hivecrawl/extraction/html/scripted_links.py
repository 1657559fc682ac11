"""Links that only a script would follow or make, for a crawl of a whole site or manual."""

import re

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.core.pages import Hop, Link, Page
from hivecrawl.core.urls.pagination import is_next_page
from hivecrawl.core.urls.parts import host_key, is_web, without_fragment
from hivecrawl.extraction.html.link_controls import labelled_hop, scripted_hop
from hivecrawl.extraction.html.links import MOVE, Resolver

_CLICK = re.compile(rf"\s*(?:javascript:\s*)?{MOVE}[\s;]*(?:return\s+\w+[\s;]*)?")
_CONTROLS = (
    "[onclick*=location], button, [class*=more], [class*=More], [id*=more], [class*=infinite],"
    " [data-next], [data-next-url], [data-next-page], [hx-get]"
)
_MENUS = "nav, [role=navigation], :is(div, ul, aside):is({})".format(
    ", ".join(f"[{key}*={word}]" for key in ("id", "class") for word in ("nav", "menu", "sidebar"))
)
_FEW_LINKS = 10


def control_links(tree: LexborHTMLParser, url: str, absolute: Resolver) -> list[Link]:
    """A literal address in `onclick`, and the next page's in a data attribute of a button."""
    links = []
    for node in tree.css(_CONTROLS):
        attributes, found = node.attributes, []
        click = _CLICK.fullmatch(attributes.get("onclick") or "")
        if click and (target := absolute(click["url"].replace("\\/", "/"))):
            found.append(Link(target, Hop.LINK, False))
        for name, value in attributes.items():
            is_address = value and value.startswith(("/", "?", "http"))
            if is_address and name.startswith(("data-", "hx-get")):
                target = absolute(value or "")
                if target and is_next_page(url, target):
                    found.append(Link(target, Hop.NEXT_PAGE, True))
        for link in (link for link in found if is_web(link.url)):
            if scripted := scripted_hop(attributes):
                links.append(link._replace(hop=scripted))
                continue
            links.append(link)
            if labelled := labelled_hop(node, attributes):
                links.append(Link(link.url, labelled, False))
    return links


def has_scripted_menu(tree: LexborHTMLParser, page: Page) -> bool:
    """Whether the page has a script, few links to its site, and places for a menu that are bare."""
    host = host_key(page.url)
    linked = {without_fragment(link.url) for link in page.links if host_key(link.url) == host}
    if len(linked) > _FEW_LINKS or not tree.css_first("script[src]"):
        return False
    menus = tree.css(_MENUS)
    has_links = any(menu.css_first("a[href]:not([href^='#'])") for menu in menus)
    return not has_links and any(not menu.text().strip() for menu in menus)
