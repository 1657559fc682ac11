"""What the words of a class name or of a text say about being content."""

import re
from functools import lru_cache
from math import fsum

_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}")
_TEXT_WORD = re.compile(r"[^\W\d]+|[©$€£?|]")
_STEM = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]{2}|\b\w{5}")
# The same for ASCII text, where they are quicker.
_ASCII_TEXT_WORD = re.compile(r"[a-z_]+|[$?|]")
_ASCII_STEM = re.compile(r"([a-z0-9_]{5})[a-z0-9_]*")
_OPENING = 70  # characters of a block that are read for their words

# Kinds of box, each known by its element or by a word in its class, id or role.
KINDS = {
    "navigation": "nav navigation navbar menu menubar submenu breadcrumb breadcrumbs pagination"
    " pager topbar toolbar navheader navfooter",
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
}
KIND_BIT = {kind: 1 << place for place, kind in enumerate(KINDS)}
_BIT_OF_WORD = {word: KIND_BIT[kind] for kind, words in KINDS.items() for word in words.split()}


@lru_cache(maxsize=8192)
def name_words(label: str) -> frozenset[str]:
    return frozenset(map(str.lower, _NAME_WORD.findall(label)))


@lru_cache(maxsize=8192)
def box_words(tag: str, label: str) -> frozenset[str]:
    return name_words(label) | {tag}


@lru_cache(maxsize=8192)
def kinds_of(tag: str, label: str) -> int:
    bits = _BIT_OF_WORD.get(tag, 0)
    for word in name_words(label):
        bits |= _BIT_OF_WORD.get(word, 0)
    return bits


def text_words(text: str) -> list[str]:
    opening = text[:_OPENING].lower()
    return (_ASCII_TEXT_WORD if opening.isascii() else _TEXT_WORD).findall(opening)


def topic_words(text: str) -> set[str]:
    """Stems of the longer words, and pairs of characters in scripts without spaces."""
    return set((_ASCII_STEM if text.isascii() else _STEM).findall(text.lower()))


def leaning(words: frozenset[str] | list[str], weights: dict[str, float]) -> tuple[float, ...]:
    """The mean, least and greatest weight of the known words; above zero speaks for content."""
    known = [weights[word] for word in words if word in weights]
    return (fsum(known) / len(known), min(known), max(known)) if known else (0.0, 0.0, 0.0)
