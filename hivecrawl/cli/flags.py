"""Command-line flags, made from the options model."""

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import wraps
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from hivecrawl.core.options.model import ABOUT, Options, is_list

Command = Callable[..., None]

MOST_USED = "Most used"  # the first panel of a command's help
_MOST_USED = ("preset", "project", "max_pages", "max_depth")
_YES, _NO = ("true", "yes", "1", "on"), ("false", "no", "0", "off")
_SWITCHES = {
    n for n, field in Options.model_fields.items() if field.annotation in (bool, bool | None)
}

# Long spellings from jcrawler are respelt rather than declared, which keeps the help narrow.
_ALIASES = {flag: n for n, about in ABOUT.items() for flag in about.flags if flag.startswith("--")}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def respell(words: list[str]) -> list[str]:
    """`--level` is `--max-depth`, and `--robots false` is `--no-robots`."""
    if "--" in words:
        end = words.index("--")
        return respell(words[:end]) + words[end:]
    switches, spelt = set(map(_flag, _SWITCHES)), list[str]()
    for word in words:
        name, equals, value = word.partition("=")
        if word.startswith("--") and name in switches and equals:
            spelt.append(name)
            word = value
        elif word.startswith("--"):
            word = _flag(_ALIASES.get(name, name[2:])) + equals + value
        if spelt and spelt[-1] in switches and word.lower() in _YES + _NO:
            spelt[-1] = spelt[-1] if word.lower() in _YES else f"--no-{spelt[-1][2:]}"
        else:
            spelt.append(word)
    return spelt


def shown(value: Any) -> str:
    if isinstance(value, tuple | list):
        return ",".join(value)
    return str(value).lower() if isinstance(value, bool) or value is None else str(value)


def _parameter(name: str, defaults: Mapping[str, Any]) -> inspect.Parameter:
    field, about = Options.model_fields[name], ABOUT[name]
    default = defaults.get(name, field.default)
    origin, spelling = get_origin(field.annotation), _flag(name)
    choices = get_args(field.annotation) if origin is Literal else ()
    kind: Any = list[str] | None if is_list(name) else str | None
    if name in _SWITCHES:
        kind, spelling = bool | None, f"{spelling}/--no-{spelling[2:]}"
    notes = [f"One of {', '.join(choices)}."] if choices else []
    notes += [f"Also {flag}." for flag in about.flags if flag in _ALIASES]
    notes += [f"Default: {shown(default)}."] if field.default not in (None, ()) or default else []
    option = typer.Option(
        spelling,
        *(flag for flag in about.flags if flag not in _ALIASES),
        help=" ".join([about.help, *notes]),
        metavar="" if name in _SWITCHES else "VALUE",
        rich_help_panel=MOST_USED if name in _MOST_USED else about.group,
        autocompletion=(lambda: list(choices)) if choices else None,
    )
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, keyword, default=None, annotation=Annotated[kind, option])


def takes_options(
    names: Collection[str] = ABOUT, defaults: Mapping[str, Any] = {}
) -> Callable[[Command], Command]:
    """Give a command a flag for each option. Its first argument gets those that were used."""

    def decorate(command: Command) -> Command:
        flags = [_parameter(n, defaults) for n in names if n != "url" and ABOUT[n].has_flag]
        _, *own = inspect.signature(command).parameters.values()
        flags.sort(key=lambda flag: flag.name not in _MOST_USED)

        @wraps(command)
        def with_flags(**values: Any) -> None:
            used = {flag.name: values.pop(flag.name) for flag in flags}
            command({n: v for n, v in used.items() if v is not None and v != []}, **values)

        with_flags.__signature__ = inspect.Signature([*own, *flags])  # type: ignore[attr-defined]
        with_flags.__annotations__ = {p.name: p.annotation for p in (*own, *flags)}
        with_flags.respell = respell  # type: ignore[attr-defined]
        return with_flags

    return decorate
