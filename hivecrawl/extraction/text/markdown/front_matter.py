"""The YAML or TOML block at the top of a Markdown file."""

import re
import tomllib
from datetime import date
from typing import Any

import yaml

from hivecrawl.core.text import fenced, one_line

_LONGEST = 20_000
_BLOCK = re.compile(r"(---|\+\+\+)[ \t]*+\n(?=\S)(.*?\n)(?:\1|\.\.\.)[ \t]*+(?:\n|\Z)", re.DOTALL)
_OUR_NAMES = {
    "authors": "author",
    "date": "published",
    "lang": "language",
    "summary": "description",
    "canonical_url": "canonical",
}


def split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Its plain fields, and the text after it. A block that is not a mapping stays as text.

    So does one with nested fields that is the whole file, as a manual's home page often is.
    """
    found = _BLOCK.match(text, 0, _LONGEST)
    if not found:
        return {}, text
    try:
        # BaseLoader builds only strings, lists and dicts.
        data = (
            yaml.load(found[2], yaml.BaseLoader) if found[1] == "---" else tomllib.loads(found[2])
        )
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        return {}, text
    if not isinstance(data, dict):
        return {}, text
    fields = {one_line(key).lower(): _plain(value) for key, value in data.items()}
    if fields.get("published") in ("true", "false", "True", "False"):  # a switch, not a date
        del fields["published"]
    renamed = {ours: fields.pop(name) for name, ours in _OUR_NAMES.items() if name in fields}
    body = text[found.end() :]
    if not body.strip() and not all(map(_plain, filter(None, data.values()))):
        body = fenced(found[2].rstrip(), "yaml" if found[1] == "---" else "toml")
    return {key: value for key, value in (renamed | fields).items() if value}, body


def _plain(value: object) -> str:
    """A scalar, or a list of them joined; nothing deeper."""
    items = value if isinstance(value, list) else [value]
    texts = dict.fromkeys(str(item) for item in items if isinstance(item, str | int | float | date))
    return one_line("; ".join(texts))
