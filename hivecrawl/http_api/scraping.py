"""Scrapes, uploads and maps: calls of one warm `Fetcher`, within the operator's policy."""

import asyncio
import re
from collections.abc import Collection, Sequence
from typing import Any
from urllib.parse import quote, unquote

from hivecrawl.api.builder import Crawler
from hivecrawl.api.fetcher import Fetcher
from hivecrawl.api.mapping import map_site
from hivecrawl.core.advice import Note
from hivecrawl.core.errors import FetchError, OptionError
from hivecrawl.core.fetches import Call, Fetched
from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Document, Link
from hivecrawl.core.policy import fixes
from hivecrawl.core.policy.attachments import ANY_FILE
from hivecrawl.core.policy.link_rules import LinkContext
from hivecrawl.core.policy.links import stored_link
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import without_credentials
from hivecrawl.core.urls.seeds import make_seed, split_urls
from hivecrawl.extraction.readers import media_type
from hivecrawl.http_api import bodies, limits, options
from hivecrawl.http_api.answers import Json, NoDocumentError, document_json
from hivecrawl.library.folder import Library
from hivecrawl.library.jobs import tell_operator
from hivecrawl.library.policy import Policy, is_local, private_refusal

_SOFT_ERRORS = (Cause.SAYS_GONE, Cause.SIGN_IN, Cause.CONSENT, Cause.BOT_CHECK, Cause.MAINTENANCE)
_UPLOADS = "https://upload.invalid/"  # a reader needs a URL; it is never requested
_QUICK_CHARACTERS = 20_000  # a longer page is converted off the event loop


