"""Whether two records of one URL are the same version of its document."""

import json

from hivecrawl.core.pages import METADATA_KEYS, Record

_COMPARED = ("content_hash", "profile", "format", "content_kind")


def is_same_version(old: Record, new: Record) -> bool:
    """A field that an earlier release did not write is no change."""
    before, after = old["metadata"], new["metadata"]
    keys = (before.keys() | (after.keys() - METADATA_KEYS)) - {"stale"}
    return all(old[name] == new[name] for name in _COMPARED) and all(
        json.dumps(before.get(key)) == json.dumps(after.get(key))  # a tuple is stored as a list
        for key in keys
    )


def as_stored(old: Record, new: Record) -> Record:
    """The hash passes over tokens in links, and no export may differ without a change."""
    return new | {"markdown": old["markdown"], "links": old["links"]}
