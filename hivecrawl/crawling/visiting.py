"""From an answer to its links or its reading."""

from hivecrawl.core import answers
from hivecrawl.core.media import media_type
from hivecrawl.core.options import Options
from hivecrawl.core.reasons import Reason, Rule
from hivecrawl.core.records import Hop
from hivecrawl.core.visits import Answer, Job, Lead, Reading, Visit
from hivecrawl.extraction.pool import Pool


async def read_answer(visit: Visit, pool: Pool, options: Options) -> None:
    answer, ticket = visit.answer, visit.ticket
    if answer is None:
        return
    if answers.is_redirect(answer):
        _redirect(visit, answers.redirect_target(ticket.url, answer))
    elif not answers.is_success(answer.status):
        visit.reason = answers.status_reason(answer.status)
    elif not answer.whole:
        visit.reason = _not_text(answer)
    else:
        content_type, assets = answer.header("content-type"), options.assets != "none"
        job = Job(answer.body, ticket.url, content_type, options.choice, ticket.hops, assets)
        use_reading(visit, visit.reading or await pool.read(job), options)


def use_reading(visit: Visit, reading: Reading | Reason, options: Options) -> None:
    if isinstance(reading, Reason):
        visit.reason = reading
        return
    visit.reading, visit.leads = reading, [Lead(*link) for link in reading.page.links]
    if refresh := next((lead for lead in visit.leads if lead.hop == Hop.REDIRECT), None):
        _redirect(visit, refresh.url)
    elif reading.kind == "asset" and options.assets == "none" and visit.answer:
        visit.reason = _not_text(visit.answer)


def _redirect(visit: Visit, target: str | Reason) -> None:
    target = answers.chain_refusal(visit.ticket.hops) or target
    if isinstance(target, Reason):
        visit.reason, visit.leads = target, []
    else:
        visit.leads = [Lead(target, Hop.REDIRECT)]


def _not_text(answer: Answer) -> Reason:
    return Reason(Rule.TYPE, media_type(answer.header("content-type")) or "a binary body")
