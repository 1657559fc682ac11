"""A manual's page is taken once: as HTML where it has that, or else as Markdown."""

import re
from collections import Counter

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.duplicates import is_markdown, twins_of
from hivecrawl.core.policy.links import option_refusal
from hivecrawl.core.visits import Outlink, Visit
from hivecrawl.store.frontier.unit_of_work import UnitOfWork
from hivecrawl.store.schema import State


def written_twins(unit: UnitOfWork, url: str) -> list[str]:
    unit.load(twins := twins_of(url))
    return [e.url for e in map(unit.get, twins) if e and e.state == State.WRITTEN]


def judge_links(unit: UnitOfWork, visit: Visit, options: Options) -> None:
    """For each Markdown file of a list, seek its page in HTML."""
    if not (visit.page and visit.page.kind == "list"):
        return
    files = [link for link in visit.outlinks if is_markdown(link.url) and not link.refusal]
    unit.load(twin for link in files for twin in twins_of(link.url))
    form = _usual_form(unit, files)
    for link in files:
        if form is not None and not written_twins(unit, link.url):
            url, hops = twins_of(link.url)[form], Hop.LATE + Hop.LISTED
            page = Outlink(url, Hop.LISTED, True, hops, taken_by=link.taken_by)
            is_excluded = any(re.search(pattern, url) for pattern in options.exclude)
            if not (is_excluded or option_refusal(page, options)):
                visit.outlinks.append(page)


def _usual_form(unit: UnitOfWork, files: list[Outlink]) -> int | None:
    """Which of `twins_of` the site's own links use, such as the one that ends in .html."""
    forms = Counter(
        form
        for link in files
        for form, entry in enumerate(map(unit.get, twins_of(link.url)))
        if entry and entry.state != State.PASSED and Hop.LATE not in entry.hops
    )
    return forms.most_common(1)[0][0] if forms else None
