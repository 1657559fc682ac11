"""A body's way from the socket into memory. The download itself never waits for the budget."""

from collections.abc import AsyncIterable, AsyncIterator
from math import inf
from typing import Any

from scrapy.exceptions import DownloadCancelledError

from hivecrawl.handlers.guard import current
from hivecrawl.messages import take_room, visit_of


async def within_budget(chunks: AsyncIterable[Any], headers: Any) -> AsyncIterator[Any]:
    """What finds no room goes to disk, and is passed on once the whole body has its turn.

    The body ends just past `first_bytes`, where a request asks for no more.
    """
    download = current.get()
    request, budget, disk = download.request, download.session.budget, download.session.shelf.disk
    wanted = request.meta.get("first_bytes", inf)
    async for chunk in chunks:
        download.received += len(chunk)
        if download not in disk and budget.waiting.add(download, len(chunk)):
            yield chunk
        elif 0 < download.most_bytes < download.received:
            raise DownloadCancelledError
        else:
            disk.append(download, chunk)
        if download.received > wanted:
            break
    download.stop_clock()
    is_packed, size = "content-encoding" in headers, download.received
    if visit_of(request):
        await take_room(budget.packed if is_packed else budget.bodies, request, size)
    else:  # it is unpacked with no further wait
        await take_room(budget.extras, request, budget.extras.limit if is_packed else size)
    for piece in disk.read(download):
        yield piece
