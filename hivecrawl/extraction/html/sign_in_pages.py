"""What a page shows of signing in: its form, its ways to sign out, and its messages."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlencode

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from hivecrawl.core import limits
from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.pages import ExtractOptions, Hop, Link
from hivecrawl.core.policy.logins import offers_sign_out
from hivecrawl.core.urls.parts import split
from hivecrawl.extraction.html.link_controls import labelled_hop
from hivecrawl.extraction.html.links import resolver
from hivecrawl.extraction.html.parse import parse

_USER_NAME = re.compile(r"user|login|mail|account|ident", re.IGNORECASE)
_SIGNS_UP = re.compile(r"regist|sign.?up|create.?account", re.IGNORECASE)
_SIGNS_IN = re.compile(r"(?:log|sign).?[io]n", re.IGNORECASE)
_CODE_NAME = re.compile(r"(?<![a-z])t?otp|2fa|twofa|two.?factor|mfa|authcode|oathtoken", re.I)
_ERRORS = "[class*=error i], [id*=error i], [class*=danger i], [class*=invalid i]"
_NOTICES = "[role=alert], [class*=alert i], [class*=flash i], [class*=warning i]"
_TEXT_BLOCKS = "p, li, h1, h2, h3, div:not(:has(div, p, li)), body:not(:has(div, p, li))"
_TYPED_IN = ("text", "email", "tel", "number")
_NEVER_SENT = ("button", "reset", "file")
_SUBMITS = ("submit", "image")
_MOST_MESSAGES = 200
_LONGEST_NOTICE = 10_000  # characters, with its menus


class Field(NamedTuple):
    kind: str  # an input's type, "select" or "textarea"
    name: str
    value: str
    autocomplete: str = ""


class SignInForm(NamedTuple):
    action: str
    is_posted: bool
    fields: list[Field]  # those that a browser sends when Enter is pressed
    password: Field
    user: Field | None
    encoding: str

    def filled(self, user: str | None, password: str) -> bytes:
        """The body of its request."""
        pairs = []
        for field in self.fields:
            typed = password if field is self.password else user if field is self.user else None
            pairs.append((field.name, field.value if typed is None else typed))
        return urlencode(pairs, encoding=self.encoding, errors="xmlcharrefreplace").encode()


class SignInPage:
    """Only the start of a large page is read, since this runs in the crawl's own process."""

    def __init__(self, body: bytes, url: str, content_type: str | None) -> None:
        self.url, is_html = url, "html" in (content_type or "html").lower()
        start = body[: limits.SIGN_IN_BYTES] if is_html else b""
        self._start, self._content_type = start, content_type
        self._encoding, text = html_to_unicode(content_type, start, url=url)
        try:
            self._tree = parse(text, content_type)
        except UnreadableError:
            self._tree = LexborHTMLParser("")
        self._tree.strip_tags(["script", "style", "template"])
        base = self._tree.css_first("base[href]")
        self._absolute = resolver(url, base.attributes["href"] if base else None, self._encoding)

    @cached_property
    def sign_outs(self) -> frozenset[str]:
        """The paths of the links and forms that sign out, and "" for such a button."""
        found = set()
        for node in self._tree.css("a, button, form[action]"):
            attributes = node.attributes
            hop = None if node.tag == "form" else labelled_hop(node, attributes)
            href = attributes.get("href") or attributes.get("action") or "#"
            if href.startswith(("#", "javascript:")):
                found.update([""] if hop == Hop.SIGN_OUT and len(href) < 2 else [])
            elif url := self._absolute(href):
                links = [Link(url, each, False) for each in (Hop.LINK, hop) if each]
                found.update([split(url).path] if offers_sign_out(self.url, links) else [])
        return frozenset(found)

    @cached_property
    def form(self) -> SignInForm | None:
        """The form with one password field. Beside it there may be one to register."""
        if not self._tree.css_first("input[type=password i]"):
            return None
        forms = (self._sign_in_form(form, controls) for form, controls in self._forms())
        return min(filter(None, forms), key=_unlikeliness, default=None)

    @cached_property
    def stands_in(self) -> str | None:
        """The cause, if it is a soft error such as "Login required", which may have no form."""
        from hivecrawl.extraction.html.read import read_html  # seldom needed outside a worker

        words = self._tree.body.text().split() if self._tree.body else []
        if self.sign_outs or not 0 < sum(map(len, words)) <= _LONGEST_NOTICE:
            return None
        return read_html(self._start, self.url, self._content_type, ExtractOptions()).stands_in

    @property
    def asks_for_code(self) -> bool:
        """Whether it has a field for a second factor, and none for a password."""
        fields = (field for node in self._tree.css("input") for field in _fields(node))
        return not self.form and any(
            "one-time-code" in field.autocomplete or _CODE_NAME.search(field.name)
            for field in fields
            if field.kind in _TYPED_IN
        )

    def new_error(self, earlier: "SignInPage") -> str:
        """The first text that is marked as an error, and that the earlier page lacked."""
        return self._new_text(_ERRORS, earlier)

    def message(self, earlier: "SignInPage") -> str:
        """What the site says to a form that was sent from the earlier page."""
        texts = (self._new_text(marks, earlier) for marks in (_ERRORS, _NOTICES, _TEXT_BLOCKS))
        return next(filter(None, texts), "")

    def _new_text(self, selector: str, earlier: "SignInPage") -> str:
        old = set(earlier._texts(selector))
        return next((text for text in self._texts(selector) if text and text not in old), "")

    def _texts(self, selector: str) -> Iterator[str]:
        for node in self._tree.css(selector)[:_MOST_MESSAGES]:
            if not node.css_first("input"):  # or it is the box around a field
                yield " ".join(node.text(separator=" ").split())

    def _forms(self) -> Iterator[tuple[LexborNode, list[LexborNode]]]:
        """Each form with its controls. One that opens between a table's rows is left empty."""
        forms = self._tree.css("form")
        by_id = {form.id: form for form in reversed(forms) if form.id}
        controls: dict[int, list[LexborNode]] = {form.mem_id: [] for form in forms}
        last, inside = None, set[int]()
        for node in self._tree.css("form, input, select, textarea, button"):
            if node.tag == "form":
                last, inside = node, {each.mem_id for each in node.traverse()}
            elif "disabled" not in node.attributes:
                is_own = last and (node.mem_id in inside or last.first_child is None)
                named = node.attributes.get("form")
                if owner := by_id.get(named) if named else last if is_own else None:
                    controls[owner.mem_id].append(node)
        return ((form, controls[form.mem_id]) for form in forms)

    def _sign_in_form(self, form: LexborNode, controls: list[LexborNode]) -> SignInForm | None:
        button = next((node for node in controls if _kind(node) in _SUBMITS), None)
        sent = (node for node in controls if node is button or _kind(node) not in _SUBMITS)
        fields = [field for node in sent for field in _fields(node)]
        passwords = [field for field in fields if field.kind == "password"]
        own, pressed = form.attributes, button.attributes if button else {}
        label = f"{own.get('id')} {own.get('class')} {own.get('action')} {pressed.get('name')}"
        said = f"{pressed.get('value')} {button.text() if button else ''}"
        verdicts = (
            text for text in (said, label) if _SIGNS_IN.search(text) or _SIGNS_UP.search(text)
        )
        if len(passwords) != 1 or not _SIGNS_IN.search(next(verdicts, "sign in")):
            return None
        href = pressed.get("formaction") or own.get("action")
        if not (action := self._absolute(href) if href else self.url):
            return None
        is_posted = (pressed.get("formmethod") or own.get("method") or "").lower() == "post"
        user = _user_field(fields[: fields.index(passwords[0])])
        return SignInForm(action, is_posted, fields, passwords[0], user, self._encoding)


