"""Notices of absence, of an outage or of a crash. They have no form, only words and codes."""

import re

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.core.policy.action_words import ARTICLE_FOLDERS
from hivecrawl.core.policy.actions import is_topic, segments_of, squeezed
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import split
from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.stand_ins import phrases
from hivecrawl.extraction.html.stand_ins.wording import (
    FEW_ENTRIES,
    LINE,
    LINES,
    NOTICE,
    Wording,
    plain,
)

_ERROR_IN_PATH = re.compile(r"40[134]|410|50[0234]|not.?found|unavailable|maintenance|error", re.I)
_REPORT_PATH = re.compile(r"/(?:issues?|bugs?|tickets?|questions|threads?|topics?|kb|t)/.*\d")
_BYLINE = "article time, main time, [rel=author], [itemprop=author], .byline"
_SENTENCE_END = re.compile(r"[.!?](?: |$)|[。！]")
_MARKUP = re.compile(r"^```\w*|^#+ |-{3,}|[|`]", re.MULTILINE)
_SHORTEST_EXPLANATION = 50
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


def notice(said: Wording, tree: LexborHTMLParser, declared: Declared, url: str) -> Reason | None:
    if said.size > NOTICE:
        return None
    path = split(url).path
    # Where the URL has an error's words or number, they may be the page's subject.
    is_brief = not said.size or (said.size <= LINES and not _ERROR_IN_PATH.search(path))
    found = _absence(said, is_brief) or _outage(said, is_brief)
    return found if found and not _is_its_subject(said, tree, declared, url) else None


def _absence(said: Wording, is_brief: bool) -> Reason | None:
    headline = said.headline(phrases.NOT_FOUND) or said.status("4(?:04|10)")
    sentence = phrases.NOT_FOUND.found_in(said.text)
    if headline and (sentence or is_brief):
        return Reason(Cause.SAYS_GONE, f'it is headed "{headline}"')
    if sentence and _is_unheaded(said) and said.entries <= FEW_ENTRIES:
        return Reason(Cause.SAYS_GONE, f'it says little but "{sentence}"')
    return None


def _outage(said: Wording, is_brief: bool) -> Reason | None:
    headline = said.headline(phrases.MAINTENANCE_HEADLINE) or said.status("50[234]")
    headline = headline or next(filter(_tells_of_upkeep, said.clauses), "")
    sentence = phrases.COME_BACK.found_in(said.text)
    if headline and (sentence or is_brief):
        return Reason(Cause.MAINTENANCE, f'it is headed "{headline}"')
    outage = _is_unheaded(said) and phrases.MAINTENANCE_HEADLINE.found_in(said.text)
    is_on_topic = said.headline(phrases.MAINTENANCE_TOPIC) or (
        _is_unheaded(said) and phrases.MAINTENANCE_TOPIC.found_in(said.text)
    )
    if outage or (is_on_topic and sentence):
        return Reason(Cause.MAINTENANCE, f'it says little but "{sentence or outage}"')
    # Under any other headline, one sentence on something else makes the notice a mere banner.
    sentences = [part for part in _SENTENCE_END.split(said.text) if part.strip()]
    upkeep = next(filter(_tells_of_upkeep, sentences), "")
    is_all = all(part == upkeep or _is_polite(part) for part in sentences)
    if upkeep and is_all and said.size <= LINES and said.entries <= FEW_ENTRIES:
        return Reason(Cause.MAINTENANCE, f'it says little but "{upkeep.strip()[:LINE]}"')
    return None


def _is_its_subject(said: Wording, tree: LexborHTMLParser, declared: Declared, url: str) -> bool:
    """Whether the page explains or reports the error that it is headed by."""
    path = split(url).path
    *folders, name = segments_of(path) or [""]
    is_filed = is_topic(folders, name) or not ARTICLE_FOLDERS.isdisjoint(folders)
    slug, heading = squeezed(name.partition(".")[0]), squeezed(said.heading)
    is_telling = len(slug) > len(heading) / 2 or _ERROR_IN_PATH.search(slug)
    is_named = bool(folders and is_telling) and slug in heading
    if is_filed and is_named and said.size:
        return True
    if not said.heading or _is_polite(said.text) or phrases.ADDRESS.found_in(said.text):
        return False
    if is_filed and _ERROR_IN_PATH.search(path) and said.size:
        return True
    if said.size < _SHORTEST_EXPLANATION:
        return False
    if is_named or tree.css_first(_BYLINE) or "article:published_time" in declared.meta:
        return True
    # Weaker signs, which a site's own notice may show too. They need text in a language that
    # is known here, and that does not repeat the headline.
    is_known = said.headline(phrases.NOT_FOUND) or said.headline(phrases.MAINTENANCE_HEADLINE)
    echoes = (phrases.NOT_FOUND, phrases.MAINTENANCE_HEADLINE, phrases.UPKEEP)
    if not is_known or any(echo.found_in(said.text) for echo in echoes):
        return False
    canonicals = (link.get("href") for link in declared.links if link.get("rel") == "canonical")
    is_upkeep = phrases.UPKEEP.found_in(said.heading)
    return not is_upkeep and bool(_REPORT_PATH.search(path) or {url, path} & set(canonicals))


def _tells_of_upkeep(sentence: str) -> bool:
    if not phrases.UPKEEP.found_in(sentence):
        return False
    is_of_site = phrases.SITE.found_in(sentence) and phrases.IS_NOW.found_in(sentence)
    return bool(is_of_site or phrases.WE_ARE_WORKING.found_in(sentence))


def _is_polite(text: str) -> bool:
    return bool(phrases.APOLOGY.found_in(text) or phrases.COME_BACK.found_in(text))


def _is_unheaded(said: Wording) -> bool:
    return said.size <= LINE * 2 and not said.has_subject


def _bare(markdown: str) -> str:
    return plain(_MARKUP.sub(" ", markdown))
