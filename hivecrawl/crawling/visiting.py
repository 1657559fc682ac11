"""From an answer to its links or its reading."""

from collections.abc import Awaitable, Callable

from hivecrawl.core.media import SNIFFED_BYTES, format_of, is_binary, media_type
from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy import captures
from hivecrawl.core.reasons import Reason, Rule
from hivecrawl.core.urls.parts import is_web
from hivecrawl.core.visits import Answer, Job, Lead, Reading, Ticket, Visit

Read = Callable[[Job], Awaitable[Reading | Reason]]
# Gives the page once its scripts have run, the URL that they lead to, or why there is neither.
Render = Callable[[Ticket, Answer], Awaitable[bytes | str | Reason]]


class Visitor:
    def __init__(self, options: Options, read: Read, render: Render) -> None:
        self._options, self._read, self._render = options, read, render

    async def complete(self, visit: Visit) -> Visit:
        """If a new answer cannot be read, a stored one stands in, as for a failed request."""
        await self._interpret(visit)
        reason, answer = visit.reason, visit.answer
        if not (reason and answer):
            return visit
        if reason.rule == Rule.SAYS_GONE:
            visit.answer = answer._replace(kept_as="absent")
        elif reason.leaves_doubt and visit.source == "network":
            visit.answer = answer._replace(kept_as="failure")
            if stale := captures.stand_in(visit.ticket, reason, visit.answer):
                await self._interpret(stale)
                return stale
        return visit

    async def _interpret(self, visit: Visit) -> None:
        answer, ticket = visit.answer, visit.ticket
        if answer is None:
            return
        if captures.is_redirect(answer):
            _redirect(visit, captures.redirect_target(ticket.url, answer))
        elif not captures.is_success(answer.status):
            visit.reason = await self._refusal(ticket, answer)
        elif not answer.whole:
            visit.reason = _not_text(answer)
        else:
            self._use(visit, visit.reading or await self._read(self._job(ticket, answer)))
            if self._wants_rendering(visit):
                await self._use_rendering(visit, answer)

    async def _refusal(self, ticket: Ticket, answer: Answer) -> Reason:
        """A bot check or a lost login also answers 403, which then forbids nothing for good."""
        reason = captures.status_reason(answer.status)
        if reason.rule == Rule.FORBIDDEN and answer.body:
            reading = await self._read(self._job(ticket, answer))
            if isinstance(reading, Reading) and (found := _stand_in(reading)):
                return found
        return reason

    def _job(self, ticket: Ticket, answer: Answer) -> Job:
        content_type, options = answer.header("content-type"), self._options
        assets, body = options.assets != "none", answer.body
        is_opaque = is_binary(body) and not format_of(ticket.url, content_type, body)
        if is_opaque and not captures.expects_list(ticket.hops):
            body = body[:SNIFFED_BYTES]  # a film need not travel to a worker
        return Job(body, ticket.url, content_type, options.choice, ticket.hops, assets)

    def _use(self, visit: Visit, reading: Reading | Reason) -> None:
        if isinstance(reading, Reading):
            reading = _stand_in(reading) or reading
        if isinstance(reading, Reason):
            visit.reason, visit.reading, visit.leads = reading, None, []
            return
        visit.reading, visit.leads = reading, [Lead(*link) for link in reading.page.links]
        if refresh := next((lead for lead in visit.leads if lead.hop == Hop.REDIRECT), None):
            _redirect(visit, refresh.url)
        elif reading.kind == "asset" and self._options.assets == "none" and visit.answer:
            visit.reason = _not_text(visit.answer)

    def _wants_rendering(self, visit: Visit) -> bool:
        reading, mode = visit.reading, self._options.render
        if mode == "never" or visit.source != "network" or not is_web(visit.ticket.url):
            return False
        if not reading or reading.kind != "page" or visit.redirect:
            return False
        return reading.page.format == "html" and (mode == "always" or reading.page.needs_scripts)

    async def _use_rendering(self, visit: Visit, served: Answer) -> None:
        result = await self._render(visit.ticket, served)
        if isinstance(result, str):
            visit.answer, visit.other_answer = captures.scripted_redirect(served, result), served
            visit.reading = None
            _redirect(visit, result)
        elif isinstance(result, Reason):
            self._use(visit, result)
        else:
            visit.answer, visit.other_answer = captures.rendered(served, result), served
            self._use(visit, await self._read(self._job(visit.ticket, visit.answer)))
            if visit.reading and (page := visit.reading.page).needs_scripts:
                page.needs_scripts, page.reason = False, "it is empty even after its scripts ran"


def _redirect(visit: Visit, target: str | Reason) -> None:
    target = captures.chain_refusal(visit.ticket.hops) or target
    if isinstance(target, Reason):
        visit.reason, visit.leads = target, []
    else:
        visit.leads = [Lead(target, Hop.REDIRECT)]


def _stand_in(reading: Reading) -> Reason | None:
    page = reading.page
    is_redirect = any(link.hop == Hop.REDIRECT for link in page.links)
    return Reason(Rule(page.stands_in), page.reason) if page.stands_in and not is_redirect else None


def _not_text(answer: Answer) -> Reason:
    return Reason(Rule.TYPE, media_type(answer.header("content-type")) or "a binary body")
