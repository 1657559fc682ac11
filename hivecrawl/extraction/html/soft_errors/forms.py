"""The fields, buttons and widgets of a page, and whether they are its business or beside it."""

import re
from typing import Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.soft_errors.phrases import ACCEPT

Place = Literal["anywhere", "central", "by the headline"]

# Only what these services put on the page that blocks. Their sensors are on ordinary pages too.
_CHALLENGES = {
    "Cloudflare": "script[src*='/challenge-platform/'][src*=orchestrate],"
    " #challenge-error-text, #cf-challenge-running, form[action*=__cf_chl]",
    "Anubis": "#anubis_challenge",
    "DataDome": "script[src*='captcha-delivery.com'], iframe[src*='captcha-delivery.com']",
    "HUMAN": "#px-captcha",
    "Imperva": "iframe[src*=_Incapsula_Resource]",
    "Akamai": "#sec-if-cpt-container, #sec-cpt-if",
    "AWS WAF": "html:has(script[src*='awswaf.com']) #challenge-container",
    "DDoS-Guard": "script[src*='ddos-guard/js-challenge']",
}
_ANY_CHALLENGE = ", ".join(_CHALLENGES.values())
_CAPTCHAS = (
    ".g-recaptcha, .h-captcha, .cf-turnstile, .frc-captcha, .smart-captcha, altcha-widget,"
    " img[src*=captcha i], form[action*=captcha i]"
)
_USER_FIELDS = (
    "input[type=email], input[autocomplete*=username], input[name*=user i]:not([type=hidden]),"
    " input[name*=login i]:not([type=hidden]), input[name=identifier]"
)
_PASSWORD = "input[type=password i]"
_FIELDS = "textarea, select, input:not([type]), input[type=text], input[type=email]"
_SIDE_TAGS = ("aside", "nav", "header", "footer", "dialog", "details", "template")
_SIDE_NAME = lazy_pattern(
    r"side|widget|modal|dialog|popup|dropdown|banner|navbar|menu|header|footer|comment|respond"
    r"|newsletter|cookie|consent|gdpr|display: ?none",
    re.IGNORECASE,
)
_MOST_LOOKED_AT = 50
_MOST_ANCESTORS = 40


class Forms:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        # A box that holds the headline is no sidebar, whatever its name.
        headline = tree.css_first("h1")
        self._spine = {node.mem_id for node in _upwards(headline)}
        self._story = headline.parent if headline else None
        self._main = tree.css_first("main, [role=main]")

    def challenge(self) -> str | None:
        """The service whose challenge the page holds, unless it guards a message to be sent."""
        if not self._tree.css_first(_ANY_CHALLENGE) or self._find(
            "form textarea[name]:not([name*=captcha])"
        ):
            return None
        return next(name for name, marks in _CHALLENGES.items() if self._tree.css_first(marks))

    def has_lone_captcha(self) -> bool:
        """A captcha that guards a form with other fields is that form's, and not the page's."""
        if not self._find(_CAPTCHAS):
            return False
        fields = (field.attributes for field in self._find(_FIELDS))
        return all("captcha" in f"{field.get('name')}{field.get('id')}".lower() for field in fields)

    def passwords(self, place: Place) -> list[LexborNode]:
        """A form that asks twice sets a password, and signs nobody in."""
        fields = self._find(_PASSWORD, place)[:_MOST_LOOKED_AT]
        return [f for f in fields if not (form := _form_of(f)) or len(form.css(_PASSWORD)) == 1]

    def has_user_field(self) -> bool:
        return bool(self._find(_USER_FIELDS)) and not self._find("textarea")

    def posts_to_identity_provider(self) -> bool:
        return self._tree.css_first("input[name=SAMLRequest]") is not None

    def has_accept_button(self) -> bool:
        if self._find("form[action*=consent i]"):
            return True
        buttons = self._find("button, input[type=submit], a[role=button]")
        labels = (f"{node.text()} {node.attributes.get('value')}".lower() for node in buttons)
        return any(ACCEPT.found_in(label) for label in labels)

    def _find(self, selector: str, place: Place = "central") -> list[LexborNode]:
        if place == "anywhere":
            return self._tree.css(selector)
        box = (place == "by the headline" and self._story) or self._main or self._tree
        nodes = box.css(selector)[:_MOST_LOOKED_AT]
        return [node for node in nodes if not any(map(self._is_side, _upwards(node)))]

    def _is_side(self, node: LexborNode) -> bool:
        if node.mem_id in self._spine:
            return False
        attributes = node.attributes
        names = " ".join(attributes.get(key) or "" for key in ("class", "id", "role", "style"))
        return node.tag in _SIDE_TAGS or "hidden" in attributes or bool(_SIDE_NAME.search(names))


def is_posted(field: LexborNode) -> bool:
    form = _form_of(field)
    return form is not None and (form.attributes.get("method") or "").lower() == "post"


def is_sent(field: LexborNode) -> bool:
    return is_posted(field) or bool(_form_of(field) and field.attributes.get("name"))


def _form_of(field: LexborNode) -> LexborNode | None:
    return next((node for node in _upwards(field) if node.tag == "form"), None)


def _upwards(node: LexborNode | None) -> list[LexborNode]:
    nodes: list[LexborNode] = []
    while node and node.tag not in ("body", "html") and len(nodes) < _MOST_ANCESTORS:
        nodes.append(node)
        node = node.parent
    return nodes
