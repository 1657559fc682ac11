"""A loopback web server that answers from a table, and records what it was asked."""

import random
import socket
import struct
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from typing import NamedTuple

SO_TIMESTAMP = 29 if sys.platform == "linux" else None
WORDS = ["river", "stone", "lamp", "garden", "winter", "copper", "signal", "meadow", "the", "of"]
MENU = '<header><nav><a href="/menu-a">Menu A</a> <a href="/menu-b">Menu B</a></nav></header>'


def page(name, *links, head="", extra="", menu=MENU):
    """An article whose text is its own, and which cites the links."""
    prose = " ".join(random.Random(name).choices(WORDS, k=60))
    cited = "".join(f' There is more in <a href="{link}">another note</a> here.' for link in links)
    return (
        f"<!doctype html><html><head><title>{name}</title>{head}</head><body>{menu}"
        f"<main><h1>{name}</h1><p>{name} is about the {prose}.{cited}</p>{extra}</main>"
    )


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    type: str | None = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)
    seconds: float = 0


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


def text(body, type="text/plain"):
    return Reply(body, type=type)


class Asked(NamedTuple):
    at: float
    path: str
    headers: dict


def arrival_time(connection):
    """When the kernel got the next request. A busy machine wakes the server's thread later."""
    if SO_TIMESTAMP and type(connection) is socket.socket:
        for _, _, stamp in connection.recvmsg(1, 64, socket.MSG_PEEK)[1]:
            seconds, microseconds = struct.unpack("ll", stamp)
            return seconds + microseconds / 10**6
    return None


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_one_request(self):
        self.arrived_at = arrival_time(self.connection)
        super().handle_one_request()

    def do_GET(self):
        self.server.requests.append(Asked(self.arrived_at or time.time(), self.path, self.headers))
        reply = self.server.pages.get(self.path) or self.server.fallback
        if callable(reply):
            reply = reply(self)
        if reply is None:  # the function has written to the socket itself
            self.close_connection = True
        else:
            self.answer(reply if isinstance(reply, Reply) else Reply(reply))

    def answer(self, reply):
        time.sleep(reply.seconds)
        body = reply.body if isinstance(reply.body, bytes) else reply.body.encode()
        etag = reply.headers.get("ETag")
        is_unchanged = etag and self.headers["If-None-Match"] == etag
        self.send_response(304 if is_unchanged else reply.status)
        headers = {"Content-Type": reply.type, "Content-Length": len(body), **reply.headers}
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if is_unchanged else body)

    def handle(self):
        with suppress(OSError):
            super().handle()

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """A page is a string of HTML, a Reply, or a function of the handler that gives one."""

    request_queue_size = 128

    def __init__(self, pages=None, address="127.0.0.1", port=0, tls=None):
        super().__init__((address, port), Handler)
        if SO_TIMESTAMP:
            self.socket.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMP, 1)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://{address}:{self.server_port}"
        self.pages = dict(pages or {})
        self.fallback = Reply("Not found", 404)
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def paths(self):
        return [request.path for request in self.requests]

    @property
    def gaps(self):
        return [after - before for before, after in pairwise(sorted(r.at for r in self.requests))]

    def stop(self):
        self.shutdown()
        self.server_close()
