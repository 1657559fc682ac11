"""JSON or YAML as plain data, within bounds."""

import json
import re
from dataclasses import dataclass
from typing import Any

import yaml

from hivecrawl.core.errors import UnreadableError

MOST_VALUES = 5_000_000  # of a YAML file, with each alias counted as what it stands for
DEEPEST = 200

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(\.(?:0|[0-9]{0,10}[1-9]))?")  # 1.10 stays as it is


def loaded(text: str) -> object:
    """Raises ValueError if it is neither."""
    try:
        if text.lstrip().startswith("{"):
            return json.loads(text, strict=False)
        return _from_yaml(text)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"its YAML breaks{f' at line {mark.line + 1}' if mark else ''}") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"its JSON breaks at line {error.lineno}") from None
    except RecursionError:
        raise _too_deep() from None


def _too_deep() -> UnreadableError:
    return UnreadableError(f"it is nested deeper than the limit of {DEEPEST}")


@dataclass
class _Open:
    """A list or mapping whose end has not come yet."""

    anchor: str | None
    values_before: int
    items: list[Any]  # of a mapping, its keys and values in turn


def _from_yaml(text: str) -> object:
    """From the parser's events, since `yaml.load` bounds neither depth nor aliases.

    It also follows YAML 1.1, in which the country code NO is false.
    """
    stack, values = [_Open(None, 0, [])], 0
    anchors: dict[str | None, tuple[object, int]] = {}
    for event in yaml.parse(text, _LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            stack.append(_Open(event.anchor, values, []))
            if len(stack) > DEEPEST:
                raise _too_deep()
            continue
        if isinstance(event, yaml.ScalarEvent):
            value, values = _scalar(event), values + 1
            anchors[event.anchor] = value, 1
        elif isinstance(event, yaml.AliasEvent):
            value, size = anchors.get(event.anchor, ({}, 1))  # within itself, it is left empty
            values += size
        elif isinstance(event, yaml.CollectionEndEvent):
            done, values = stack.pop(), values + 1
            value = _mapping(done.items) if isinstance(event, yaml.MappingEndEvent) else done.items
            anchors[done.anchor] = value, values - done.values_before
        else:
            continue
        if values > MOST_VALUES:
            limit = f"the limit of {MOST_VALUES:,} values"
            raise UnreadableError(f"with its aliases expanded, it is over {limit}")
        stack[-1].items.append(value)
    return next(iter(stack[0].items), None)


def _scalar(event: yaml.ScalarEvent) -> object:
    text: str = event.value
    if event.style or event.tag:
        return text
    if found := _NUMBER.fullmatch(text):
        return float(text) if found[1] else int(text)
    return _WORDS.get(text.lower(), text) if len(text) <= len("false") else text


def _mapping(items: list[Any]) -> dict[str, Any]:
    pairs = zip(items[::2], items[1::2], strict=True)
    own = {scalar_text(key): value for key, value in pairs}
    if (merged := own.pop("<<", None)) is None:
        return own
    whole: dict[str, Any] = {}
    for other in reversed(merged) if isinstance(merged, list) else [merged]:
        whole |= other if isinstance(other, dict) else {}
    return whole | own


def scalar_text(value: object) -> str:
    """Empty for anything else."""
    if isinstance(value, str):
        return value
    return json.dumps(value) if isinstance(value, int | float) else ""
