"""Crawls on one machine share the delay to a host through a file for each host."""

import hashlib
from pathlib import Path
from typing import IO

from filelock import lock_descriptor

from hivecrawl.core.policy.backoff import Backoff

_LONGEST_MARGIN = 1  # the file can outlast its crawl, whose long delay must not bind others


class SharedLimit:
    """The file holds two times on the machine's monotonic clock: the last request, and the end
    of a pause that the host called for."""

    def __init__(self, folder: Path, host: str) -> None:
        self._path = folder / hashlib.sha256(host.encode()).hexdigest()[:32]
        self._turn: IO[str] | None = None  # the locked file, from our turn until we have sent
        self._posted: str | None = None

    def take_turn(self, delay: float, now: float) -> bool:
        if file := self._locked():
            last_sent, paused_until = map(float, (file.read() or "-inf -inf").split())
            if max(last_sent + delay, paused_until) <= now:
                self._turn = file
            else:
                file.close()
        return self._turn is not None

    def post(self, backoff: Backoff) -> None:
        """Ends our turn, or corrects what we wrote if nobody has had a turn since."""
        is_turn = self._turn is not None
        file, self._turn = self._turn or (self._locked() if self._posted else None), None
        if file:
            with file:
                if is_turn or file.read() == self._posted:
                    last_sent = backoff.last_sent + min(backoff.margin, _LONGEST_MARGIN)
                    self._posted = f"{last_sent} {backoff.paused_until}"
                    file.truncate(0)
                    file.write(self._posted)

    def _locked(self) -> IO[str] | None:
        file = self._path.open("a+", encoding="ascii")
        if not lock_descriptor(file.fileno(), blocking=False):
            file.close()
            return None
        file.seek(0)
        return file