class Scraper:
    def __init__(self, library: Library, policy: Policy, renders: bool) -> None:
        self.policy, self.renders, self.dialect = policy, renders, options.Fields(policy)
        self._delays = library.delays
        self.fetcher = Fetcher(policy.settings(library.delays))

    def seed(self, typed: str) -> str:
        """One URL, spelt so that it is taken neither for a template nor for several."""
        url = self.policy.seed(typed.strip())
        if is_local(url) and not self.policy.allow_files:
            return url  # to be refused as that
        url = re.sub(r"[{}\s]", lambda found: quote(found[0]), url)
        url = url.replace(",", "%2C") if len(split_urls(url)) > 1 else url
        try:
            url.encode()
        except UnicodeError:
            raise OptionError("url is not valid Unicode") from None
        if not is_local(url):
            make_seed(url)  # it says what is wrong with one
        return url

    def crawler(self, urls: Sequence[str], given: dict[str, Any]) -> Crawler:
        """Raises RefusalError unless the operator allows these URLs with these options."""
        asked = {"max_pages": 1, **given, "url": urls}
        return self.policy.crawler(asked, self._delays, self.dialect)

    def call(self, typed: str, asked: bodies.ScrapeOptions) -> Call:
        url, given = self.seed(typed), options.scrape_options(asked, self.policy, self.renders)
        self.crawler([url], given)
        local = {"private": "typed"} if is_local(url) else {}  # as `never` also forbids files
        return self._wanting(self.fetcher.call(url, **self.policy.bounded(given) | local), asked)

    async def scrape(self, typed: str, asked: bodies.ScrapeOptions, in_batch: bool = False) -> Json:
        """In a batch, the wait for a host's turn may be long, so `timeout` is for the response."""
        seconds = None if in_batch else options.seconds_for(asked)
        return await self._answer(
            self.call(typed, asked), without_credentials(typed), asked, seconds
        )

    async def parse(
        self, name: str, body: bytes, content_type: str | None, asked: bodies.ScrapeOptions
    ) -> Json:
        given = options.scrape_options(asked, self.policy, renders=False)
        url = _UPLOADS + quote(re.split(r"[/\\]", name)[-1], errors="replace")
        call = self._wanting(self.fetcher.call(url, **given, private="never"), asked)
        # Clients label any file as octet-stream. With no type, its name and bytes decide.
        known_type = None if ANY_FILE.fullmatch(media_type(content_type)) else content_type
        try:
            call = call._replace(upload=body, upload_type=known_type)
            answer = await self._answer(call, name, asked, options.seconds_for(asked))
        except NoDocumentError as error:
            details = error.more["details"]
            error.args, details["url"] = (str(error).replace(details["url"], name),), name
            raise
        answer["metadata"]["url"] = name
        return answer

    async def map(self, asked: bodies.Map) -> tuple[list[Json], bool]:
        """A site's URLs, and whether they are all of them."""
        url = self.seed(asked.url)
        self.crawler([url], options.manners(asked, self.policy))
        given = self.policy.bounded(options.map_options(asked, url, self.policy))
        mode = "only" if asked.sitemap_only else "skip" if asked.ignore_sitemap else asked.sitemap
        words = asked.search.casefold().split()
        try:
            found = await map_site(
                self.fetcher,
                url,
                limit=limits.MAP_URLS if words else asked.limit,
                sitemaps=mode,
                seconds=options.seconds_for(asked),
                **given,
            )
        except FetchError as error:
            reason = Reason(Cause(error.cause), error.detail)
            raise self.no_document(error.url, reason, error.status, Options()) from None
        links = [{"url": each.url, "title": each.title or ""} for each in found.urls]
        if words:
            scored = [(_matches(link, words), link) for link in links]
            links = [link for score, link in sorted(scored, key=lambda pair: -pair[0]) if score]
        return links[: asked.limit], found.is_complete

    async def converted(
        self,
        document: Document,
        asked_url: str,
        asked: bodies.ScrapeOptions,
        body: bytes,
        links: Sequence[Link],
    ) -> Json:
        """The document in the caller's formats. Raises NoDocumentError for a soft error."""
        if names_content(asked) and document.format == "html":
            await self._refuse_soft_error(document, body)
        parts = (document, asked_url, asked.format_names, body, links)
        is_quick = len(document.markdown) + len(body) < _QUICK_CHARACTERS
        answer = (
            document_json(*parts) if is_quick else await asyncio.to_thread(document_json, *parts)
        )
        if asked.location:
            answer["warning"] = "location was ignored: every request comes from this server"
        return answer

    def no_document(
        self, url: str, reason: Reason, status: int | None, used: Options
    ) -> NoDocumentError:
        """The reason and its fix, as `why` gives them."""
        if reason.cause == Cause.PRIVATE and not self.policy.allow_private:
            tell_operator(refusal := private_refusal(reason.detail))
            told = str(refusal)
        elif reason.cause == Cause.EXCLUDE and (other := self.policy.site_refusal(url)):
            told = str(other)
        else:
            advice = fixes.fix(reason, stored_link(url, ""), LinkContext(used))
            advice = tuple(map(fixes.after_signing_in, advice)) if used.headers else advice
            told = Note(str(reason), advice).said(self.dialect)
        return NoDocumentError(url, reason, status, f"{url} gave no document: {told}")

    def _wanting(self, call: Call, asked: bodies.ScrapeOptions) -> Call:
        return call._replace(
            wants_body=needs_body(asked), wants_links="links" in asked.format_names
        )

    async def _answer(
        self, call: Call, asked_url: str, asked: bodies.ScrapeOptions, seconds: float | None
    ) -> Json:
        try:
            async with asyncio.timeout(seconds):
                fetched = await self._fetch(call)
        except TimeoutError:
            late = Reason(Cause.TIMEOUT, f"there was no answer within {seconds:g} s")
            fetched = Fetched(make_seed(call.url).url, reason=late)
        if fetched.document is None:
            assert fetched.reason
            raise self.no_document(fetched.url, fetched.reason, fetched.status, call.options)
        return await self.converted(fetched.document, asked_url, asked, fetched.body, fetched.links)

    async def _fetch(self, call: Call) -> Fetched:
        return await asyncio.wrap_future(self.fetcher.submit(call))

    async def _refuse_soft_error(self, document: Document, body: bytes) -> None:
        """Content that a selector names is taken as it is, even from a bot check.

        Applications set onlyMainContent=false for every page, so the body is read again without it.
        """
        call = self.fetcher.call(document.url, headers=(), private="typed")
        plain = await self._fetch(call._replace(upload=body, upload_type=document.content_type))
        if plain.reason and plain.reason.cause in _SOFT_ERRORS:
            raise self.no_document(document.url, plain.reason, document.status, call.options)


def names_content(asked: bodies.ScrapeOptions) -> bool:
    return bool(asked.include_tags) or not asked.only_main_content


def needs_body(asked: bodies.ScrapeOptions) -> bool:
    return "rawHtml" in asked.format_names or names_content(asked)


def _matches(link: Json, words: Collection[str]) -> int:
    text = f"{unquote(link['url'])} {link['title']}".casefold()
    return sum(word in text for word in words)
