"""URL templates: `{a|b}`, `{1-3}`, `{001-120}` and `{www.|}`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

from hivecrawl.core.errors import OptionError

_GROUP = re.compile(r"\{([^{}]*)\}")
_RANGE = re.compile(r"([0-9]{1,18})-([0-9]{1,18})")


@dataclass(frozen=True)
class _Numbers:
    numbers: range
    width: int

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: int) -> str:
        return str(self.numbers[index]).zfill(self.width)


_Choices = _Numbers | list[str]


def _choices(group: str) -> _Choices:
    if "|" in group:
        return group.split("|")
    if not (found := _RANGE.fullmatch(group)):
        raise ValueError(f"{{{group}}} is neither a choice like {{a|b}} nor a range like {{1-3}}")
    first, last = found.groups()
    if int(first) > int(last):
        raise ValueError(f"the range {{{group}}} runs backwards")
    return _Numbers(range(int(first), int(last) + 1), len(first) if first[0] == "0" else 0)


def _parse(template: str) -> list[_Choices]:
    pieces = _GROUP.split(template)
    try:
        if any("{" in text or "}" in text for text in pieces[::2]):
            raise ValueError("a brace is unmatched or nested (write a literal one as %7B or %7D)")
        return [_choices(piece) if at % 2 else [piece] for at, piece in enumerate(pieces)]
    except ValueError as error:
        raise OptionError(f"bad template: {error}") from None


def count(template: str) -> int:
    return prod(map(len, _parse(template)))


def expand(template: str) -> Iterator[str]:
    """Every expansion, the rightmost group changing fastest. A bad template raises at once."""
    if "{" not in template and "}" not in template:
        return iter([template])
    groups = _parse(template)
    return (_nth(groups, number) for number in range(prod(map(len, groups))))


def _nth(groups: list[_Choices], number: int) -> str:
    # itertools.product would first make a list of each range.
    picked = []
    for choices in reversed(groups):
        number, index = divmod(number, len(choices))
        picked.append(choices[index])
    return "".join(reversed(picked))
