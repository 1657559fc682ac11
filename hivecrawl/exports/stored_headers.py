"""Headers that are true of a stored body, which is no longer compressed or in chunks."""

from hivecrawl.core.visits import HeaderPairs

# The crawl has already dropped each Content-Encoding that it undid.
_OF_THE_TRANSFER = {
    "transfer-encoding",
    "trailer",
    "content-length",
    "content-md5",
    "digest",
    "content-digest",
    "repr-digest",
}


def headers_for(headers: HeaderPairs, body: bytes) -> HeaderPairs:
    kept = [(name, value) for name, value in headers if name.lower() not in _OF_THE_TRANSFER]
    return [*kept, ("Content-Length", str(len(body)))]
