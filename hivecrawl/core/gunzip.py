"""gzip with a limit. Scrapy's own takes a stream that was cut short for a whole one."""

import zlib

from hivecrawl.core.errors import UnreadableError

MAGIC = b"\x1f\x8b"


class TooLargeError(ValueError):
    pass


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
