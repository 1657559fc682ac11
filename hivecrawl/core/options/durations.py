"""Lengths of time, as ISO 8601 (`P1DT2H`) or as people type them (`12h`, `1d 6h`)."""

import re
from datetime import timedelta

from pydantic import TypeAdapter

_UNITS = {
    "s sec secs second seconds": 1,
    "m min mins minute minutes": 60,
    "h hr hrs hour hours": 3600,
    "d day days": 86400,
    "w week weeks": 604800,
}
_SECONDS = {name: seconds for names, seconds in _UNITS.items() for name in names.split()}
_TERM = re.compile(r"([0-9]{1,12}(?:\.[0-9]+)?) ?([a-z]+) *")


def seconds_in(text: str) -> float:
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
