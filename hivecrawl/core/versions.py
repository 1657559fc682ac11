"""Whether two records of one URL are the same version of its document."""

import json

from hivecrawl.core.pages import Record

_OF_THE_VISIT = ("depth", "referrer", "status", "content_type", "fetched_at")


def is_same_version(old: Record, new: Record) -> bool:
    """Any difference is a change, unless it only describes the visit."""
    return _version(old) == _version(new)


def _version(record: Record) -> str:
    """As JSON, since a tuple is stored as a list, and a number as a key becomes a string."""
    fields = {name: value for name, value in record.items() if name not in _OF_THE_VISIT}
    fields["metadata"] = {k: v for k, v in record["metadata"].items() if k != "stale"}
    return json.dumps(fields)
