"""A TCP relay on loopback that makes a server seem far away."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress


async def _pass_on(
    source: asyncio.StreamReader, target: asyncio.StreamWriter, seconds: float
) -> None:
    """Each piece is delayed from its own arrival, so the bandwidth stays."""
    loop = asyncio.get_running_loop()
    with suppress(ConnectionError):
        while piece := await source.read(2**20):
            loop.call_later(seconds, lambda p: target.is_closing() or target.write(p), piece)
    await asyncio.sleep(2 * seconds)
    target.close()


@contextmanager
def delaying_relay(host: str, port: int, round_trip: float) -> Iterator[int]:
    """Yields the port to connect to."""

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection(host, port)
        each_way = round_trip / 2
        await asyncio.gather(
            _pass_on(reader, far_writer, each_way), _pass_on(far_reader, writer, each_way)
        )

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(relay, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield server.sockets[0].getsockname()[1]
    finally:
        loop.call_soon_threadsafe(server.close)
