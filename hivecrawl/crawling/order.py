"""The order in which records leave a crawl."""

from collections.abc import Iterable, Iterator
from typing import Any


class Postorder:
    """Holds each record of a depth-first crawl back until its descendants have passed."""

    def __init__(self, is_wanted: bool) -> None:
        self._is_wanted = is_wanted
        self._ancestors: list[dict[str, Any]] = []

    def arrange(self, records: Iterable[dict[str, Any]], is_last: bool) -> Iterator[dict[str, Any]]:
        for record in records:
            while self._ancestors and self._ancestors[-1]["depth"] >= record["depth"]:
                yield self._ancestors.pop()
            if self._is_wanted:
                self._ancestors.append(record)
            else:
                yield record
        while is_last and self._ancestors:
            yield self._ancestors.pop()
