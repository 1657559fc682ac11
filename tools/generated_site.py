"""Serve a made-up site of any size on loopback addresses, quickly enough to benchmark against."""

import argparse
import asyncio
import random
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

LINKS = 50
ETAG = '"never-changes"'
WORDS = ["river", "stone", "lamp", "garden", "winter", "copper", "signal", "the", "of", "and"]


def page(host: str, number: int, pages: int) -> bytes:
    """Ten links lead on down a tree, so that every page is reached; the rest lead anywhere."""
    chance = random.Random(f"{host} {number}")
    children = [(10 * number + step) % pages for step in range(1, 11)]
    targets = children + chance.choices(range(pages), k=LINKS - len(children))
    sentences = [
        f'{" ".join(chance.choices(WORDS, k=12))} <a href="/{target}">note {target}</a>.'
        for target in targets
    ]
    text = "".join(f"<p>{' '.join(sentences[at : at + 5])}</p>" for at in range(0, LINKS, 5))
    return f"<title>Note {number}</title><main><h1>Note {number}</h1>{text}</main>".encode()


async def serve(pages: int, hosts: int, latency: float) -> None:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        host = writer.get_extra_info("sockname")[0]
        try:
            while True:
                request = await reader.readuntil(b"\r\n\r\n")
                name = request.split()[1][1:]
                await asyncio.sleep(latency)
                status = 404 if not name.isdigit() else 304 if ETAG.encode() in request else 200
                body = page(host, int(name), pages) if status == 200 else b""
                head = f"HTTP/1.1 {status} \r\nContent-Type: text/html\r\nETag: {ETAG}\r\n"
                writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    servers = [await asyncio.start_server(answer, f"127.0.2.{n + 1}", 0) for n in range(hosts)]
    addresses = (server.sockets[0].getsockname() for server in servers)
    print(*(f"http://{host}:{port}/0" for host, port in addresses), flush=True)
    await asyncio.to_thread(sys.stdin.read)


@contextmanager
def generated_site(pages: int, hosts: int = 1, latency: float = 0) -> Iterator[list[str]]:
    """Yields each host's first URL. The server is a process of its own."""
    command = [sys.executable, __file__, str(pages), str(hosts), str(latency)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        yield server.stdout.readline().split()
        server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, kind in (("pages", int), ("hosts", int), ("latency", float)):
        parser.add_argument(name, type=kind)
    asyncio.run(serve(**vars(parser.parse_args())))
