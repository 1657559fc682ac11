"""Regular expressions that are compiled on first use, so that a worker starts sooner."""

import re
from typing import cast


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)  # from now on it is found without this method
        return value


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`, for a pattern that is slow to compile and that most pages never need.

    Use it through its own methods, since the functions of `re` take only a real pattern.
    """
    return cast(re.Pattern[str], _LazyPattern(pattern, flags))
