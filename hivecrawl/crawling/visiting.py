"""From a response to its page and its links."""

from collections.abc import Awaitable, Callable
from itertools import starmap

from hivecrawl.core.pages import Format, Hop, Page
from hivecrawl.core.policy import http_rules
from hivecrawl.core.policy.account_keys import without_account_keys
from hivecrawl.core.policy.attachments import ATTACHMENTS
from hivecrawl.core.policy.duplicates import is_short
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import is_web
from hivecrawl.core.visits import HttpResponse, Outlink, Visit
from hivecrawl.crawling.context import RequestContext
from hivecrawl.extraction.jobs import Job
from hivecrawl.extraction.readers import SNIFFED_BYTES, is_binary, media_type, reader_for

Read = Callable[[Job], Awaitable[Page | Reason]]
# Gives the page once its scripts have run, the URL that they lead to, or why there is neither.
Render = Callable[[Visit, HttpResponse], Awaitable[bytes | str | Reason]]


class Visitor:
    def __init__(
        self,
        context: RequestContext,
        read: Read,
        render: Render | None = None,
        keeps_fragments: bool = False,
    ) -> None:
        self._options, self._secrets_for = context.options, context.trust.secrets_for
        self._masks_for = context.session_masks
        self._read, self._render, self.keeps_fragments = read, render, keeps_fragments

    async def complete(self, visit: Visit) -> None:
        """If a new response cannot be read, a stored one stands in, as for a failed request."""
        await self._interpret(visit)
        reason, response = (
            visit.reason or _loss(visit, self._options.assets != "none"),
            visit.response,
        )
        if (
            reason
            and response
            and visit.source == "network"
            and http_rules.stale_copy(visit, reason)
        ):
            http_rules.fail(visit, reason, response._replace(kept_as="failure"))
            await self._interpret(visit)
        is_early = self._options.learn and visit.template is None
        visit.is_draft = is_early and bool(visit.page and visit.page.is_guessed)

    async def _read_page(self, visit: Visit, response: HttpResponse) -> Page | Reason:
        job, stored = self.job(visit, response), visit.stored
        # Of a binary that is not read, a job has only the start.
        digest = job.digest if self._options.project and job.size == len(response.body) else ""
        if stored and stored.page and not stored.left_out and stored.page.digest == digest != "":
            visit.response = http_rules.repeated(stored.response, response)
            return stored.page
        page = await self._read(job)
        if isinstance(page, Reason) and (attachment := job.attachment):
            return _unread_attachment(visit, job, attachment, page)
        if isinstance(page, Page):
            page.size, page.digest = len(response.body), digest
        return page

    async def _interpret(self, visit: Visit) -> None:
        visit.other_response = visit.other_response and self._masked(visit, visit.other_response)
        if (served := visit.response) is None:
            return
        visit.response = response = self._masked(visit, served)
        if http_rules.is_redirect(response):
            _redirect(visit, http_rules.redirect_target(visit.url, response))
        elif not http_rules.is_success(response.status):
            visit.reason = await self._refusal(visit, response)
        elif not response.whole:
            visit.reason = _not_text(response)
        else:
            is_read = http_rules.reads_attachment(visit, self._options.attachments)
            if visit.page and visit.page.format in ATTACHMENTS and not is_read:  # it was a seed
                visit.page = Page(visit.url, "text", visit.page.content_type, kind="asset")
            self._use(visit, visit.page or await self._read_page(visit, response))
            if self._render and self._wants_rendering(visit):
                await self._use_rendering(visit, response, await self._render(visit, served))

    def _masked(self, visit: Visit, response: HttpResponse) -> HttpResponse:
        """Only the page's own scripts get to see the account's keys."""
        if not self._secrets_for(visit.url):
            return response
        content_type, masks = response.header("content-type"), self._masks_for(visit.url)
        body = without_account_keys(response.body, visit.url, content_type, masks)
        return response._replace(body=body)

    async def _refusal(self, visit: Visit, response: HttpResponse) -> Reason:
        """A bot check or a lost login also answers 403, which then forbids nothing for good."""
        reason = http_rules.status_reason(response.status)
        if reason.cause == Cause.FORBIDDEN and response.body:
            page = await self._read(self.job(visit, response))
            if isinstance(page, Page) and page.stands_in:
                return Reason(Cause(page.stands_in), page.reason)
        return reason

    def job(self, visit: Visit, response: HttpResponse) -> Job:
        content_type, options, body = response.header("content-type"), self._options, response.body
        attachments = http_rules.reads_attachment(visit, options.attachments)
        is_opaque = not reader_for(visit.url, content_type, body, attachments) and is_binary(body)
        if is_opaque and not http_rules.expects_list(visit.hops):
            body, attachments = body[:SNIFFED_BYTES], False  # a film need not travel to a worker
        assets, fragments = options.assets != "none", self.keeps_fragments
        extract_options = options.extract_options._replace(finds_edges=options.learn)
        return Job(
            body,
            visit.url,
            content_type,
            extract_options,
            visit.hops,
            assets,
            fragments,
            attachments,
        )

    def _use(self, visit: Visit, page: Page | Reason) -> None:
        if isinstance(page, Page) and page.stands_in:
            page = Reason(Cause(page.stands_in), page.reason)
        if isinstance(page, Reason):
            visit.reason, visit.page, visit.outlinks = page, None, []
            return
        asked = visit.response and http_rules.refresh_by_header(
            visit.url, visit.response, page.markdown
        )
        links = [asked, *page.links] if asked and page.kind == "page" else page.links
        visit.page, visit.outlinks = page, list(starmap(Outlink, links))
        if refresh := next((link for link in links if link.hop == Hop.REDIRECT), None):
            _redirect(visit, refresh.url)
        elif page.kind == "asset" and self._options.assets == "none" and visit.response:
            visit.reason = _not_text(visit.response)

    def _wants_rendering(self, visit: Visit) -> bool:
        page, mode = visit.page, self._options.render
        if mode == "never" or visit.source != "network" or not is_web(visit.url):
            return False
        if not page or page.kind != "page" or visit.redirect:
            return False
        lacks_menu = page.has_scripted_menu and is_seed(visit.hops)
        return page.format == "html" and (mode == "always" or page.needs_scripts or lacks_menu)

    async def _use_rendering(
        self, visit: Visit, served: HttpResponse, result: bytes | str | Reason
    ) -> None:
        if isinstance(result, str):
            visit.response, visit.other_response = (
                http_rules.scripted_redirect(served, result),
                served,
            )
            visit.page = None
            _redirect(visit, result)
        elif isinstance(result, Reason):
            lacks_only_menu = visit.page and visit.page.markdown and self._options.render == "auto"
            if not lacks_only_menu:
                self._use(visit, result)
        else:
            rendered = http_rules.rendered(served, result, self._options.waits)
            visit.response, visit.other_response = self._masked(visit, rendered), served
            self._use(visit, await self._read_page(visit, visit.response))


