"""Local files, inside the folders that the user gave as seeds."""

import asyncio
import os
from pathlib import Path

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from hivecrawl.core.media_types import type_of_file
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.files import any_length, file_url, path_of
from hivecrawl.extraction.readers import FOLDER_LISTING
from hivecrawl.messages import (
    Refused,
    context_of,
    is_wanted,
    size_limit,
    spider_of,
    take_room,
    visit_of,
)


class FileHandler(BaseDownloadHandler):
    async def download_request(self, request: Request) -> Response:
        folders = list(context_of(request, self.crawler).trust.folders)
        try:
            found = await asyncio.to_thread(self._find, request, folders)
            if isinstance(found, Response):
                return found
            path, size, headers = found
            await take_room(spider_of(self.crawler).memory, request, size)
            body = await asyncio.to_thread(path.read_bytes)
            kind = responsetypes.from_args(Headers(headers), request.url, body=body)
            return kind(request.url, headers=headers, body=body)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return Response(request.url, status=404)
        except OSError as error:
            raise Refused(Reason(Cause.UNREADABLE, error.strerror or "")) from None

    def _find(
        self, request: Request, folders: list[str]
    ) -> Response | tuple[Path, int, dict[str, str]]:
        """The answer, or the file to read for it, with its size and headers."""
        url, visit = request.url, visit_of(request)
        named = path_of(url, Path)
        path = _real_path_inside(named, [path_of(folder, Path) for folder in folders])
        if path is None:
            raise Refused(Reason(Cause.SCOPE, "it lies outside the seed's folder"))
        if path.is_dir() and visit and is_seed(visit.hops):
            return Response(url, headers={"Content-Type": FOLDER_LISTING}, body=_listing(named))
        if path.is_dir():
            return Response(url, status=302, headers={"Location": file_url(named / "index.html")})
        if not path.is_file():  # a pipe or a device might never end
            raise FileNotFoundError
        content_type = type_of_file(named)
        headers = {"Content-Type": content_type} if content_type else {}
        if not is_wanted(request, content_type):
            return Response(url, headers=headers, flags=["download_stopped"])
        limit = size_limit(request, self.crawler)
        size = path.stat().st_size
        if 0 < limit < size:
            raise DownloadCancelledError
        return path, size, headers


def _real_path_inside(named: Path, folders: list[Path]) -> Path | None:
    # Merely to look at another machine's share would have Windows sign in there.
    if named.drive.lower() not in {folder.drive.lower() for folder in folders}:
        return None
    path = _real(named)
    return path if any(path.is_relative_to(_real(folder)) for folder in folders) else None


def _real(path: Path) -> Path:
    return any_length(path.resolve()).resolve()  # again, for the links in a long path


def _listing(folder: Path) -> bytes:
    """Every file under a folder, but for hidden ones."""
    urls, top = [], _real(folder)
    for parent, subfolders, names in os.walk(top):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        here = folder / Path(parent).relative_to(top)
        urls += [file_url(here / name) for name in sorted(names) if not name.startswith(".")]
    return "\n".join(urls).encode()
