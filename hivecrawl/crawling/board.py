"""Crawls on one machine share the delay to a host through a file for each host."""

import fcntl
import hashlib
from pathlib import Path
from typing import IO


class Notice:
    """The file holds the earliest time of the next request, on the machine's monotonic clock."""

    def __init__(self, board: Path, host: str) -> None:
        self._path = board / hashlib.sha256(host.encode()).hexdigest()[:32]
        self._turn: IO[str] | None = None  # the locked file, from our turn until we have sent
        self._posted: str | None = None

    def take_turn(self, now: float) -> bool:
        if file := self._locked():
            if float(file.read() or 0) <= now:
                self._turn = file
            else:
                file.close()
        return self._turn is not None

    def post(self, not_before: float) -> None:
        """Ends our turn, or corrects our own notice if nobody has had a turn since."""
        is_turn = self._turn is not None
        file, self._turn = self._turn or (self._locked() if self._posted else None), None
        if file:
            with file:
                if is_turn or file.read() == self._posted:
                    self._posted = repr(not_before)
                    file.truncate(0)
                    file.write(self._posted)

    def _locked(self) -> IO[str] | None:
        file = self._path.open("a+")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            return None
        file.seek(0)
        return file
