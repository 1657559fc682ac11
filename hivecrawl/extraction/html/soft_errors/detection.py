"""Recognise a soft 404, a maintenance page, a sign-in form or a bot check that answers 200.

A page that is lost by mistake is lost silently. So it must have little text of its own, and one
word is never enough: a headline needs the text, or the page's form, to bear it out.
"""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.core.platforms import PLATFORMS
from hivecrawl.core.policy.action_words import ARTICLE_FOLDERS
from hivecrawl.core.policy.actions import is_topic, segments_of, squeezed
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import split
from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.soft_errors import phrases
from hivecrawl.extraction.html.soft_errors.forms import Forms, Place, is_posted, is_sent
from hivecrawl.extraction.html.soft_errors.page_text import (
    FEW_ENTRIES,
    FORM,
    LINE,
    LINES,
    NOTICE,
    Wording,
    plain,
    read_wording,
    says_only,
)
from hivecrawl.extraction.html.soft_errors.phrases import Phrases

_LONGEST_MARKDOWN = 5000  # a longer page is not looked at

_DECLARED_STATUS = {
    "401": Cause.SIGN_IN,
    "404": Cause.SAYS_GONE,
    "410": Cause.SAYS_GONE,
    "503": Cause.MAINTENANCE,
}
_NOT_FOUND_CLASSES = {name for platform in PLATFORMS for name in platform.not_found_classes}
_SIGN_IN_IN_URL = lazy_pattern(r"(?<![a-z])(?:log|sign)[-_]?(?:in|on)(?![a-z-])", re.IGNORECASE)

_FIGURE = re.compile(r"(?<!\S)(?!(?:404|410|50[0234])\b)[$€£]?\d")  # a date or a price is a fact
_BYLINE = "article time, main time, [rel=author], [itemprop=author], .byline"
# A pattern that starts with a set is searched for much faster.
_MARKUP = re.compile(r"[`#|-](?:(?<=^`)``\w*|(?<=^#)#* |(?<=-)--+|(?<=[|`]))", re.MULTILINE)
_OPENING = 1500


def soft_error(
    tree: LexborHTMLParser, url: str, declared: Declared, markdown: str, is_shell: bool
) -> Reason | None:
    """Why the page is a soft error, or None.

    `is_shell` says that its scripts have yet to write it, so only a bot check can show.
    """
    status = declared.meta.get("prerender-status-code", "")
    if status in _DECLARED_STATUS:
        return Reason(_DECLARED_STATUS[status], f"its markup gives the status {status}")
    if found := crash(tree, declared, markdown):
        return found
    if len(markdown) > _LONGEST_MARKDOWN or "```" in markdown or tree.body is None:
        return None
    h1 = tree.css_first("h1")
    said = read_wording(declared.title, h1.text()[:1000] if h1 else "", markdown)
    if said.size > FORM:
        return None
    forms = Forms(tree)
    if (check := _bot_check(said, forms)) or is_shell:
        return check
    for name in (tree.body.attributes.get("class") or "").split():
        if name in _NOT_FOUND_CLASSES and said.size <= NOTICE:
            return Reason(Cause.SAYS_GONE, f"its body has the class {name}")
    return _sign_in(said, forms, url) or _consent(said, forms, url) or notice(said, tree, url)


def _bot_check(said: Wording, forms: Forms) -> Reason | None:
    if service := forms.challenge():
        return Reason(Cause.BOT_CHECK, f"it holds a challenge by {service}")
    if said.size > NOTICE:
        return None
    demand = phrases.BOT_DEMAND.found_in(said.text)
    is_announced = said.clause(phrases.BOT_HEADLINE) or said.clause(phrases.BOT_DEMAND)
    if demand and (is_announced or not said.has_subject):
        return Reason(Cause.BOT_CHECK, f'it says "{demand}"')
    is_bare = not said.size and said.entries <= FEW_ENTRIES
    if (demand or is_announced or is_bare) and forms.has_lone_captcha():
        return Reason(Cause.BOT_CHECK, "it holds little but a captcha")
    headline = said.clause(phrases.BOT_DEMAND)
    if headline and said.size <= LINES and not said.heading.endswith("?"):  # an essay may ask so
        return Reason(Cause.BOT_CHECK, f'it says "{headline}"')
    return None


