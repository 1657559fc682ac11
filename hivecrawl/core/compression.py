"""Decompress a body, up to a limit. Scrapy's own takes a stream that was cut short for whole."""

import io
import sys
import zlib
from importlib import import_module

from hivecrawl.core.errors import UnreadableError

MAGIC = b"\x1f\x8b"  # of gzip
ACCEPTED = "gzip, deflate, br, zstd"
_PIECE_BYTES = 2**16


class TooLargeError(ValueError):
    pass


def decompress(body: bytes, encodings: list[str], most_bytes: int) -> tuple[bytes, list[str]]:
    """Undo the encodings, last first, as far as they are known. Also returns those that are left.

    Raises TooLargeError, or UnreadableError.
    """
    left = list(encodings)
    while left and (decode := _DECODERS.get(left[-1])):
        try:
            body = decode(body, most_bytes)
        except (TooLargeError, UnreadableError):
            raise
        except Exception as error:  # each codec has errors of its own
            raise UnreadableError(str(error)) from None
        if len(body) > most_bytes:
            raise TooLargeError
        left.pop()
    return body, left


def gunzip(data: bytes, most_bytes: int) -> bytes:
    body = bytearray()
    while True:
        member = zlib.decompressobj(zlib.MAX_WBITS | 16)
        try:
            body += member.decompress(data, most_bytes + 1 - len(body))
        except zlib.error as error:
            raise UnreadableError(f"its gzip data is damaged ({error})") from None
        if len(body) > most_bytes:
            raise TooLargeError
        if not member.eof:
            raise UnreadableError("its gzip data is cut short")
        data = member.unused_data
        if not data.startswith(MAGIC):
            return bytes(body)


def _inflate(data: bytes, most_bytes: int) -> bytes:
    has_header = data[0] % 16 == zlib.DEFLATED and int.from_bytes(data[:2]) % 31 == 0
    stream = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    body = stream.decompress(data, most_bytes + 1)
    if not stream.eof and len(body) <= most_bytes:
        raise UnreadableError("its deflate data is cut short")
    return body


def _unbrotli(data: bytes, most_bytes: int) -> bytes:
    stream, body = import_module("brotli").Decompressor(), bytearray()
    while not stream.is_finished() and len(body) <= most_bytes:
        piece, data = stream.process(data, output_buffer_limit=_PIECE_BYTES), b""
        if not (piece or stream.is_finished()):
            raise UnreadableError("its Brotli data is cut short")
        body += piece
    return bytes(body)


def _unzstd(data: bytes, most_bytes: int) -> bytes:
    zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    stream, body = zstd.ZstdFile(io.BytesIO(data)), bytearray()
    while len(body) <= most_bytes and (piece := stream.read(_PIECE_BYTES)):
        body += piece
    return bytes(body)


_DECODERS = {
    "gzip": gunzip,
    "x-gzip": gunzip,
    "deflate": _inflate,
    "br": _unbrotli,
    "zstd": _unzstd,
}
