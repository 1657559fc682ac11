"""Whether a page only takes the place of another.

A page that is lost by mistake is lost silently. So it must have little text of its own, and one
word is never enough: a headline needs the text, or the page's form, to bear it out.
"""

import re

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.core.policy.actions import is_topic, segments_of
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import split
from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.stand_ins import phrases
from hivecrawl.extraction.html.stand_ins.forms import Forms, Place, is_posted, is_sent
from hivecrawl.extraction.html.stand_ins.notices import crash, is_subject, notice
from hivecrawl.extraction.html.stand_ins.wording import (
    FEW_ENTRIES,
    FORM,
    LINE,
    LINES,
    NOTICE,
    Wording,
    read_wording,
)

_LONGEST_MARKDOWN = 5000  # a longer page is not looked at

_DECLARED_STATUS = {
    "401": Cause.SIGN_IN,
    "404": Cause.SAYS_GONE,
    "410": Cause.SAYS_GONE,
    "503": Cause.MAINTENANCE,
}
_BODY_CLASSES = {
    "error404": Cause.SAYS_GONE,  # WordPress
    "template-404": Cause.SAYS_GONE,  # Shopify
    "cms-no-route": Cause.SAYS_GONE,  # Magento
    "cms-noroute-index": Cause.SAYS_GONE,
}
_SIGN_IN_IN_URL = re.compile(r"(?<![a-z])(?:log|sign)[-_]?(?:in|on)(?![a-z-])", re.IGNORECASE)


def stand_in(
    tree: LexborHTMLParser, url: str, declared: Declared, markdown: str, is_shell: bool
) -> Reason | None:
    """`is_shell` says that its scripts have yet to write it, so only a bot check shows."""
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
        if name in _BODY_CLASSES and said.size <= NOTICE:
            return Reason(_BODY_CLASSES[name], f"its body has the class {name}")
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
    """A page that only tells of cookies may have the button too, but is not named for consent."""
    is_named = said.mentions(phrases.CONSENT_TOPIC) or "consent" in url.lower()
    is_asked = is_named and (not said.text or phrases.COOKIES.found_in(said.text))
    if is_asked and forms.has_accept_button():
        return Reason(Cause.CONSENT, "it asks to accept cookies, and says little else")
    return None
