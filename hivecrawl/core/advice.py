"""Advice as data, and how the command, the spider and the library each spell it."""

import json
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

from hivecrawl.core.text import safe_line

Value = str | int | bool | tuple[str, ...] | None

DEBUG = "debug"  # not an option, but each interface has a switch for it
THE_URL = "URL"  # stands in a list for the URL in question, so that many URLs share one advice


class Advice(NamedTuple):
    """A setting and what it does, said in that order: "--links all follows menus too".

    Words that end in a colon come first.
    """

    words: str
    option: str | None = None  # None: there is nothing to set, and the words say it all
    value: Value = None
    otherwise: str = ""  # for someone who may not set the option

    @property
    def is_for_one_url(self) -> bool:
        return isinstance(self.value, tuple) and THE_URL in self.value


class Dialect:
    """How one interface, such as the command line, sets an option."""

    carry_on = "the same command carries on"

    def setting(self, option: str, value: Value) -> str | None:
        """What to type, or None if it cannot be set here."""
        raise NotImplementedError

    def naming(self, text: str) -> str:
        """Respell the options' names in a statement such as "ended by max_pages=5"."""
        return text

    def say(self, advice: Iterable[Advice]) -> str:
        """Join the advice with semicolons. Empty if none of it can be followed here."""
        return "; ".join(dict.fromkeys(filter(None, map(self._sentence, advice))))

    def settings(self, advice: Iterable[Advice]) -> str:
        """Only what to type, for all of the advice."""
        typed = (self.setting(each.option, each.value) for each in advice if each.option)
        return " ".join(dict.fromkeys(filter(None, typed)))

    def _sentence(self, advice: Advice) -> str:
        if advice.option is None:
            return advice.words
        setting = self.setting(advice.option, advice.value)
        if not setting:
            return advice.otherwise
        words = advice.words
        return f"{words} {setting}" if words.endswith(":") else f"{setting} {words}"


@dataclass(frozen=True)
class Flags(Dialect):
    only: tuple[str, ...] | None = None  # the options of a command that lacks some

    def setting(self, option: str, value: Value) -> str | None:
        if self.only is not None and option not in (*self.only, DEBUG):
            return None
        name = option.replace("_", "-")
        if isinstance(value, bool):
            return f"--{name}" if value else f"--no-{name}"
        texts = value if value and isinstance(value, tuple) else (as_text(value),)
        if option == "url":
            return shlex.join(texts)
        return " ".join(f"--{name}{'=' if t[:1] == '-' else ' '}{shlex.quote(t)}" for t in texts)


class _SpiderArguments(Dialect):
    def setting(self, option: str, value: Value) -> str:
        return "-L DEBUG" if option == DEBUG else f"-a {option}={shlex.quote(as_text(value))}"


class _FormFields(Dialect):
    """Scrapyd's form fields as arguments of curl, which sends the value of -d as it is."""

    def setting(self, option: str, value: Value) -> str:
        if option == DEBUG:
            return "-d setting=LOG_LEVEL=DEBUG"
        text = as_text(value)
        flag = "--data-urlencode" if set(text) & set("&+%; ") else "-d"
        return f"{flag} {option}={shlex.quote(text)}"


class _Methods(Dialect):
    carry_on = "the same crawl carries on"

    def setting(self, option: str, value: Value) -> str:
        if option == DEBUG:
            return ".with_settings(LOG_LEVEL='DEBUG')"
        argument = list(value) if isinstance(value, tuple) else value
        if option == "url":
            return f".start({repr(argument).removeprefix('[').removesuffix(']')})"
        return f".{option}({argument!r})"


COMMAND, SPIDER, SCRAPYD, LIBRARY = Flags(), _SpiderArguments(), _FormFields(), _Methods()


def as_text(value: Value) -> str:
    """The value as one string, in the form that the options model reads."""
    if isinstance(value, tuple):
        is_plain = len(value) == 1 and not value[0].lstrip().startswith("[")
        return value[0] if is_plain else json.dumps(value) if value else "none"
    return value if isinstance(value, str) else str(value).lower()


class Note(NamedTuple):
    """A fact and what to do about it. It can be stored before its reader is known."""

    fact: str
    advice: tuple[Advice, ...] = ()

    def said(self, dialect: Dialect) -> str:
        return "; ".join(filter(None, (dialect.naming(self.fact), dialect.say(self.advice))))

    def packed(self) -> str:
        return safe_line(self.fact) + (f"\n{json.dumps(self.advice)}" if self.advice else "")

    @classmethod
    def unpacked(cls, text: str) -> Self:
        fact, _, rest = text.partition("\n")
        rows = json.loads(rest or "[]")
        advice = (Advice(w, o, tuple(v) if isinstance(v, list) else v, e) for w, o, v, e in rows)
        return cls(fact, tuple(advice))
