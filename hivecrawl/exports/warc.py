"""A project's stored responses as WARC 1.1."""

from datetime import UTC, datetime
from http.client import responses as phrases
from io import BytesIO
from typing import Any, BinaryIO

from sqlalchemy import Connection
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from hivecrawl.core.urls.parts import is_web, split
from hivecrawl.core.version import VERSION
from hivecrawl.core.visits import Capture
from hivecrawl.exports.headers import headers_for
from hivecrawl.store import responses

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
    writer.write_record(writer.create_warcinfo_record(None, _ABOUT))
    written = 0
    for url, kind, capture in responses.every_capture(connection):
        if is_web(url):
            writer.write_request_response_pair(
                _request(writer, url, capture), _response(writer, url, capture)
            )
            written += 1
        elif kind == "good":  # a local file came with no HTTP, so it has no status to record
            media = capture.header("content-type") or "application/octet-stream"
            writer.write_record(_record(writer, "resource", url, capture, warc_content_type=media))
            written += 1
    return written


def _request(writer: Any, url: str, capture: Capture) -> Any:
    parts = split(url)
    sent = [pair for pair in capture.request_headers if pair[0].lower() != "host"]
    line = f"GET {url.removeprefix(parts.origin)} HTTP/1.1"
    head = _Head(line, [("Host", parts.authority), *sent], is_http_request=True)
    return writer.create_warc_record(url, "request", http_headers=head)


def _response(writer: Any, url: str, capture: Capture) -> Any:
    line = f"{capture.status} {phrases.get(capture.status, 'Unknown')}"
    head = _Head(line, headers_for(capture.headers, capture.body), protocol="HTTP/1.1")
    return _record(writer, "response", url, capture, http_headers=head)


def _record(writer: Any, record_type: str, url: str, capture: Capture, **more: Any) -> Any:
    fields = {"WARC-Date": f"{datetime.fromtimestamp(capture.fetched_at, UTC):%FT%T.%fZ}"}
    if not capture.whole:
        fields["WARC-Truncated"] = "unspecified"
    body = BytesIO(capture.body)
    return writer.create_warc_record(
        url, record_type, body, len(capture.body), warc_headers_dict=fields, **more
    )
