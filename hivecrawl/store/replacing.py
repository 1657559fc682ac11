"""Give a finished file its name."""

import time
from contextlib import suppress
from pathlib import Path

_PAUSES = (0.01, 0.05, 0.2, 0.5, 1)


def put_in_place(draft: Path, path: Path) -> None:
    """Windows refuses while a reader or a virus scanner has either open, which is seldom long."""
    for seconds in _PAUSES:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(seconds)
    draft.replace(path)