def _sign_in(said: Wording, forms: Forms, url: str) -> Reason | None:
    topic = said.mentions(phrases.SIGN_IN_TOPIC)
    demand = said.size <= NOTICE and phrases.SIGN_IN_DEMAND.found_in(said.text)
    is_bare = said.size <= LINE and said.entries <= FEW_ENTRIES
    is_named = topic or _SIGN_IN_IN_URL.search(url)
    # The less the words say, the nearer to the page's heart the form must be.
    place: Place = "central" if is_named or demand else "by the headline"
    if topic and is_bare:
        place = "anywhere"
    fields = forms.passwords(place) if is_named or demand or is_bare else []
    if not (is_named or demand):  # a tool, or a manual's example, sends it nowhere
        fields = list(filter(is_sent, fields))
    if said.size and is_subject(said, url) and not any(map(is_posted, fields)):
        return None
    if fields:
        return Reason(Cause.SIGN_IN, "it asks for a password, and says little else")
    if is_bare and forms.posts_to_identity_provider():
        return Reason(Cause.SIGN_IN, "it only passes on to a sign-in service")
    if said.size > LINES:
        return None
    if phrases.SIGN_IN_TOPIC.pattern.match(topic) and forms.has_user_field():
        return Reason(Cause.SIGN_IN, f'it says "{topic}", and asks who you are')
    stock = (phrases.SIGN_IN_DEMAND, phrases.ADDRESS, phrases.APOLOGY)
    if not (demand and all(any(p.found_in(s) for p in stock) for s in said.sentences)):
        return None
    *folders, name = segments_of(split(url).path) or [""]
    is_headed = said.headline(phrases.SIGN_IN_TOPIC) and not is_topic(folders, name)
    if is_headed or said.headline(phrases.SIGN_IN_DEMAND) or (is_bare and not said.has_subject):
        return Reason(Cause.SIGN_IN, f'it says "{demand}"')
    return None


def _consent(said: Wording, forms: Forms, url: str) -> Reason | None:
    """Find a cookie wall. A cookie policy may have the button, but is not named for consent."""
    is_named = said.mentions(phrases.CONSENT_TOPIC) or "consent" in url.lower()
    is_asked = is_named and (not said.text or phrases.COOKIES.found_in(said.text))
    if is_asked and forms.has_accept_button():
        return Reason(Cause.CONSENT, "it asks to accept cookies, and says little else")
    return None


def crash(tree: LexborHTMLParser, declared: Declared, markdown: str) -> Reason | None:
    """Find a server's crash message. A page that quotes one has a headline, or words around it."""
    opening = _bare(markdown[:LINES])
    is_crash = bool(phrases.CRASH_PAGE.pattern.match(opening)) and not tree.css_first(_BYLINE)
    may_be_trace = not (is_crash or tree.css_first("h1, h2"))
    if may_be_trace and phrases.TRACE.pattern.match(_bare(markdown[:_OPENING])):
        is_untitled = declared.title.lower() in ("", "error")
        is_crash = is_untitled or bool(phrases.TRACE_END.found_in(_bare(markdown[-LINE:])))
    # The message is not repeated, since it may hold a password.
    return Reason(Cause.MAINTENANCE, "it is only a server's crash message") if is_crash else None


def notice(said: Wording, tree: LexborHTMLParser, url: str) -> Reason | None:
    """Find a notice that the page is missing or the site is down."""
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
    headline = said.headline(phrases.NOT_FOUND)
    is_of_the_page = not said.has_subject or said.clause(phrases.NOT_FOUND)
    if not (headline or is_of_the_page):
        return None
    own, stock = _sizes(said, phrases.NOT_FOUND, phrases.ADDRESS.found_in)
    if headline and own <= stock:
        return Reason(Cause.SAYS_GONE, f'it is headed "{headline}"')
    sentence = next((s for s in said.sentences if says_only(phrases.NOT_FOUND, s)), "")
    if sentence and is_of_the_page and not own and said.entries <= FEW_ENTRIES:
        return Reason(Cause.SAYS_GONE, f'it says little but "{sentence}"')
    return None


def _outage(said: Wording) -> Reason | None:
    def is_stock(sentence: str) -> bool:
        usual = [phrases.COME_BACK, phrases.ADDRESS]
        usual += [phrases.UPKEEP] if phrases.SITE.found_in(said.heading) else []
        return any(each.found_in(sentence) for each in usual) or _tells_of_upkeep(sentence)

    def tells(sentence: str) -> bool:
        if said.has_subject and not phrases.SITE.found_in(sentence):
            return False
        return _tells_of_upkeep(sentence) or says_only(phrases.MAINTENANCE_HEADLINE, sentence)

    headline = said.headline(phrases.MAINTENANCE_HEADLINE)
    headline = headline or (said.heading if _tells_of_upkeep(said.heading) else "")
    topic = said.headline(phrases.MAINTENANCE_TOPIC)
    sentence = next(filter(tells, said.sentences), "") if said.entries <= FEW_ENTRIES else ""
    if not (headline or topic or sentence):
        return None
    own, stock = _sizes(said, phrases.MAINTENANCE_HEADLINE, is_stock)
    headline = headline or (topic if stock else "")
    if headline and own <= stock:
        return Reason(Cause.MAINTENANCE, f'it is headed "{headline}"')
    if sentence and not own:
        return Reason(Cause.MAINTENANCE, f'it says little but "{sentence[:LINE]}"')
    return None


def _sizes(said: Wording, news: Phrases, is_stock: Callable[[str], object]) -> tuple[int, int]:
    """The sizes of the page's own sentences and of stock ones. An apology counts as neither."""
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
