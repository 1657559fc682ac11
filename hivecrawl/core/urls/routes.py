"""Fragments such as #/guide, by which a script chooses the page to show."""

import re

_ROUTE = re.compile(r"!?/[^#]*")
# docsify names a section as #/guide?id=section.
_SECTION = re.compile(r"\?(?:id|anchor)=[^&]*$")


def page_address(url: str) -> str:
    """The URL without its fragment, unless that is a route to a further page."""
    address, _, fragment = url.partition("#")
    if not (found := fragment and _ROUTE.match(fragment)):
        return address
    route = _SECTION.sub("", found[0])
    return f"{address}#{route}" if route.strip("!/") else address


def is_route(url: str) -> bool:
    return "#" in page_address(url)
