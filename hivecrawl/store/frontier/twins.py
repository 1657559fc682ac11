"""A manual's page is taken once: as HTML where it has that, or else as Markdown."""

import re
from collections import Counter

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.copies import is_markdown, twins_of
from hivecrawl.core.policy.links import option_refusal
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.visits import Outlink, Visit
from hivecrawl.store.frontier.ledger import Ledger
from hivecrawl.store.schema import State


def refusal(ledger: Ledger, url: str, hops: str, options: Options) -> Reason | None:
    if options.preset != "docs" or is_seed(hops) or options.is_in_focus(url):
        return None
    ledger.load(twins := twins_of(url))
    for entry in filter(None, map(ledger.get, twins)):
        if entry.state == State.WRITTEN:
            return Reason(Cause.MANUAL_VIEW, f"a twin of {entry.url}")
    return None


def judge_links(ledger: Ledger, visit: Visit, options: Options) -> None:
    """Save the request for a Markdown file whose page is written, and seek the other pages."""
    files = [link for link in visit.outlinks if is_markdown(link.url) and not link.refusal]
    ledger.load(twin for link in files for twin in twins_of(link.url))
    is_list = visit.page and visit.page.kind == "list"
    form = _usual_form(ledger, files) if is_list else None
    for link in files:
        link.refusal = refusal(ledger, link.url, link.hops, options)
        if form is not None and not link.refusal:
            url, hops = twins_of(link.url)[form], Hop.LATE + Hop.LISTED
            page = Outlink(url, Hop.LISTED, True, hops, taken_by=link.taken_by)
            is_excluded = any(re.search(pattern, url) for pattern in options.exclude)
            if not (is_excluded or option_refusal(page, options)):
                visit.outlinks.append(page)


def _usual_form(ledger: Ledger, files: list[Outlink]) -> int | None:
    """Which of `twins_of` the site's own links use, such as the one that ends in .html."""
    forms = Counter(
        form
        for link in files
        for form, entry in enumerate(map(ledger.get, twins_of(link.url)))
        if entry and entry.state != State.PASSED and Hop.LATE not in entry.hops
    )
    return forms.most_common(1)[0][0] if forms else None
