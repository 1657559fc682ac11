"""Where a reader of a library's changes stands: one cursor for each source, in one word."""

from collections.abc import Mapping
from urllib.parse import parse_qsl, quote

from hivecrawl.core.errors import OptionError

FROM_THE_START = "0"


def joined(cursors: Mapping[str, str]) -> str:
    pairs = (f"{quote(name, safe='')}={cursor}" for name, cursor in cursors.items())
    return ",".join(pairs) or FROM_THE_START


def parted(cursor: str) -> dict[str, str]:
    """A source that is missing here has not been read at all."""
    try:
        text = "" if cursor.strip() == FROM_THE_START else cursor.strip() or "?"
        return dict(parse_qsl(text, strict_parsing=True, separator=","))
    except ValueError:
        raise OptionError(
            f"for a library, since must be 0 or the cursor from status --json, not {cursor!r}"
        ) from None
