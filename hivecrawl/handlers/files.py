"""Local files, inside the folders that the user gave as seeds."""

import asyncio
import os
from pathlib import Path
from urllib.parse import unquote

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from hivecrawl.core.media_types import type_of_file
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import split
from hivecrawl.extraction.readers import FOLDER_LISTING
from hivecrawl.messages import Refused, is_wanted, session_of, visit_of


class FileHandler(BaseDownloadHandler):
    async def download_request(self, request: Request) -> Response:
        folders = list(session_of(self.crawler).seeding.trust.folders)
        try:
            return await asyncio.to_thread(self._read, request, folders)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return Response(request.url, status=404)
        except OSError as error:
            raise Refused(Reason(Cause.UNREADABLE, error.strerror or "")) from None

    def _read(self, request: Request, folders: list[str]) -> Response:
        url, visit = request.url, visit_of(request)
        named = Path(unquote(split(url).path, errors="surrogateescape"))
        path = named.resolve()
        if not any(path.is_relative_to(Path(folder).resolve()) for folder in folders):
            raise Refused(Reason(Cause.SCOPE, "it lies outside the seed's folder"))
        if path.is_dir() and visit and is_seed(visit.hops):
            return Response(url, headers={"Content-Type": FOLDER_LISTING}, body=_listing(named))
        if path.is_dir():
            return Response(url, status=302, headers={"Location": (named / "index.html").as_uri()})
        if not path.is_file():  # a pipe or a device might never end
            raise FileNotFoundError
        content_type = type_of_file(named)
        headers = {"Content-Type": content_type} if content_type else {}
        if not is_wanted(request, content_type):
            return Response(url, headers=headers, flags=["download_stopped"])
        limit = request.meta.get(
            "download_maxsize", self.crawler.settings.getint("DOWNLOAD_MAXSIZE")
        )
        if 0 < limit < path.stat().st_size:
            raise DownloadCancelledError
        body = path.read_bytes()
        return responsetypes.from_args(Headers(headers), url, body=body)(
            url, headers=headers, body=body
        )


def _listing(folder: Path) -> bytes:
    """Every file under a folder, but for hidden ones."""
    urls = []
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        urls += [Path(parent, name).as_uri() for name in sorted(names) if not name.startswith(".")]
    return "\n".join(urls).encode()
