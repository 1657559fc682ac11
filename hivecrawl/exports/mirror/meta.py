"""The `.meta` file beside each saved one."""

import json
from http import HTTPStatus

from hivecrawl.core.visits import Answer, HeaderPairs
from hivecrawl.exports.headers import headers_for

_STATUS_NAMES = {status.value: status.name for status in HTTPStatus}


def meta_file(url: str, answer: Answer, saved_body: bytes, links: list[str]) -> bytes:
    meta = {
        "url": url,
        "method": "GET",
        "statusCode": f"{answer.status} {_STATUS_NAMES.get(answer.status, '')}".strip(),
        "statusCodeValue": answer.status,
        "responseHeaders": _by_name(headers_for(answer.headers, saved_body)),
        "requestHeaders": _by_name(answer.request_headers),
        "links": links,
    }
    return f"{json.dumps(meta, indent=2)}\n".encode()


def _by_name(headers: HeaderPairs) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {}
    for name, value in headers:
        by_name.setdefault(name, []).append(value)
    return by_name
