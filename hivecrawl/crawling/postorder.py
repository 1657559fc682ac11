"""Hold each record of a depth-first crawl back until its descendants have passed."""

from collections.abc import Iterable, Iterator

from hivecrawl.core import weights
from hivecrawl.core.pages import Record
from hivecrawl.crawling.spill_buffer import SpillBuffer


class Postorder:
    def __init__(self, buffer: SpillBuffer) -> None:
        self._buffer = buffer
        self._depths: list[int] = []  # of the records that are held

    def arrange(self, records: Iterable[Record], is_last: bool) -> Iterator[Record]:
        for record in records:
            while self._depths and self._depths[-1] >= record["depth"]:
                yield self._pop()
            self._buffer.put((self, len(self._depths)), record, weights.of_record(record))
            self._depths.append(record["depth"])
        while is_last and self._depths:
            yield self._pop()

    def _pop(self) -> Record:
        self._depths.pop()
        record: Record = self._buffer.pop((self, len(self._depths)))
        return record
