"""The source's `crawl-*` parameters, made from the options model, and how advice spells them."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from pydantic import TypeAdapter, ValidationError

from hivecrawl.core.advice import Dialect, Value, as_text
from hivecrawl.core.errors import OptionError
from hivecrawl.core.options.model import ABOUT, Options
from hivecrawl.library.policy import Policy
from hivecrawl.source.hosting import Schema

OPTION_NAMES = {about.source_name: name for name, about in ABOUT.items() if about.source_name}

_ALL_LINKS = "crawl-all-links"  # a switch, where the option has two named values


# The source's parameters, made from the options model and named `crawl-*`.


def parameter_schemas(defaults: Mapping[str, Any]) -> dict[str, Schema]:
    declared = Options.model_json_schema()["properties"]
    schemas = {}
    for parameter, name in OPTION_NAMES.items():
        schema = {key: value for key, value in declared[name].items() if key != "title"}
        schema["default"] = defaults.get(name, schema["default"])
        schemas[parameter] = schema | {"description": ABOUT[name].help}
    help_text = "Follow menus too, and not only the links in a page's content."
    schemas[_ALL_LINKS] = {"type": "boolean", "default": False, "description": help_text}
    schemas["crawl-preset"]["description"] += (
        " It changes the other defaults, and takes as many pages as are allowed."
    )
    schemas["crawl-exclude"]["description"] = "Regular expressions for URLs to leave out."
    return schemas


def options_from(parameters: Mapping[str, Any]) -> dict[str, Any]:
    options = {}
    for parameter, value in parameters.items():
        if parameter not in OPTION_NAMES:
            nearest = get_close_matches(parameter, OPTION_NAMES, n=1, cutoff=0)[0]
            raise OptionError(f"unknown parameter {parameter!r}; did you mean {nearest}?")
        if parameter == _ALL_LINKS:
            try:
                value = "all" if TypeAdapter(bool).validate_python(value) else "content"
            except ValidationError:
                raise OptionError(f"{parameter} must be true or false") from None
        options[OPTION_NAMES[parameter]] = value
    return options


# The dialect of a caller, who can set the source's parameters and nothing else.


@dataclass(frozen=True)
class Parameters(Dialect):
    policy: Policy
    max_pages: int | None = None  # of the crawl that is told of

    carry_on = "a refresh carries on"

    def setting(self, option: str, value: Value) -> str | None:
        if option == "robots_tags":  # which follows robots
            option = "robots"
        parameter = ABOUT[option].source_name if option in ABOUT else None
        if parameter is None or (option == "robots" and not self.policy.allow_no_robots):
            return None
        if option == "max_pages":
            value = self.policy.page_ceiling
            if value == self.max_pages:
                return None
        if option == "links":
            value = value == "all"
        is_json = value is None or isinstance(value, tuple)
        return f"{parameter}={json.dumps(value) if is_json else as_text(value)}"

    def naming(self, text: str) -> str:
        for parameter, name in OPTION_NAMES.items():
            text = re.sub(rf"(?<!\S){name}=", f"{parameter}=", text)
        return text.replace(" (max_mb)", "")