def _unlikeliness(form: SignInForm) -> tuple[bool, bool, int]:
    is_new = "new-password" in form.password.autocomplete
    return is_new, not form.is_posted, abs(sum(f.kind in _TYPED_IN for f in form.fields) - 1)


def _user_field(before: list[Field]) -> Field | None:
    """Of the fields before the password, the nearest that is marked or named as the user's."""

    def likelihood(field: Field) -> tuple[bool, bool]:
        is_named = field.kind == "email" or bool(_USER_NAME.search(field.name))
        return "username" in field.autocomplete, is_named

    return max((f for f in reversed(before) if f.kind in _TYPED_IN), key=likelihood, default=None)


def _kind(node: LexborNode) -> str:
    default = {"input": "text", "button": "submit"}.get(node.tag or "")
    return (node.attributes.get("type") or default).lower() if default else node.tag or ""


def _fields(node: LexborNode) -> list[Field]:
    """What a control adds to its form's data, by the HTML standard."""
    attributes, kind = node.attributes, _kind(node)
    name, values = attributes.get("name") or "", [attributes.get("value") or ""]
    if kind == "image":
        return [Field(kind, f"{name}.{axis}".lstrip("."), "0") for axis in "xy"]
    if not name or kind in _NEVER_SENT:
        return []
    if kind in ("checkbox", "radio"):
        values = [attributes.get("value", "on") or ""] if "checked" in attributes else []
    elif kind == "textarea":
        values = [node.text()]
    elif kind == "select":
        chosen = node.css("option[selected]")
        chosen = chosen if "multiple" in attributes else chosen[-1:] or node.css("option")[:1]
        values = [option.attributes.get("value", option.text().strip()) or "" for option in chosen]
    return [Field(kind, name, value, attributes.get("autocomplete") or "") for value in values]
