"""Whether two records of one URL are the same version of its document."""

import json
import re
from datetime import date
from typing import Any

from hivecrawl.core.drift import differ_only_in_drift
from hivecrawl.core.fingerprint import steady_links
from hivecrawl.core.pages import METADATA_KEYS, Record

_COMPARED = ("profile", "format", "content_kind")
_DRIFTING = ("published", "modified", "data")  # may differ within one version
# Properties of schema.org items that move with the clock, the visitors or the request.
_VOLATILE = re.compile(
    r"@id|date(?:Modified|Published|Created)|uploadDate|lastReviewed|sdDatePublished|expires"
    r"|priceValidUntil|valid(?:From|Through)|copyrightYear|inventoryLevel|shippingDetails"
    r"|interaction\w+|userInteraction\w+|aggregateRating|\w+Count|reviews?|comments?"
    r"|isRelatedTo|isSimilarTo|relatedLink|position|potentialAction"
)
_QUERY = re.compile(r"^(https?://[^\s?#]*)[?#]\S*$")


def is_same_version(old: Record, new: Record) -> bool:
    """A field that an earlier release did not write is no change."""
    before, after = old["metadata"], new["metadata"]
    keys = (before.keys() | (after.keys() - METADATA_KEYS)) - {"stale", "modified"}
    if _has_moving_date(before, new):
        keys.remove("published")
    return (
        all(old[name] == new[name] for name in _COMPARED)
        and all(_compared(before, key) == _compared(after, key) for key in keys)
        and (old["content_hash"] == new["content_hash"] or _has_only_drifted(old, new))
    )


def as_stored(old: Record, new: Record) -> Record:
    """The comparison passes over volatile values, and no export may differ without a change."""
    kept = {key: old["metadata"][key] for key in _DRIFTING if key in old["metadata"]}
    metadata = new["metadata"] | kept
    text = {name: old[name] for name in ("markdown", "links", "content_hash")}
    return new | text | {"metadata": metadata}


def _has_only_drifted(old: Record, new: Record) -> bool:
    before, after = (steady_links(each["url"], each["markdown"]) for each in (old, new))
    return old["title"] == new["title"] and differ_only_in_drift(before, after)


def _has_moving_date(before: dict[str, Any], record: Record) -> bool:
    """Whether `published` only repeats `modified`, or is the day of the request in some zone."""
    after = record["metadata"]
    published = after.get("published")
    if not (published and before.get("published")):
        return False
    if published == after.get("modified") and before["published"] == before.get("modified"):
        return True
    try:
        gap = date.fromisoformat(published) - date.fromisoformat(record["fetched_at"][:10])
    except (TypeError, ValueError):
        return False
    return abs(gap.days) <= 1


def _compared(metadata: dict[str, Any], key: str) -> str:
    value = metadata.get(key)
    return json.dumps(_steady(value) if key == "data" else value)  # a tuple is stored as a list


def _steady(value: object) -> object:
    """Without volatile values and tokens in URLs, and in an order of its own."""
    if isinstance(value, dict):
        # The names still count, so that a pipeline that deletes the reviews takes effect.
        keys = sorted(value, key=str)
        return {key: None if _VOLATILE.fullmatch(str(key)) else _steady(value[key]) for key in keys}
    if isinstance(value, list | tuple):
        return sorted(map(_steady, value), key=json.dumps)
    return _QUERY.sub(r"\1", value) if isinstance(value, str) else value
