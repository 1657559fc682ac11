"""A hash of what a page says, and whether two records are the same version of it."""

import hashlib
import json
import re

from hivecrawl.core.pages import Record
from hivecrawl.core.urls.parts import clean, without_parameters

# Code is matched only to be passed over: a URL in it is text.
_CODE_OR_TARGET = re.compile(
    r"[`\]<]"  # a pattern that starts with a set is searched for much faster
    r"(?:(?<=`)(?<!\\`)(?:(?P<fence>``++)(?s:.*?)(?:(?P=fence)|\Z)|[^`\n]++`)"
    r"|(?:(?<=\])(?:\(<?|: )|(?<=<))"
    r"(?P<url>(?:https?|file)://(?:[^\s<>()]++|\(S\(\w+\)\)|\([^\s<>()]*+\))++))"
)
_MAY_ROTATE = re.compile(r"://[^\s<>()?;]*+[?;(]")
_INDEX_FILE = re.compile(r"/(index|default)\.(html?|php|aspx?)$", re.IGNORECASE)
_ASSET = re.compile(r"\.(png|jpe?g|gif|webp|avif|svg|ico|css|js)$", re.IGNORECASE)
# These say nothing of which document is meant.
_ROTATING = re.compile(
    r"(amp;)?(_?(access|auth|authenticity|csrf|xsrf)[_-]?token|_?csrf|_?(wp)?nonce"
    r"|x-(amz|goog)-[\w-]+|itok|cache[_-]?bust(er)?|nocache)=.*",
    re.IGNORECASE,
)
# A signature is long, which tells it from `sig=storage`. What comes with one is a part of it.
_SIGNATURE = re.compile(r"[?&;](sig|signature|hmac)=[^&]{16}", re.IGNORECASE)
_OF_A_SIGNATURE = re.compile(
    r"(amp;)?(sig|signature|hmac|expires?|policy|key-pair-id|awsaccesskeyid)=.*", re.IGNORECASE
)
# Elsewhere these names say which video, topic or coin is meant.
_ASSET_VERSION = re.compile(r"(v|ver|t|ts|timestamp|token|exp)=.*|1\d{9}", re.IGNORECASE)

_OF_THE_VISIT = ("depth", "referrer", "status", "content_type", "fetched_at")


def content_hash(url: str, title: str, markdown: str) -> str:
    """A hash of what a page says, whichever address it was fetched from and whenever."""
    content = f"{title}\0{steady_links(url, markdown)}"
    return hashlib.sha256(content.encode(errors="surrogatepass")).hexdigest()


def steady_links(url: str, markdown: str) -> str:
    """The Markdown with its link targets reduced to what identifies them."""
    own = _stable(url)
    own_addresses = {_without_index(own), _without_index(own.partition("?")[0])}
    own_starts = tuple(own_addresses)

    def reduce(found: re.Match[str]) -> str:
        target = found["url"]
        if not (target and (target.startswith(own_starts) or _MAY_ROTATE.search(target))):
            return found[0]
        address, mark, fragment = target.partition("#")
        address = _stable(address)
        if (folder := _without_index(address)) in own_addresses:
            address = "" if mark else folder
        return f"{found[0].removesuffix(target)}{address}{mark}{fragment}"

    if _MAY_ROTATE.search(markdown) or any(address in markdown for address in own_addresses):
        markdown = _CODE_OR_TARGET.sub(reduce, markdown)
    return markdown


def _stable(url: str) -> str:
    if "?" not in url and ";" not in url and "(" not in url:
        return url
    url = without_parameters(clean(url.replace("\\&", "&")), _ROTATING.fullmatch)
    if _SIGNATURE.search(url):
        url = without_parameters(url, _OF_A_SIGNATURE.fullmatch)
    if _ASSET.search(url.partition("?")[0]):
        return without_parameters(url, _ASSET_VERSION.fullmatch)
    return url


def _without_index(url: str) -> str:
    return _INDEX_FILE.sub("/", url)


def is_same_version(old: Record, new: Record) -> bool:
    """Any difference is a change, unless it only describes the visit."""
    return _version(old) == _version(new)


def _version(record: Record) -> str:
    """As JSON, since a tuple is stored as a list, and a number as a key becomes a string."""
    fields = {name: value for name, value in record.items() if name not in _OF_THE_VISIT}
    fields["metadata"] = {k: v for k, v in record["metadata"].items() if k != "stale"}
    return json.dumps(fields)
