"""Tell a caller's own server of a job's start, pages and end, in order."""

import asyncio
import hmac
import json
import logging
from collections.abc import AsyncIterator
from contextlib import suppress

from filelock import FileLock

from hivecrawl.core.errors import HivecrawlError, OptionError
from hivecrawl.core.urls.parts import is_web
from hivecrawl.core.urls.seeds import make_seed
from hivecrawl.http_api import bodies, limits
from hivecrawl.http_api.answers import Json, encoded
from hivecrawl.http_api.options import sendable
from hivecrawl.http_api.results import Results
from hivecrawl.library.folder import Card, Library
from hivecrawl.library.jobs import BusyError
from hivecrawl.library.policy import Policy, RefusalError

RETRY_SECONDS = (2, 60, 300, 900)

_POLL_SECONDS = 0.25
_ENDS = {"finished": "completed", "failed": "failed", "cancelled": "cancelled"}
_log = logging.getLogger(__name__)


class Webhooks:
    """Events are read from a job's results, so none waits in memory or is lost with a server."""

    def __init__(self, policy: Policy, secret: str | None) -> None:
        self._policy, self._secret = policy, secret
        self._following: dict[str, asyncio.Task[None]] = {}

    async def check(self, webhook: bodies.Webhook) -> None:
        """Refuse at once what sending would refuse. Each connection is checked again."""
        from hivecrawl.http_api import posting  # it brings in Scrapy

        if len(self._following) >= limits.WEBHOOKS_AT_ONCE:
            raise BusyError("too many webhooks still have events to send; try again later")
        if not is_web(webhook.url.lower()) or not is_web(make_seed(webhook.url).url):
            raise OptionError("webhook: its URL must begin with http:// or https://")
        sendable(webhook.headers)
        await posting.check(webhook.url, self._policy)

    def follow(self, library: Library, card: Card, webhook: bodies.Webhook) -> None:
        """Send the job's events that are still to be sent, unless a server is doing so."""
        is_done = Results(library.folder(card.key)).webhook_done.exists()
        if not is_done and card.key not in self._following:
            task = asyncio.create_task(self._send_all(library, card, webhook))
            self._following[card.key] = task
            task.add_done_callback(lambda _: self._following.pop(card.key))

    async def close(self) -> None:
        for task in self._following.values():
            task.cancel()
        await asyncio.gather(*self._following.values(), return_exceptions=True)

    async def _send_all(self, library: Library, card: Card, webhook: bodies.Webhook) -> None:
        results = Results(library.folder(card.key))
        # OSError: another server has the lock, or the results have expired meanwhile.
        with suppress(OSError), FileLock(results.webhook_lock, 0, thread_local=False):
            sent = await asyncio.to_thread(results.events.recover)
            is_down = False
            async for event, fields in _events(library, card, results, sent):
                # A receiver that is down is not kept waiting for with every page.
                if event in webhook.events and not (is_down and event == "page"):
                    is_down = not await self._deliver(card, webhook, event, fields)
                results.events.append(event, None)
            results.webhook_done.touch()

    async def _deliver(self, card: Card, webhook: bodies.Webhook, event: str, more: Json) -> bool:
        from hivecrawl.http_api import posting

        kind = f"{card.parameters['kind']}.{event}"
        fields = {"success": event != "failed", "type": kind, "id": card.name, "data": []}
        body = encoded(fields | {"metadata": webhook.metadata} | more)
        headers = {name.strip().title(): v.strip() for name, v in sendable(webhook.headers).items()}
        headers["Content-Type"] = "application/json"
        if self._secret:
            signature = hmac.new(self._secret.encode(), body, "sha256").hexdigest()
            headers["X-Firecrawl-Signature"] = f"sha256={signature}"
        for seconds in (0, *RETRY_SECONDS):
            await asyncio.sleep(seconds)
            try:
                await posting.post(webhook.url, headers, body, self._policy)
                return True
            except HivecrawlError as error:
                _log.warning("The webhook of job %s did not take %s: %s", card.name, kind, error)
                if isinstance(error, RefusalError):
                    break
        return False


async def _events(
    library: Library, card: Card, results: Results, sent: list[str]
) -> AsyncIterator[tuple[str, Json]]:
    if sent and sent[-1] in _ENDS.values():
        return
    if not sent:
        yield "started", {}
    pages = sent.count("page")
    while now := await asyncio.to_thread(library.card, card.key):
        if now.crawled > pages or now.state in _ENDS:
            for value in results.documents.values(pages):
                pages += 1
                yield "page", {"data": [json.loads(value)]}
        if end := _ENDS.get(now.state):
            yield end, {"error": now.summary} if end == "failed" else {}
            return
        await asyncio.sleep(_POLL_SECONDS)
