"""Every link of a page, with the kind of hop that it is."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.limits import URL_LENGTH
from hivecrawl.core.pages import Hop, Link
from hivecrawl.core.platforms import PLATFORMS
from hivecrawl.core.policy.meta_refresh import LONGEST_INSTANT_REFRESH, LONGEST_NOTICE, refresh_link
from hivecrawl.core.urls.pagination import PAGE_WORD, is_next_page
from hivecrawl.core.urls.parts import (
    host_key,
    is_web,
    resolve,
    without_credentials,
    without_fragment,
)
from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.link_controls import Attributes, labelled_hop, scripted_hop

Resolver = Callable[[str], str | None]
_Pager = Literal["alone", "among numbers"]

_START = re.compile(r"(?P<rooted>/|https?://)|[\w.-]+(?:[/?#]|$)")  # one that needs no page's name
_PLAIN_FRAGMENT = re.compile(r'[!"$-~]*+#[\w.:-]++', re.ASCII)  # it resolves to itself
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")
_PAGED_HREF = re.compile(r"(?:pag|seite|pg|offset|start)[^/&]*[/=_-]?\d")
_SHORT_NUMBER = re.compile(r"[0-9](?<![0-9]{7})(?:[/&]|$|\.[a-z]+$)")
_NEXT = re.compile(r"next|older|[›»→>]", re.IGNORECASE)
_PAGE_LABEL = re.compile(rf"(?:{PAGE_WORD}|página|страница)?[\s.:]*(\d+)", re.IGNORECASE)
_PAGER_CLASSES = [name for platform in PLATFORMS for name in platform.pager_classes]
_LONGEST_PAGER_TEXT = 30

# A script that does nothing but send the browser on
_LONGEST_SCRIPT = 1000
_COMMENT = re.compile(r"/\*.*?\*/|(?:^|(?<=[\s;]))//[^\n]*|<!--|-->", re.DOTALL)
_LOCATION = r"(?:(?:window|document|top|self)\.)*location"
_KEPT_PART = rf"(?:\s*\+\s*{_LOCATION}\.(?:search|hash))*"
_TEXT = r"""(?P<quote>["'`])(?P<url>(?:(?!(?P=quote)|\$\{)[^\n])+)(?P=quote)"""
MOVE = rf"{_LOCATION}(?:(?:\.href)?\s*=|\.(?:replace|assign)\s*\()\s*{_TEXT}{_KEPT_PART}\s*\)?"
_FUNCTION = r"(?:function\s*\(\s*\)|\(\s*\)\s*=>)\s*\{?\s*"
# At once, on load or after a pause, but under no condition and in no handler of a click.
_SCRIPT = re.compile(
    rf"(?:(?:(?:window\.)?(?:onload\s*=|setTimeout\s*\()|\()\s*{_FUNCTION})?"
    rf"{MOVE}[\s;}}]*(?:,\s*(?P<pause>\d{{1,9}})\s*)?[\s;()]*"
)


def resolver(url: str, base_href: str | None, encoding: str) -> Resolver:
    """A function that makes the page's links absolute, or gives None for a bad one."""
    base = resolve(url, base_href, encoding) if base_href else None
    if base is None or base.startswith(("javascript:", "data:")):
        base = url

    return _Targets(base, encoding).__getitem__


class _Targets(dict[str, str | None]):
    """A page's links by their `href`, each resolved when it is first asked for."""

    def __init__(self, base: str, encoding: str) -> None:
        self._base, self._encoding = base, encoding
        self._folder = resolve(base, "./") or base
        self._root = _resolved_once(self._folder, "/", "utf-8") or base

    def __missing__(self, href: str) -> str | None:
        address, _, fragment = href.partition("#")
        if len(href) > URL_LENGTH:  # such as data:, too large to keep
            target = _resolved(self._base, href, self._encoding)
        elif fragment and _PLAIN_FRAGMENT.fullmatch(href) and (page := self[address]):
            target = f"{page}#{fragment}"
        elif start := _START.match(href):
            # With no more of the base than it needs, a menu's link is resolved once for all pages.
            base = self._root if start["rooted"] else self._folder
            target = _resolved_once(base, href, self._encoding)
        else:
            target = _resolved_once(self._base, href, self._encoding)
        self[href] = target
        return target


def _resolved(base: str, href: str, encoding: str) -> str | None:
    found = resolve(base, href, encoding)
    return found and without_credentials(found)


_resolved_once = lru_cache(maxsize=4096)(_resolved)


def find_links(
    tree: LexborHTMLParser,
    url: str,
    declared: Declared,
    absolute: Resolver,
    in_content: set[int],
    markdown: str,
    only_cited: bool,
) -> list[Link]:
    """The page's links. `in_content` has the ids of those that its Markdown holds."""
    links = list(_declared_links(url, declared, absolute, markdown))
    if len(markdown) <= LONGEST_NOTICE and not (links and links[0].hop == Hop.REDIRECT):
        links[:0] = _scripted_redirect(tree, url, absolute)
    for node in tree.css("a, area, frame[src], iframe"):
        attributes, tag, is_cited = node.attributes, node.tag, node.mem_id in in_content
        if tag in ("frame", "iframe"):
            source = attributes.get("src") or attributes.get("data-src")
            if source and (target := absolute(source)):
                links.append(Link(target, Hop.FRAME, tag == "frame" or is_cited))
            continue
        href = attributes.get("href") or ""
        pager = _as_pager(node, attributes, href)
        is_wanted = "href" in attributes and (is_cited or pager or not only_cited)
        if not (is_wanted and (target := absolute(href))):
            continue
        if scripted := scripted_hop(attributes):
            links.append(Link(target, scripted, is_cited))
        elif pager and is_next_page(url, target, in_pager=pager == "among numbers"):
            links.append(Link(target, Hop.NEXT_PAGE, True))
        else:
            links.append(Link(target, Hop.LINK, is_cited))
            if not only_cited and "#" not in href and (hop := labelled_hop(node, attributes)):
                links.append(Link(target, hop, False))
        is_nofollow = "nofollow" in (attributes.get("rel") or "").lower()
        if is_nofollow and host_key(target) == host_key(url):
            links.append(Link(target, Hop.NOFOLLOW, False))
    return links


def _scripted_redirect(tree: LexborHTMLParser, url: str, absolute: Resolver) -> Iterator[Link]:
    href = _scripted_target(tree, LONGEST_INSTANT_REFRESH)
    target = absolute(href) if href else None
    if target and is_web(target) and without_fragment(target) != without_fragment(url):
        yield Link(target, Hop.REDIRECT, True)


def _scripted_target(tree: LexborHTMLParser, longest_pause: float) -> str | None:
    """The URL, as written, to which a script of the page moves within that many seconds."""
    for script in tree.css("script:not([src]):not([nomodule])"):
        code, kind = script.text(), script.attributes.get("type") or "javascript"
        if len(code) > _LONGEST_SCRIPT or "location" not in code:
            continue
        found = _SCRIPT.fullmatch(_COMMENT.sub("", code).strip())
        is_run = "javascript" in kind or kind == "module"
        if found and is_run and int(found["pause"] or 0) <= 1000 * longest_pause:
            return found["url"].replace("\\/", "/")
    return None


def _declared_links(
    url: str, declared: Declared, absolute: Resolver, markdown: str
) -> Iterator[Link]:
    if link := refresh_link(url, declared.refresh, absolute, markdown):
        yield link
    for attributes in declared.links:
        relations, href = (attributes.get("rel") or "").lower().split(), attributes.get("href")
        is_feed = "alternate" in relations and (attributes.get("type") or "").lower() in _FEED_TYPES
        if href and (is_feed or "next" in relations) and (target := absolute(href)):
            if is_feed:
                yield Link(target, Hop.LIST, False)
            elif is_next_page(url, target):
                yield Link(target, Hop.NEXT_PAGE, True)


def _as_pager(node: LexborNode, attributes: Attributes, href: str) -> _Pager | None:
    """How a link that may lead to the next page is labelled."""
    address = href.partition("#")[0]
    if not _SHORT_NUMBER.search(address):
        return None
    text = node.text().strip()
    if numbered := _PAGE_LABEL.fullmatch(text):
        if numbered[1] == "1":
            return None
        return "among numbers" if _names_the_page(numbered[1], address) else "alone"
    classes = attributes.get("class") or ""
    if any(name in classes for name in _PAGER_CLASSES):  # whatever the label
        return "among numbers"
    says_next = "next" in f"{attributes.get('rel')} {classes}".lower()
    # In any language, a short label on a link that names a page is a pager's.
    is_short = len(text) <= _LONGEST_PAGER_TEXT
    is_pager = is_short and (_PAGED_HREF.search(href.lower()) or _NEXT.search(text))
    return "alone" if says_next or is_pager else None


def _names_the_page(number: str, address: str) -> bool:
    return number in re.findall(r"\d+", address)
