"""Whether a page only takes the place of another.

A page that is lost by mistake is lost silently. So it must have little text of its own, and one
word is never enough: a headline needs the text, or the page's form, to bear it out.
"""

import re
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.core.policy.actions import is_in_reading_folder
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import split
from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.stand_ins import phrases
from hivecrawl.extraction.html.stand_ins.forms import Forms, Place
from hivecrawl.extraction.html.stand_ins.wording import Wording, read_wording

_LONGEST_MARKDOWN = 5000  # a longer page is not looked at
# Characters of a page's own text. The better the evidence, the more it may have.
_FORM, _NOTICE, _LINES, _LINE = 1500, 600, 300, 120
_FEW_ENTRIES = 4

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
    "maintenance-page": Cause.MAINTENANCE,  # Drupal
}
_ERROR_IN_PATH = re.compile(r"40[134]|410|50[0234]|not.?found|unavailable|maintenance|error", re.I)
_SIGN_IN_IN_URL = re.compile(r"(?<![a-z])(?:log|sign)[-_]?(?:in|on)(?![a-z])", re.IGNORECASE)


def stand_in(
    tree: LexborHTMLParser, url: str, declared: Declared, markdown: str, is_shell: bool
) -> Reason | None:
    """`is_shell` says that its scripts have yet to write it, so only a bot check shows."""
    status = declared.meta.get("prerender-status-code", "")
    if status in _DECLARED_STATUS:
        return Reason(_DECLARED_STATUS[status], f"its markup gives the status {status}")
    if len(markdown) > _LONGEST_MARKDOWN or "```" in markdown or tree.body is None:
        return None
    h1 = tree.css_first("h1")
    said = read_wording(declared.title, h1.text()[:1000] if h1 else "", markdown)
    if said.size > _FORM:
        return None
    forms = Forms(tree)
    if (check := _bot_check(said, forms)) or is_shell:
        return check
    for name in (tree.body.attributes.get("class") or "").split():
        if name in _BODY_CLASSES and said.size <= _NOTICE:
            return Reason(_BODY_CLASSES[name], f"its body has the class {name}")
    path = unquote(split(url).path)
    return _sign_in(said, forms, url) or _consent(said, forms, url) or _notice(said, path)


def _bot_check(said: Wording, forms: Forms) -> Reason | None:
    if service := forms.challenge():
        return Reason(Cause.BOT_CHECK, f"it holds a challenge by {service}")
    if said.size > _NOTICE:
        return None
    demand = phrases.BOT_DEMAND.found_in(said.text)
    is_announced = said.headline(phrases.BOT_HEADLINE) or said.headline(phrases.BOT_DEMAND)
    if demand and (is_announced or not said.has_subject):
        return Reason(Cause.BOT_CHECK, f'it says "{demand}"')
    is_bare = said.size <= _LINE and said.entries <= _FEW_ENTRIES
    if (demand or is_announced or is_bare) and forms.has_lone_captcha():
        return Reason(Cause.BOT_CHECK, "it holds little but a captcha")
    if said.size <= _LINES and (headline := said.headline(phrases.BOT_DEMAND)):
        return Reason(Cause.BOT_CHECK, f'it says "{headline}"')
    return None


def _sign_in(said: Wording, forms: Forms, url: str) -> Reason | None:
    topic = said.mentions(phrases.SIGN_IN_TOPIC)
    demand = said.size <= _NOTICE and phrases.SIGN_IN_DEMAND.found_in(said.text)
    is_bare = said.size <= _LINE and said.entries <= _FEW_ENTRIES
    is_named = topic or _SIGN_IN_IN_URL.search(url)
    # The less the words say, the nearer to the page's heart the form must be.
    place: Place = "central" if is_named or demand else "by the headline"
    if topic and is_bare:
        place = "anywhere"
    if (is_named or demand or is_bare) and forms.has_password(place):
        return Reason(Cause.SIGN_IN, "it asks for a password, and says little else")
    if is_bare and forms.posts_to_identity_provider():
        return Reason(Cause.SIGN_IN, "it only passes on to a sign-in service")
    if said.size > _LINES:
        return None
    if topic and forms.has_user_field():
        return Reason(Cause.SIGN_IN, f'it says "{topic}", and asks who you are')
    if demand and (said.headline(phrases.SIGN_IN_DEMAND) or said.headline(phrases.SIGN_IN_TOPIC)):
        is_about_it = is_in_reading_folder(split(url).path) and _SIGN_IN_IN_URL.search(url)
        return None if is_about_it else Reason(Cause.SIGN_IN, f'it says "{demand}"')
    if demand and is_bare and not said.has_subject:
        return Reason(Cause.SIGN_IN, f'it says "{demand}"')
    return None


def _consent(said: Wording, forms: Forms, url: str) -> Reason | None:
    is_named = said.mentions(phrases.CONSENT_TOPIC) or "consent" in url.lower()
    if is_named:
        is_asked = not said.text or bool(phrases.COOKIES.found_in(said.text))
    else:  # a banner may follow a page's own text, but here there is nothing before it
        opening = said.text.partition(". ")[0][:_LINE]
        is_asked = said.size <= _NOTICE and bool(phrases.COOKIES.found_in(opening))
    if is_asked and forms.has_accept_button("central" if is_named else "by the headline"):
        return Reason(Cause.CONSENT, "it asks to accept cookies, and says little else")
    return None


def _notice(said: Wording, path: str) -> Reason | None:
    """A notice of absence or of an outage has no form, only words and status codes."""
    is_named_so = bool(_ERROR_IN_PATH.search(path))
    if said.size > _NOTICE or (is_named_so and is_in_reading_folder(path)):
        return None
    # Where the URL has the headline's words or number, they may be the page's subject.
    is_brief = said.size <= _LINES and not is_named_so
    is_unheaded = said.size <= _LINE * 2 and not said.has_subject

    headline = said.headline(phrases.NOT_FOUND) or said.status("4(?:04|10)")
    sentence = phrases.NOT_FOUND.found_in(said.text)
    if headline and (sentence or is_brief or not said.size):
        return Reason(Cause.SAYS_GONE, f'it is headed "{headline}"')
    if sentence and is_unheaded and said.entries <= _FEW_ENTRIES:
        return Reason(Cause.SAYS_GONE, f'it says little but "{sentence}"')

    headline = said.headline(phrases.MAINTENANCE_HEADLINE) or said.status("50[234]")
    sentence = phrases.COME_BACK.found_in(said.text)
    if headline and (sentence or is_brief or not said.size):
        return Reason(Cause.MAINTENANCE, f'it is headed "{headline}"')
    outage = phrases.MAINTENANCE_HEADLINE.found_in(said.text)
    is_on_topic = said.headline(phrases.MAINTENANCE_TOPIC) or (
        is_unheaded and (outage or phrases.MAINTENANCE_TOPIC.found_in(said.text))
    )
    if is_on_topic and (sentence or (outage and is_unheaded)):
        return Reason(Cause.MAINTENANCE, f'it says little but "{sentence or outage}"')
    return None