def _unread_attachment(visit: Visit, job: Job, format: Format, reason: Reason) -> Page | Reason:
    """A mirror saves a scan all the same, but not in place of a file that could be read."""
    earlier = visit.stored and visit.stored.page
    if job.assets and not (earlier and earlier.markdown):
        return Page(job.url, format, job.content_type, reason=reason.detail, kind="asset")
    return reason._replace(cause=Cause.BAD_FILE) if reason.cause == Cause.UNREADABLE else reason


def _loss(visit: Visit, has_assets: bool) -> Reason | None:
    """A blank page, or a short one where a mirror has a file, is how some sites fail."""
    stored, response, page = visit.stored, visit.response, visit.page
    if not (stored and response and page and http_rules.is_success(stored.response.status)):
        return None
    is_blank = (page.is_blank or not response.body) and not visit.redirect  # by a Refresh header
    if is_blank and stored.page and not stored.page.is_blank:
        has_had_text = stored.page.markdown or stored.page.kind == "asset"
        return Reason(Cause.UNREADABLE, "it is blank now") if has_had_text else None
    was, now = (media_type(each.header("content-type")) for each in (stored.response, response))
    was_saved = stored.page and stored.page.kind == "asset" and has_assets
    is_swapped = was_saved and was != now == "text/html" and is_short(page.markdown)
    return Reason(Cause.UNREADABLE, f"HTML came in place of {was}") if is_swapped else None


def _redirect(visit: Visit, target: str | Reason) -> None:
    target = http_rules.chain_refusal(visit.hops) or target
    if isinstance(target, Reason):
        visit.reason, visit.outlinks = target, []
    else:
        visit.outlinks = [Outlink(target, Hop.REDIRECT)]


def _not_text(response: HttpResponse) -> Reason:
    return Reason(Cause.TYPE, media_type(response.header("content-type")) or "a binary body")
