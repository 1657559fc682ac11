"""A project's stored responses as WARC 1.1."""

import json
from base64 import b64encode
from datetime import UTC, datetime
from http.client import responses as phrases
from io import BytesIO
from itertools import groupby
from operator import itemgetter
from typing import Any, BinaryIO

from sqlalchemy import Connection
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from hivecrawl.core.policy.http_rules import is_success
from hivecrawl.core.text import one_line
from hivecrawl.core.urls.parts import is_web, split
from hivecrawl.core.version import VERSION
from hivecrawl.core.visits import HttpResponse
from hivecrawl.exports.stored_headers import headers_for
from hivecrawl.store import documents, responses

_ABOUT = {
    "software": f"hivecrawl/{VERSION}",
    "format": "WARC File Format 1.1",
    "description": "Bodies are decompressed and de-chunked; cookies and credentials are left out.",
}


class _Head(StatusAndHeaders):  # type: ignore[misc]
    def compute_headers_buffer(self, header_filter: object = None) -> None:
        """Keep the bytes that the server sent, where warcio would percent-encode a whole value."""
        self.headers_buff = f"{self.to_str()}\r\n".encode("latin-1")


def write_warc(connection: Connection, file: BinaryIO, *, gzip: bool) -> int:
    writer = WARCWriter(file, gzip=gzip, warc_version="1.1")
    about = _ABOUT | {"json-metadata": json.dumps(_recording(connection))}
    writer.write_record(writer.create_warcinfo_record(None, about))
    written = 0
    for url, of_url in groupby(responses.every_response(connection), key=itemgetter(0)):
        answers = {kind: response for _, kind, response in of_url}
        for kind, response in answers.items():
            if not is_web(url):  # a local file came with no HTTP, so it has no status to record
                if kind != "good":
                    continue
                media = response.header("content-type") or "application/octet-stream"
                record = _record(writer, "resource", url, response, warc_content_type=media)
                writer.write_record(record)
            elif why := _unfit_for_replay(kind, answers):
                writer.write_record(_note(writer, url, response, why))
            else:
                writer.write_request_response_pair(
                    _request(writer, url, response), _response(writer, url, response)
                )
            written += 1
    return written


def _unfit_for_replay(kind: str, answers: dict[str, HttpResponse]) -> str | None:
    """A replay tool shows the nearest answer in time, whatever its status or WARC-Truncated."""
    if kind == "failure" and len(answers) > 1:
        return "it failed, and another answer is kept"
    response = answers[kind]
    return (
        "its body was not fetched" if is_success(response.status) and not response.whole else None
    )


def _recording(connection: Connection) -> dict[str, Any]:
    """Webrecorder's list of pages. Without it, wacz knows a page only by a Referer header."""
    titles = {record["url"]: record["title"] for record in documents.current(connection)}
    pages = [
        {"url": url, "timestamp": f"{_time(head):%Y%m%d%H%M%S}", "title": titles[url] or url}
        for url, _, kind, head in responses.crawled_heads(connection)
        if kind == "good" and url in titles
    ]
    return {"type": "recording", "pages": pages}


def _time(response: HttpResponse) -> datetime:
    return datetime.fromtimestamp(response.fetched_at, UTC)


def _note(writer: Any, url: str, response: HttpResponse, why: str) -> Any:
    """Indexers pass over a record of this type."""
    fields = [("not-replayed", why), ("status", str(response.status))]
    fields += [("header", f"{name}: {value}") for name, value in response.headers]
    if response.body:
        fields.append(("body-base64", b64encode(response.body).decode()))
    block = "".join(f"{name}: {one_line(value)}\r\n" for name, value in fields).encode()
    note = response._replace(body=block, whole=True)
    return _record(writer, "metadata", url, note, warc_content_type="application/warc-fields")


def _request(writer: Any, url: str, response: HttpResponse) -> Any:
    parts = split(url)
    sent = [pair for pair in response.request_headers if pair[0].lower() != "host"]
    line = f"GET {url.removeprefix(parts.origin)} HTTP/1.1"
    head = _Head(line, [("Host", parts.authority), *sent], is_http_request=True)
    return writer.create_warc_record(url, "request", http_headers=head)


def _response(writer: Any, url: str, response: HttpResponse) -> Any:
    line = f"{response.status} {phrases.get(response.status, 'Unknown')}"
    head = _Head(line, headers_for(response.headers, response.body), protocol="HTTP/1.1")
    return _record(writer, "response", url, response, http_headers=head)


def _record(writer: Any, record_type: str, url: str, response: HttpResponse, **more: Any) -> Any:
    fields = {"WARC-Date": f"{_time(response):%Y-%m-%dT%H:%M:%S.%fZ}"}
    if not response.whole:
        fields["WARC-Truncated"] = "unspecified"
    body = BytesIO(response.body)
    return writer.create_warc_record(
        url, record_type, body, len(response.body), warc_headers_dict=fields, **more
    )
