"""Checks of single option values. Each returns the value or raises ValueError."""

import json
import re
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from hivecrawl.core.urls import expansion
from hivecrawl.core.urls.parts import is_web
from hivecrawl.core.urls.prefixes import accepted_urls
from hivecrawl.core.urls.seeds import make_seed, without_secret

_HEADER = re.compile(r"[\w!#$%&'*+.^`|~-]+ *:[^\x00-\x08\x0a-\x1f\x7f]*", re.ASCII)
_LANGUAGES = re.compile(r"\w{3,40}(\+\w{3,40})*", re.ASCII)
_MOST_HOSTNAMES = 1000
_UNITS = {
    "s sec secs second seconds": 1,
    "m min mins minute minutes": 60,
    "h hr hrs hour hours": 3600,
    "d day days": 86400,
    "w week weeks": 604800,
}
_SECONDS = {name: seconds for names, seconds in _UNITS.items() for name in names.split()}
_TERM = re.compile(r"([0-9]{1,12}(?:\.[0-9]+)?) ?([a-z]+) *")


def pattern(text: str | None) -> str | None:
    try:
        re.compile(text or "")
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"not a regular expression ({error})") from None
    return text


def selector(text: str | None) -> str | None:
    if text is not None:
        from selectolax.lexbor import LexborHTMLParser, SelectolaxError

        try:
            LexborHTMLParser("").css(text)
        except SelectolaxError:
            raise ValueError("not a CSS selector") from None
    return text


def languages(value: Any) -> str:
    """liteparse takes a name of two letters for another, whose data it might then download."""
    text = str(value).strip()
    if text.lower() in ("off", "none", "false", "no", "0", ""):
        return "off"
    if text.lower() in ("true", "yes") or not _LANGUAGES.fullmatch(text):
        raise ValueError("must be off, or Tesseract's names of languages, such as eng or eng+deu")
    return text


def folder(text: str | None) -> str | None:
    """Absolute, since a project may be refreshed from another folder."""
    return text and str(Path(text).expanduser().absolute())


def seconds_in(text: str) -> float:
    """ISO 8601 (`P1DT2H`), or as people type it (`12h`, `1d 6h`)."""
    typed = text.strip().lower()
    if typed == "0":
        return 0
    terms = _TERM.findall(typed)
    if terms and not _TERM.sub("", typed) and all(unit in _SECONDS for _, unit in terms):
        return sum(float(number) * _SECONDS[unit] for number, unit in terms)
    try:
        if typed.startswith("p"):
            return TypeAdapter(timedelta).validate_python(typed.upper()).total_seconds()
    except (ValueError, OverflowError):
        pass
    raise ValueError(f"{text!r} is not a duration such as 12h, 30m, 7d or P1DT2H")


def duration(text: str) -> str:
    seconds_in(text)
    return text


def prefixes(entries: tuple[str, ...]) -> tuple[str, ...]:
    """Credentials mean nothing in a prefix, and must not be saved with it."""
    entries = tuple(map(without_secret, entries))
    for entry in entries:
        accepted_urls(entry)
    return entries


def sign_in_url(text: str | None) -> str | None:
    if text is None:
        return None
    seed = make_seed(text.strip())
    if seed.credentials or seed.with_tokens or not is_web(seed.url):
        raise ValueError("must be an http(s) URL with no password or token in it")
    return seed.url


def absolute_path(text: str | None) -> str | None:
    return text and str(Path(text).expanduser().absolute())


def hostname_template(text: str) -> str:
    if expansion.count(text) > _MOST_HOSTNAMES:
        raise ValueError(f"may give at most {_MOST_HOSTNAMES} forms")
    if any(form.count("%s") != 1 for form in expansion.expand(text)):
        raise ValueError("must hold %s once, where the seed's host goes")
    return text


def user_agent(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise ValueError("must be one line of text, such as mybot/1.0")
    return text.strip()


def parameter_names(names: list[Any]) -> list[Any]:
    """`true` is another way to say `all`."""
    words = [str(name).lower() for name in names]
    if words in (["false"], ["no"], ["0"], ["none"]):
        return []
    return ["all"] if words in (["true"], ["yes"], ["1"], ["all"], ["*"]) else names


def header_lines(value: Any) -> Any:
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    if isinstance(value, str) and value.lstrip().startswith("{"):
        value = json.loads(value)
    if isinstance(value, Mapping):
        return [header(f"{name}: {text}") for name, text in value.items()]
    return value


def header(line: str) -> str:
    if not _HEADER.fullmatch(line.strip()):
        raise ValueError("each must read 'Name: value', on one line")
    return line.strip()


def protocols(names: tuple[str, ...]) -> tuple[str, ...]:
    if not names:
        raise ValueError("name at least one of HTTP11, H2 and H2C")
    if {"H2C", "HTTP11"} <= set(names):
        raise ValueError("H2C cannot fall back to HTTP11: a plain connection negotiates nothing")
    return names
