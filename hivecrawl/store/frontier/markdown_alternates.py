"""Take a manual's page once: as HTML where the site has that, or else as Markdown."""

from collections import Counter

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.duplicates import alternates_of, is_markdown
from hivecrawl.core.policy.link_rules import LinkContext, LinkRules, Stage, rules_up_to
from hivecrawl.core.visits import Outlink, Visit
from hivecrawl.store.frontier.unit_of_work import UnitOfWork
from hivecrawl.store.schema import State


def _written_alternates(unit: UnitOfWork, url: str) -> list[str]:
    """The URLs at which this page has been written in its other format."""
    unit.load(alternates := alternates_of(url))
    return [e.url for e in map(unit.get, alternates) if e and e.state == State.WRITTEN]


def judge_links(unit: UnitOfWork, visit: Visit, options: Options) -> None:
    """For each Markdown file that a list names, add a link to the same page in HTML."""
    if not (visit.page and visit.page.kind == "list"):
        return
    files = [link for link in visit.outlinks if is_markdown(link.url) and not link.refusal]
    unit.load(url for link in files for url in alternates_of(link.url))
    form = _usual_form(unit, files)
    if form is None:
        return
    hops = Hop.LATE + Hop.LISTED
    pages = [
        Outlink(alternates_of(link.url)[form], Hop.LISTED, True, hops, taken_by=link.taken_by)
        for link in files
        if not _written_alternates(unit, link.url)
    ]
    # With no scope in the context, each page counts as in scope because its file is.
    LinkRules(options, rules_up_to(Stage.SCOPE)).apply(pages, LinkContext(options, visit))
    visit.outlinks += [page for page in pages if not page.refusal]


def _usual_form(unit: UnitOfWork, files: list[Outlink]) -> int | None:
    """The index in `alternates_of` of the form that the site's links use most, such as .html."""
    forms = Counter(
        form
        for link in files
        for form, entry in enumerate(map(unit.get, alternates_of(link.url)))
        if entry and entry.state != State.PASSED and Hop.LATE not in entry.hops
    )
    return forms.most_common(1)[0][0] if forms else None
