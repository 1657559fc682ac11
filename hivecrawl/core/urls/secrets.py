"""Which parameters of a typed URL are secrets, and how to find a secret that is echoed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from html import escape
from urllib.parse import unquote

from hivecrawl.core.errors import OptionError
from hivecrawl.core.urls import expansion
from hivecrawl.core.urls.parts import split, without_parameters

PLACEHOLDER = re.compile(r"hivecrawl-secret-\d+")
ACCOUNT_KEY = "hivecrawl-secret-0"  # stands for a key that the site gave; typed ones count from 1

# Names are matched in lower case, without their punctuation.
_SECRET = re.compile(
    r".*((access|auth|api|private|personal|refresh|bearer|session|security|secret|job|feed|rss)token"
    r"|(api|access|auth|secret|private|subscription|license)key|password|passwd|secret|signature)"
    r"|idtoken|passphrase|passcode|pwd|jwt|hmac|authorization|x(amz|goog)credential"
)
_OFTEN_SECRET = re.compile(r"(?!.*(page|next|continuation|cursor|skip|sync)).*token|auth|pass|sig")
_SOMETIMES_SECRET = re.compile(r"(app|user|client|consumer)?key|appid")
_SIGNATURE = re.compile(r".*signature|sig")
# What a signed URL states about its signature. It is no secret, but changes with each signing.
_SIGNING_TERM = re.compile(
    r"x(amz|goog).*|expires|policy|keypairid|(aws|google)access(key)?id"
    r"|oauth(nonce|timestamp)|s[eprtv]|spr|sk(oid|tid|[estv])"
)
# In a template a value may hold groups, or stand inside one.
_TYPED_PAIR = re.compile(
    r"(?<=[?&#])([^?&#={}|]*)=([^&#{}|]*+(?=[^{}]*\})|(?:\{[^{}]*\}|[^&#{}])*)"
)
# A bare `token` may also name a class or a coin: ERC20Burnable, or a contract's address.
_PUBLIC_NAME = re.compile(
    r"(?!.*(?i:secret|pass))(?=.*[A-Z](?:[aeiouy][a-z]{3}|[a-z][aeiouy][a-z]{2}))"
    r"(?:[A-Z][a-z]{2,}+|[A-Z]{2,5}(?![a-z])\d{0,4}+|V\d){2,5}|0x[0-9a-fA-F]{40}"
)
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_GENERATED = re.compile(r"[\w.~+/=-]{16,}", re.ASCII)
_CHANGE_OF_KIND = re.compile(r"(?=[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z])")


def placeholder(number: int) -> str:
    return f"hivecrawl-secret-{number}"


def is_typed_secret(value: str) -> bool:
    """Whether it is the placeholder of a token that the user gave."""
    return value != ACCOUNT_KEY and bool(PLACEHOLDER.fullmatch(value))


def is_secret(name: str, value: str) -> bool:
    name, value = _plain(name), unquote(value)
    if not value or PLACEHOLDER.fullmatch(value):
        return False
    if name == "token" and _PUBLIC_NAME.fullmatch(value):
        return False
    if _OFTEN_SECRET.fullmatch(name) and len(value) >= 8 and _is_distinctive(value):
        return True
    if _SOMETIMES_SECRET.fullmatch(name):
        return _looks_random(value)
    return bool(_SECRET.fullmatch(name))


def is_generated_key(name: str, value: str) -> bool:
    """Whether a parameter that a site wrote may be a key. A signature opens only its own URL."""
    if _SIGNATURE.fullmatch(_plain(name)) or not _GENERATED.fullmatch(unquote(value)):
        return False
    is_id = _UUID.fullmatch(value) and _SOMETIMES_SECRET.fullmatch(_plain(name))
    return is_secret(name, value) and _looks_random(unquote(value)) and not is_id


def names_a_credential(name: str) -> bool:
    """As `api_key` does. A `key` or a `token` may as well pick a document."""
    return bool(_SECRET.fullmatch(_plain(name)))


def tokens_in(url: str) -> list[tuple[str, str]]:
    """The names and values of a URL's secret parameters, as they are written."""
    pairs = (pair.partition("=")[::2] for pair in split(url).query.split("&"))
    return [pair for pair in pairs if is_secret(*pair)]


