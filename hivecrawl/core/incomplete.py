"""The note on a web page that has more than was read, as the frontier keeps it for the summary."""

from collections.abc import Mapping
from typing import Any

INCOMPLETE = "incomplete: "
NEEDS_BROWSER = "needs a browser"


def incomplete_note(metadata: Mapping[str, Any]) -> str | None:
    why = metadata.get("incomplete")
    return f"{INCOMPLETE}{why}" if why else None
