"""The source's parameters, made from the options model and named `crawl-*`."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import TypeAdapter, ValidationError

from hivecrawl.core.errors import OptionError
from hivecrawl.core.options.model import ABOUT, Options
from hivecrawl.source.hosting import Schema

OPTION_NAMES = {about.source_name: name for name, about in ABOUT.items() if about.source_name}

_ALL_LINKS = "crawl-all-links"  # a switch, where the option has two named values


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