def without_tokens(url: str) -> str:
    unwanted = _unwanted([pair.partition("=")[::2] for pair in split(url).query.split("&")])
    return without_parameters(url, lambda pair: pair.partition("=")[::2] in unwanted)


def without_typed_tokens(typed: str) -> str:
    """The same for a template, or for text that may be no URL at all."""
    found = list(_TYPED_PAIR.finditer(typed))
    pairs = [(match[1], _first_form(match[2])) for match in found]
    unwanted = _unwanted(pairs)
    for match, pair in reversed(list(zip(found, pairs, strict=True))):
        if pair in unwanted:
            start, end = match.span()
            is_last = typed[end : end + 1] != "&"
            typed = (
                typed[: start - 1] + typed[end:] if is_last else typed[:start] + typed[end + 1 :]
            )
    return typed


class Mask:
    """Replaces a secret, however it is escaped. `lead` is what stands before it in a URL."""

    def __init__(self, lead: str, value: str, replacement: str) -> None:
        self._lead, self.value, self.replacement = lead, value, replacement
        self.clue = max(re.findall(r"[A-Za-z0-9]*", value), key=len).encode()  # never escaped

    def apply(self, data: bytes) -> bytes:
        return self._pattern.sub(rb"\1" + self.replacement.encode(), data)

    @cached_property
    def _pattern(self) -> re.Pattern[bytes]:
        value = _any_spelling(self.value)
        if _is_distinctive(self.value):
            return re.compile(f"(){value}".encode())
        # A password such as `admin` is also a word of the page.
        return re.compile(rf"({_any_spelling(self._lead)}){value}(?![\w-])".encode())


def hide(data: bytes, masks: Iterable[Mask]) -> bytes:
    """The longest secret goes first, since it may hold a shorter one."""
    for mask in sorted((m for m in masks if m.clue in data), key=lambda m: -len(m.value)):
        data = mask.apply(data)
    return data


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", unquote(name).lower())


def _unwanted(pairs: list[tuple[str, str]]) -> set[tuple[str, str]]:
    secret = {pair for pair in pairs if is_secret(*pair)}
    if any(_SIGNATURE.fullmatch(_plain(name)) for name, _ in secret):
        return secret | {pair for pair in pairs if _SIGNING_TERM.fullmatch(_plain(pair[0]))}
    return secret


def _first_form(template: str) -> str:
    with suppress(OptionError):
        return next(filter(None, expansion.expand(template)), "")
    return template


def _is_distinctive(value: str) -> bool:
    """Whether it is unlikely to be a word or a number of some page."""
    return len(value) >= (12 if value.isalpha() or value.isdigit() else 6)


def _looks_random(value: str) -> bool:
    """Names and ids keep letters, capitals and digits apart; generated keys mix them."""
    changes = len(_CHANGE_OF_KIND.findall(value))
    return len(value) >= 8 and changes >= max(3, min(len(value), 25) // 5)


def _any_spelling(text: str) -> str:
    return "".join(c if c.isascii() and c.isalnum() else _escapes_of(c) for c in text)


def _escapes_of(character: str) -> str:
    """As URLs, HTML and JSON write it. In a query, a plus and a space are one."""
    forms = []
    for each in "+ " if character in "+ " else character:
        forms += [re.escape(escape(each)), rf"\\?{re.escape(each)}"]
        forms.append("".join(f"%(?:25)?{byte:02x}" for byte in each.encode()))
        forms += [f"&#0*{ord(each)};", f"&#x0*{ord(each):x};", rf"\\u{ord(each):04x}"]
    return f"(?i:{'|'.join(reversed(forms))})"
