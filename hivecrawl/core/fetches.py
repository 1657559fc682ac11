"""What a `Fetcher` asks of its engine, and what it gets back."""

from collections.abc import Sequence
from typing import NamedTuple

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Document, Link
from hivecrawl.core.reasons import Reason
from hivecrawl.core.site_maps import MapTerms


class Call(NamedTuple):
    url: str  # as typed, with any secrets; not a template
    options: Options
    wants_body: bool = False
    wants_links: bool = False
    upload: bytes | None = None  # to read as if the URL had given it; nothing is requested for it
    upload_type: str | None = None
    maps: MapTerms | None = None  # then the answer is the `SiteMap` of the URL's site


class Fetched(NamedTuple):
    """It has either a document or a reason."""

    url: str  # past any redirects
    document: Document | None = None
    reason: Reason | None = None
    status: int | None = None
    body: bytes = b""  # as it was read, so after any rendering
    links: Sequence[Link] = ()  # all of them, also those in menus
    is_list: bool = False  # a sitemap, feed or llms.txt, whose entries are in `links`
