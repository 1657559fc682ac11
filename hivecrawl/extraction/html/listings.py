"""Whether a page only lists other pages: an archive, a tag page, a paged list or a directory.

A list of links alone is not enough, since a hand-made index looks the same. The page must also say
what it is, by its markup, its address or its pager, and have little text of its own.
"""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.core.pages import Hop, Page
from hivecrawl.core.policy.queries import looks_filtered
from hivecrawl.core.policy.texts import IMAGE, LINK
from hivecrawl.core.urls.pagination import is_numbered
from hivecrawl.core.urls.parts import host_key, split
from hivecrawl.extraction.html.declared import Declared

_LONGEST_INTRODUCTION = 500  # characters
_LONGEST_REMARK = 40  # beside a link in an entry, such as its date
_LONGEST_TEASER = 1000
_LEAST_ROWS = 5
_DIRECTORY = re.compile(r"(?:Index of|Directory listing (?:for|of)|Directory:|\S+ -) \[?(/.*?)\]?")
_ARCHIVE = re.compile(
    r"/(?:tags?|tagged|categor(?:y|ies|ia|ie)|kategorien?|schlagwort|etiquetas?|labels?|authors?"
    r"|autor|auteur|taxonomy/term)(?:/|\.\w+$|$)|/archiv(?:es?)?(?:/[^/.]*/?|\.\w+)?$"
    r"|/(?:19|20)\d\d(?:/\d\d?){0,2}(?:/page/\d+)?(?:/|/index\.\w+)?$"
    r"|[?&](?:tags?|cat|category|author|label|archive|year|month)=",
    re.IGNORECASE,
)
_FURTHER_INDEX = re.compile(r"/index[-_]?\d+\.\w+$")
_PERSON = re.compile(r"/(?:u|users?|members?|memberlist|profiles?|people|authors?)\b|/[~@]")
_LINE = re.compile(r"[\s>]*+(?:(?:[-*+]|\d+[.)]) +|\|)?(?P<heading>#{1,6} )?(?P<text>.*)")
_MARKUP = re.compile(r"[\W_]+")


@dataclass
class _Shape:
    teasers: set[str] = field(default_factory=set)  # headings that are links to other pages
    rows: int = 0  # other lines that are there for such a link
    own: int = 0  # characters that belong to neither


def listing_sign(tree: LexborHTMLParser, page: Page, declared: Declared, is_thread: bool) -> str:
    """What shows that the page is a listing; empty if it is none."""
    path, query = split(page.url)[3:]
    named = _DIRECTORY.fullmatch(declared.title)
    if named and unquote(path).rstrip("/").endswith(unquote(named[1]).rstrip("/")):
        is_bare = _shape_of(page).own <= _LONGEST_INTRODUCTION  # a server may add a README
        return "a directory listing" if is_bare else ""
    platform = declared.platform
    if platform and platform.single and tree.css_first(platform.single):
        return ""
    if platform and platform.listing and tree.css_first(platform.listing):
        texts = tree.css(platform.introduction) if platform.introduction else []
        own = max((_size(node.text()) for node in texts), default=0)
        return f"a listing, by its {platform.name} markup" if own <= _LONGEST_INTRODUCTION else ""
    is_archive = bool(_ARCHIVE.search(f"{path}?{query}" if query else path))
    is_declared = bool(re.search("collectionpage|searchresultspage", declared.types))
    is_paged = is_numbered(page.url) or any(link.hop == Hop.NEXT_PAGE for link in page.links)
    is_paged |= bool(_FURTHER_INDEX.search(path))
    is_filtered = bool(query) and looks_filtered(page.url)
    if not (is_archive or is_declared or is_paged or is_filtered):
        return ""
    shape = _shape_of(page)
    if shape.own > _LONGEST_INTRODUCTION:
        return ""
    is_bare = shape.own <= _LONGEST_REMARK * (shape.rows + 1)
    is_list = len(shape.teasers) > 1 or (shape.rows >= _LEAST_ROWS and is_bare)
    has_entry = shape.teasers or (shape.rows and is_bare)  # a rare tag has only one
    if (is_archive or is_declared) and (is_list or (has_entry and not declared.is_story)):
        return "an archive or tag page" if is_archive else "a collection, as its markup says"
    if not is_list or declared.is_story or is_thread:
        return ""
    return "a paged list" if is_paged else "a filtered list" if is_filtered else ""


def _shape_of(page: Page) -> _Shape:
    shape, teaser_level = _Shape(), 0
    under: list[int] = []  # the size of the text under each teaser
    for line in IMAGE.sub("", page.markdown).splitlines():
        found = _LINE.match(line)
        assert found
        text, level = found["text"], len(found["heading"] or "")
        labels = [label for label, url in LINK.findall(text) if _is_other_page(url, page.url)]
        linked, rest = _size("".join(labels)), _size(LINK.sub("", text))
        if level and linked > rest:
            shape.teasers.add(labels[0].removeprefix("Re: "))
            teaser_level = level
            under.append(0)
        elif level and not 0 < teaser_level < level:
            teaser_level = 0
        elif teaser_level:
            under[-1] += rest
        elif linked and rest <= max(linked, _LONGEST_REMARK):
            shape.rows += 1
        else:
            shape.own += rest + linked
    # An archive may give its posts whole. One long text is an article whose headline is a link.
    if len(long := [size for size in under if size > _LONGEST_TEASER]) == 1:
        shape.own += long[0]
    return shape


def _is_other_page(url: str, own_url: str) -> bool:
    """A post in a thread links to its author, and to its own place on the page."""
    is_elsewhere = "#" not in url and url != own_url and host_key(url) == host_key(own_url)
    return is_elsewhere and not _PERSON.search(split(url).path)


def _size(text: str) -> int:
    return len(_MARKUP.sub("", text))
