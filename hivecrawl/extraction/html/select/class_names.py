"""What the words of a class name or of a text say about being content."""

import re
from functools import lru_cache
from typing import NamedTuple

_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}")
_WIDE = r"\u3040-\u9fff\uac00-\ud7af"  # scripts without spaces, whose words are pairs of characters
_TEXT_WORD = re.compile(rf"[{_WIDE}]{{1,2}}|[^\W\d{_WIDE}]+|[©$€£?|]")
# The same words in ASCII text, which is quicker to split once all else is a space.
_SPACED = re.sub(rb"[^a-z_$?|]", b" ", bytes(range(256)))
_OPENING = 120  # characters of a block that are read for their words
_LONGEST_TOPIC = 3000  # characters
_LEAST_TOPIC_WORD = 4  # bytes, so that two wide characters are enough

# Kinds of box, each known by its element or by a word in its class, id or role.
KINDS = {
    "navigation": "nav navigation navbar menu menubar submenu breadcrumb breadcrumbs pagination"
    " pager topbar toolbar navheader navfooter"
    " docnav mainnav pagenav sidenav sitenav subnav topnav",
    "header": "header masthead banner",
    "footer": "footer contentinfo colophon copyright",
    "aside": "aside sidebar complementary rail",
    "related": "related recommended recommendations popular trending similar upsell",
    "comments": "comment comments respond disqus replies",
    "promotion": "share sharing social newsletter subscribe signup promo ad ads advert"
    " advertisement sponsored cta",
    "overlay": "cookie cookies consent gdpr modal dialog alertdialog popup",
    "byline": "author byline meta date tags bio",
    "main": "main",
    "article": "article",
    "body": "content entry post prose body description",
    "teaser": "card teaser item excerpt thumbnail",
    "form": "form filter filters facet",
    "list": "li",
    "table": "table",
    "figure": "figure figcaption caption",
    "quote": "blockquote",
    "noscript": "noscript",
    "review": "review reviews testimonial testimonials",
    "answer": "faq faqs accordion details",
    "small print": "legal disclaimer disclaimers disclosure terms tooltip",
    "slides": "carousel slider slide swiper slick splide",
    "put away": "hidden invisible fixed drawer overlay flyout offcanvas",
}
KIND_BIT = {kind: 1 << place for place, kind in enumerate(KINDS)}
_BIT_OF_WORD = {word: KIND_BIT[kind] for kind, words in KINDS.items() for word in words.split()}


class Name(NamedTuple):
    words: tuple[str, ...]
    kinds: int


NAMELESS = Name((), 0)


@lru_cache(maxsize=4096)
def name_of(tag: str, label: str) -> Name:
    words, kinds = (tag, *name_words(label)), 0
    for word in filter(_BIT_OF_WORD.__contains__, words):
        kinds |= _BIT_OF_WORD[word]
    return Name(words, kinds)


def kinds_of(tag: str, label: str) -> int:
    return name_of(tag, label).kinds


@lru_cache(maxsize=1024)
def name_words(label: str) -> frozenset[str]:
    return frozenset(" ".join(_NAME_WORD.findall(label)).lower().split())


def text_words(text: str, length: int = _OPENING) -> list[str]:
    opening = text[:length].lower()
    if not opening.isascii():
        return _TEXT_WORD.findall(opening)
    spaced = opening.encode().translate(_SPACED).decode()
    return spaced.replace("$", " $ ").replace("?", " ? ").replace("|", " | ").split()


def topic_words(text: str) -> set[str]:
    words = set(text_words(text, _LONGEST_TOPIC))
    return {word for word in words if len(word.encode()) >= _LEAST_TOPIC_WORD}
