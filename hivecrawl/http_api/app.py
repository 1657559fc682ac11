"""Put the server together, and run it."""

import asyncio
import logging
import os
import signal
import socket
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from tempfile import gettempdir
from typing import Any, NamedTuple

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from hivecrawl.browser.installed import find_chromium
from hivecrawl.core.errors import HivecrawlError, OptionError
from hivecrawl.core.version import VERSION
from hivecrawl.exports.atomic import scratch_folder
from hivecrawl.http_api import limits
from hivecrawl.http_api.answers import ApiError, failure, success
from hivecrawl.http_api.guard import DOCS_FILES, KEY_VARIABLE, Guard, is_loopback
from hivecrawl.http_api.job_list import JobList
from hivecrawl.http_api.metrics import Metrics
from hivecrawl.http_api.routes import api_routes
from hivecrawl.http_api.scraping import Scraper
from hivecrawl.http_api.webhooks import Webhooks
from hivecrawl.library.folder import Library
from hivecrawl.library.jobs import tell_operator
from hivecrawl.library.policy import Policy
from hivecrawl.server.protocol import make_server
from hivecrawl.server.tools import Tools
from hivecrawl.store.opening import StoredCrawl

SECRET_VARIABLE = "HIVECRAWL_WEBHOOK_SECRET"

_FAULTS_NAMED = 3
# FastAPI's would record request bodies, which hold callers' headers.
_NO_TELEMETRY = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)
_log = logging.getLogger(__name__)


class Setup(NamedTuple):
    """What the operator chose."""

    policy: Policy
    projects: Sequence[StoredCrawl] = ()
    keep_seconds: float = 86400
    renders: bool = False
    key: str | None = None
    webhook_secret: str | None = None


def make_app(library: Library, setup: Setup) -> FastAPI:
    tools = Tools(library, setup.projects, setup.policy)
    scraper, metrics = Scraper(library, setup.policy, setup.renders), Metrics(tools.jobs)
    webhooks = Webhooks(setup.policy, setup.webhook_secret or setup.key)
    jobs = JobList(library, tools.jobs, scraper, webhooks, setup.keep_seconds)
    mcp = StreamableHTTPSessionManager(make_server(tools), stateless=True)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with scraper.fetcher, mcp.run():
            sweeping = asyncio.create_task(jobs.sweep_for_ever())
            try:
                yield
            finally:
                sweeping.cancel()
                await tools.jobs.end_all()
                await webhooks.close()

    app = FastAPIOffline(
        title="hivecrawl",
        version=VERSION,
        description="Clean Markdown from URLs, for clients of Firecrawl's API. Not affiliated.",
        lifespan=lifespan,
        redoc_url=None,
        static_url=DOCS_FILES,
        swagger_ui_parameters={"validatorUrl": None},
        telemetry=_NO_TELEMETRY,
    )
    for version in ("v2", "v1"):
        app.include_router(api_routes(version, scraper, jobs, metrics))
    app.add_route("/mcp", StreamableHTTPASGIApp(mcp))  # type: ignore[arg-type]

    @app.get("/health", tags=["operations"])
    async def health() -> Response:
        """It needs no key."""
        return success(version=VERSION, renders=setup.renders)

    @app.get("/metrics", tags=["operations"], name="metrics")
    async def figures() -> Response:
        """For Prometheus."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    async def answer_error(_: Request, error: Exception) -> Response:
        told = _as_ours(error)
        if isinstance(told, OptionError):
            told = OptionError(scraper.dialect.naming(str(told)))
        tell_operator(told)
        return failure(told)

    for kind in (HivecrawlError, HTTPException, RequestValidationError, ValidationError, Exception):
        app.add_exception_handler(kind, answer_error)
    app.add_middleware(Guard, key=setup.key, metrics=metrics)
    _describe_key_and_errors(app.openapi())
    return app


def _as_ours(error: Exception) -> HivecrawlError:
    """No message quotes the input, which may hold headers."""
    match error:
        case HivecrawlError():
            return error
        case HTTPException(status_code=404):
            return ApiError(404, "there is no such endpoint; /docs lists them")
        case HTTPException():
            return ApiError(error.status_code, error.detail)
        case RequestValidationError() | ValidationError():
            return OptionError("; ".join(map(_fault, error.errors()[:_FAULTS_NAMED])))
    return HivecrawlError("internal error; the server's log has the traceback")


def _fault(fault: Any) -> str:
    place = ".".join(str(part) for part in fault["loc"] if part != "body")
    if fault["type"] == "json_invalid" or not place:
        return "send a JSON object, with Content-Type: application/json"
    return f"{place}: {fault['msg']}"


def _describe_key_and_errors(schema: dict[str, Any]) -> None:
    """FastAPI knows neither the guard nor our errors. The page then offers a field for the key."""
    components = schema["components"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{"key": []}, {}]
    for name in ("HTTPValidationError", "ValidationError"):
        del components["schemas"][name]
    fields = {"success": {"const": False}, "error": {"type": "string"}}
    error = {"application/json": {"schema": {"type": "object", "properties": fields}}}
    for operation in (each for path in schema["paths"].values() for each in path.values()):
        operation["responses"].pop("422", None)
        operation["responses"]["4XX"] = {"description": "`error` says why.", "content": error}


def serve(host: str, port: int, folder: Path | None, setup: Setup) -> None:
    """With no folder, the library is a temporary one."""
    key = os.environ.pop(KEY_VARIABLE, "").strip() or None  # no child process needs them
    secret = os.environ.pop(SECRET_VARIABLE, None)
    if not key and not is_loopback(host):
        raise OptionError(
            f"other machines could call a server on {host}, so it needs a key;"
            f" set one with: export {KEY_VARIABLE}=$(openssl rand -hex 16)"
        )
    with ExitStack() as cleanup:
        listener = cleanup.enter_context(_listen(host, port))
        library = Library(folder or cleanup.enter_context(scratch_folder(Path(gettempdir()))))
        app = make_app(library, setup._replace(renders=_renders(), key=key, webhook_secret=secret))
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=limits.TIMEOUT_MS // 1000,
        )
        server = uvicorn.Server(config)
        # uvicorn raises the signal again when it is done, which would skip the cleanup.
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, server.handle_exit)
        address = f"[{host}]" if ":" in host else host
        print(f"Serving on http://{address}:{listener.getsockname()[1]}", file=sys.stderr)
        server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise HivecrawlError(
            f"cannot listen on {host}, port {port}: {cause}; try another --host or --port"
        ) from None
    # Connections inherit it. Without it, an answer's body would wait 40 ms behind its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _renders() -> bool:
    try:
        return bool(find_chromium(os.environ.get("HIVECRAWL_CHROMIUM")))
    except OptionError as error:
        _log.warning("Pages that need JavaScript will give no document: %s", error)
        return False
