"""Notices of absence, of an outage or of a crash. They have no form, only words and codes."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.core.policy.action_words import ARTICLE_FOLDERS
from hivecrawl.core.policy.actions import is_topic, segments_of, squeezed
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import split
from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.stand_ins import phrases
from hivecrawl.extraction.html.stand_ins.phrases import Phrases
from hivecrawl.extraction.html.stand_ins.wording import (
    FEW_ENTRIES,
    LINE,
    LINES,
    NOTICE,
    Wording,
    plain,
    says_only,
)

_FIGURE = re.compile(r"(?<!\S)(?!(?:404|410|50[0234])\b)[$€£]?\d")  # a date or a price is a fact
_BYLINE = "article time, main time, [rel=author], [itemprop=author], .byline"
_MARKUP = re.compile(r"^```\w*|^#+ |-{3,}|[|`]", re.MULTILINE)
_OPENING = 1500


def crash(tree: LexborHTMLParser, declared: Declared, markdown: str) -> Reason | None:
    """A page that quotes a crash has a headline, or words of its own before or after it."""
    opening = _bare(markdown[:LINES])
    is_crash = bool(phrases.CRASH_PAGE.pattern.match(opening)) and not tree.css_first(_BYLINE)
    may_be_trace = not (is_crash or tree.css_first("h1, h2"))
    if may_be_trace and phrases.TRACE.pattern.match(_bare(markdown[:_OPENING])):
        is_untitled = declared.title.lower() in ("", "error")
        is_crash = is_untitled or bool(phrases.TRACE_END.found_in(_bare(markdown[-LINE:])))
    # The message is not repeated, since it may hold a password.
    return Reason(Cause.MAINTENANCE, "it is only a server's crash message") if is_crash else None


def notice(said: Wording, tree: LexborHTMLParser, url: str) -> Reason | None:
    if said.size > NOTICE or (said.size and (tree.css_first(_BYLINE) or is_subject(said, url))):
        return None
    return _absence(said) or _outage(said)


def is_subject(said: Wording, url: str) -> bool:
    """Whether a manual or a blog has the page under its headline's name, and so explains that."""
    *folders, name = segments_of(split(url).path) or [""]
    slug, heading = squeezed(name.partition(".")[0]), squeezed(said.heading)
    is_named = slug in heading and (len(slug) > len(heading) / 2 or slug.isdigit())
    return is_named and (is_topic(folders, name) or not ARTICLE_FOLDERS.isdisjoint(folders))


def _absence(said: Wording) -> Reason | None:
    own, stock = _sizes(said, phrases.NOT_FOUND, phrases.ADDRESS.found_in)
    if (headline := said.headline(phrases.NOT_FOUND)) and own <= stock:
        return Reason(Cause.SAYS_GONE, f'it is headed "{headline}"')
    sentence = next((s for s in said.sentences if says_only(phrases.NOT_FOUND, s)), "")
    is_of_the_page = not said.has_subject or said.clause(phrases.NOT_FOUND)
    if sentence and is_of_the_page and not own and said.entries <= FEW_ENTRIES:
        return Reason(Cause.SAYS_GONE, f'it says little but "{sentence}"')
    return None


def _outage(said: Wording) -> Reason | None:
    def is_stock(sentence: str) -> bool:
        usual = [phrases.COME_BACK, phrases.ADDRESS]
        usual += [phrases.UPKEEP] if phrases.SITE.found_in(said.heading) else []
        return any(each.found_in(sentence) for each in usual) or _tells_of_upkeep(sentence)

    own, stock = _sizes(said, phrases.MAINTENANCE_HEADLINE, is_stock)
    headline = said.headline(phrases.MAINTENANCE_HEADLINE)
    headline = headline or (said.heading if _tells_of_upkeep(said.heading) else "")
    headline = headline or (said.headline(phrases.MAINTENANCE_TOPIC) if stock else "")
    if headline and own <= stock:
        return Reason(Cause.MAINTENANCE, f'it is headed "{headline}"')
    for sentence in said.sentences if not own and said.entries <= FEW_ENTRIES else ():
        is_of_the_site = not said.has_subject or phrases.SITE.found_in(sentence)
        tells = _tells_of_upkeep(sentence) or says_only(phrases.MAINTENANCE_HEADLINE, sentence)
        if tells and is_of_the_site:
            return Reason(Cause.MAINTENANCE, f'it says little but "{sentence[:LINE]}"')
    return None


def _sizes(said: Wording, news: Phrases, is_stock: Callable[[str], object]) -> tuple[int, int]:
    """Of the page's own sentences, and of those that any such notice has. An apology is neither."""
    own = stock = 0
    for sentence in said.sentences:
        if _FIGURE.search(sentence):
            own += len(sentence)
        elif says_only(news, sentence) or is_stock(sentence):
            stock += len(sentence)
        elif not phrases.APOLOGY.found_in(sentence):
            own += len(sentence)
    return own, stock


def _tells_of_upkeep(sentence: str) -> bool:
    if not phrases.UPKEEP.found_in(sentence):
        return False
    is_of_site = phrases.SITE.found_in(sentence) and phrases.IS_NOW.found_in(sentence)
    return bool(is_of_site or phrases.WE_ARE_WORKING.found_in(sentence))


def _bare(markdown: str) -> str:
    return plain(_MARKUP.sub(" ", markdown))
