"""What the handler and its two HTTP clients hand each other."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from contextvars import ContextVar
from typing import NamedTuple, Protocol

from hivecrawl.handlers.connecting import Route


class Outgoing(NamedTuple):
    route: Route
    method: str
    url: str  # with its secrets
    headers: list[tuple[bytes, bytes]]
    body: bytes
    on_send: Callable[[], None]  # to call just before it is written; it may raise


class Incoming(NamedTuple):
    status: int
    headers: Sequence[tuple[bytes, bytes]]
    chunks: AsyncIterator[bytes]  # raises ResponseDataLossError if the body is cut short
    protocol: str
    address: str
    certificate: bytes | None


class Client(Protocol):
    """One pool of connections."""

    def send(self, outgoing: Outgoing) -> AbstractAsyncContextManager[Incoming]: ...

    async def close(self) -> None: ...


class SpeaksOnlyHttp1Error(Exception):
    """The server declined HTTP/2, and nothing was sent."""


# For the hook by which a client asks for a connection, which is not told of the request.
current: ContextVar[Outgoing] = ContextVar("outgoing")
