"""The `.meta` file beside each saved one."""

import json
from http import HTTPStatus

from hivecrawl.core.visits import Capture, HeaderPairs
from hivecrawl.exports.headers import headers_for

_STATUS_NAMES = {status.value: status.name for status in HTTPStatus}


def meta_file(url: str, capture: Capture, saved_body: bytes, links: list[str]) -> bytes:
    meta = {
        "url": url,
        "method": "GET",
        "statusCode": f"{capture.status} {_STATUS_NAMES.get(capture.status, '')}".strip(),
        "statusCodeValue": capture.status,
        "responseHeaders": _by_name(headers_for(capture.headers, saved_body)),
        "requestHeaders": _by_name(capture.request_headers),
        "links": links,
    }
    return f"{json.dumps(meta, indent=2)}\n".encode()


def _by_name(headers: HeaderPairs) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {}
    for name, value in headers:
        by_name.setdefault(name, []).append(value)
    return by_name
