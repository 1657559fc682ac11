"""What strangers serve. Each entry is a reply, and the words of the reason that it should get."""

import gzip
import socket
import struct
import time
import zlib

import brotli

from tests.support.sites import Reply, page, redirect

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
HALF = page("Half").encode()
MIB = 2**20


def drip(handler):
    handler.wfile.write(HEAD + b"\r\n")
    for _ in range(600):
        handler.wfile.write(b"<p>a")
        time.sleep(0.1)


def flood(handler):
    handler.wfile.write(HEAD + b"\r\n")
    for _ in range(4096):
        handler.wfile.write(b"a" * MIB)


def reset(framing):
    def reply(handler):
        handler.wfile.write(HEAD + framing + HALF)
        time.sleep(0.1)
        handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        handler.rfile.close()
        handler.connection.close()

    return reply


def raw(data):
    def reply(handler):
        handler.wfile.write(data)

    return reply


def bomb(encoding):
    """512 MiB of zeros."""
    if encoding == "br":
        packer = brotli.Compressor(quality=1)
        pack, finish = packer.process, packer.finish
    else:
        packer = zlib.compressobj(1, wbits=31)
        pack, finish = packer.compress, packer.flush
    body = b"".join(pack(bytes(MIB)) for _ in range(512)) + finish()
    return Reply(body, headers={"Content-Encoding": encoding})


def cut(encoding, compress):
    return Reply(compress(HALF)[:-40], headers={"Content-Encoding": encoding})


def bad_pages():
    many_links = "".join(f'<a href="/n{n}">.</a>' for n in range(1_000_000))
    return {
        "/drip": (drip, "timeout"),
        "/silent": (Reply(seconds=60), "timeout"),
        "/flood": (flood, "over the limit of 32 MiB"),
        "/gzip-bomb": (bomb("gzip"), "decompressed, it is over the limit"),
        "/brotli-bomb": (bomb("br"), "decompressed, it is over the limit"),
        "/cut-gzip": (cut("gzip", gzip.compress), "cut short"),
        "/cut-br": (cut("br", brotli.compress), "cannot decompress"),
        "/cut-deflate": (cut("deflate", zlib.compress), "cannot decompress"),
        "/unknown-coding": (cut("compress", zlib.compress), "is unknown"),
        "/too-long": (Reply(HALF, headers={"Content-Length": 10**12}), "over the limit"),
        "/too-short": (raw(HEAD + b"Content-Length: 9999\r\n\r\n" + HALF), "cut short"),
        "/reset": (reset(b"Content-Length: 9999\r\n\r\n"), "network error"),
        "/reset-chunked": (reset(b"Transfer-Encoding: chunked\r\n\r\nffff\r\n"), "network error"),
        "/reset-unframed": (reset(b"\r\n"), "network error"),
        "/not-http": (raw(b"\x1b[31mhello\r\n\r\n"), "network error"),
        "/loop": (redirect("/loop"), "a loop"),
        "/bad-location": (redirect("http://[x"), "not a URL"),
        "/partial": (Reply(HALF, 206), "206"),
        "/busy": (Reply(status=503, headers={"Retry-After": 1}), "503"),
        "/nested": (Reply("<div>" * 100_000 + "deep"), "nest"),
        "/million-links": (Reply(many_links), "links"),
    }
