"""Every reason why a URL gave no document, each with the advice that lifts it.

The frontier keeps only the first rule that refused a link. The others are asked here, with the
stored options and robots.txt, so that a crawl pays nothing for them.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select

from hivecrawl.core import limits
from hivecrawl.core.advice import Advice
from hivecrawl.core.options.model import ABOUT, Options
from hivecrawl.core.pages import Hop, Page
from hivecrawl.core.policy import fixes, http_rules
from hivecrawl.core.policy.attachments import is_named_as_attachment
from hivecrawl.core.policy.common_fixes import AS_SEED
from hivecrawl.core.policy.editions import Editions
from hivecrawl.core.policy.fixes import SkipReason
from hivecrawl.core.policy.health import Problem
from hivecrawl.core.policy.link_rules import RULES, Exempt, LinkContext, LinkRules, rules_after
from hivecrawl.core.policy.links import follow_only_reason, stored_link
from hivecrawl.core.policy.logins import Login
from hivecrawl.core.policy.robots import Robots, product_token, robots_from
from hivecrawl.core.policy.scope import Scope, is_seed
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.summary import Opening
from hivecrawl.core.urls.parts import clean, host_key, is_web, split
from hivecrawl.core.urls.seeds import Seed, first_seed
from hivecrawl.core.visits import Outlink, Visit
from hivecrawl.store import responses
from hivecrawl.store.database import crawl_row
from hivecrawl.store.frontier import editions
from hivecrawl.store.frontier.entries import Entry
from hivecrawl.store.frontier.redirects import destination_of, find_entry
from hivecrawl.store.frontier.unit_of_work import ENTRIES
from hivecrawl.store.schema import State, added_seeds, is_unused_guess, urls

_SAMPLE = 1000  # URLs of one cause that a summary looks at
_PAGES_KEPT = 256  # linking pages whose stored facts are in memory
_UNFINISHED = SkipReason("not reached yet", "", (Advice("let the crawl finish"),))
_UNSEEN = SkipReason("not seen", "", (AS_SEED,))
_EVEN_FOR_SEEDS = {Cause.ROBOTS, Cause.FOLLOWED, Cause.MAX_PAGES} | {
    rule.cause for rule in RULES if rule.exempt is Exempt.NONE
}


def every_entry(connection: Connection) -> Iterator[Entry]:
    """The whole frontier, streamed, by depth and then in the order of finding."""
    query = ENTRIES.where(~is_unused_guess).order_by(urls.c.depth, urls.c.rank)
    return (Entry(*row) for row in connection.execute(query, execution_options={"yield_per": 5000}))


def stored_options(crawl: Row[Any]) -> Options:
    """The run's options, less its seeds and those that are never saved."""
    terms = {name: value for role in crawl.terms.values() for name, value in role.items()}
    known = {n: tuple(v) if isinstance(v, list) else v for n, v in terms.items() if n in ABOUT}
    return Options().model_copy(update=known | {"seeds": None})


class SkipReasons:
    """Tells why URLs were skipped. Make one for a snapshot, and ask it about any number."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._crawl = connection, crawl_row(connection)
        self.options = options = stored_options(self._crawl)
        self._is_full = options.max_pages is not None and self._crawl.taken >= options.max_pages
        self._rules_after = cache(lambda cause: LinkRules(options, rules_after(cause)))
        self._robots = cache(self._load_robots)
        self._editions = cache(self._load_editions)
        self._context = lru_cache(_PAGES_KEPT)(self._make_context)
        self._content_links = lru_cache(_PAGES_KEPT)(self._load_content_links)
        self._platforms: dict[str, str] = {}
        self._fitted = lru_cache(_PAGES_KEPT)(self._fit)

    def of(self, entry: Entry) -> tuple[SkipReason, ...]:
        """All its reasons, the stored one first. Empty for a document, redirect, list or file.

        What only an answer shows, such as noindex, is unknown for a URL that was not requested.
        Advice that names the URL itself says "URL"; see `fixes.naming_url`.
        """
        if (first := entry.reason) is None:
            return ()
        if fixes.is_login(first, entry.url, entry.hops):
            return self._for_this_crawl([SkipReason(*first, (fixes.SIGN_IN,))])
        link, context = self._link_to(entry)
        is_unreached = entry.state == State.WAITING and not self._crawl.finished_at
        found = [_UNFINISHED if is_unreached else _with_fix(first, entry, link, context)]
        if found[0].advice and entry.state != State.FAILED:
            causes = {first.cause}
            for reason in self._other_reasons(entry, link, context):
                if reason.cause not in causes:
                    causes.add(reason.cause)
                    found.append(_with_fix(reason, entry, link, context))
        return self._for_this_crawl(_without_needless_advice(found))

    def alike(self, entry: Entry) -> tuple[SkipReason, ...]:
        """`of`, less the entry's own detail, so that URLs which need the same advice are equal."""
        found = self.of(entry)
        return (found[0]._replace(detail=""), *found[1:]) if found and found[0].detail else found

    def of_url(self, url: str) -> tuple[SkipReason, ...]:
        """`of` for any URL, also an unseen one, past its redirects, with the URL in the advice."""
        entry = find_entry(self._connection, url)
        if entry and entry.state == State.REDIRECTED:
            entry = find_entry(self._connection, destination_of(self._connection, entry).url)
        if entry:
            return fixes.naming_url(self.of(entry), entry.url)
        seed = Entry(url, State.PASSED, "", 0, 0, 0, "")
        link, context = self._link_to(seed)
        reasons = self._other_reasons(seed, link, context)
        others = (_with_fix(reason, seed, link, context) for reason in reasons)
        return fixes.naming_url(self._for_this_crawl((_UNSEEN, *others)), url)

    def opening(self, which: ColumnElement[bool]) -> Opening | None:
        """Of the first such URLs, the largest group with the fewest rules in the way."""
        query = ENTRIES.where(which, ~is_unused_guess).order_by(urls.c.depth, urls.c.rank)
        rows = self._connection.execute(query.limit(_SAMPLE + 1)).all()
        groups = Counter(
            tuple(reason._replace(detail="") for reason in self.of(Entry(*row)))
            for row in rows[:_SAMPLE]
        )
        helped = [group for group in groups if fixes.advice_in(group)]
        if not helped:
            return None
        best = min(helped, key=lambda group: (len(group), -groups[group]))
        return Opening(best, groups[best], len(rows) > _SAMPLE)

    def advice_on(self, problem: Problem) -> tuple[Advice, ...]:
        """The advice for a page that a run failed on or lost, which it may not have seen."""
        url, reason = problem
        if entry := find_entry(self._connection, url):
            end = destination_of(self._connection, entry)
            if end.is_redirected and fixes.is_login(reason, end.url, Hop.REDIRECT):
                return self._fitted(fixes.SIGN_IN)
            if end.asks_to_sign_in and reason.cause in (Cause.STATUS, Cause.STALE):
                return self._fitted(fixes.AUTHORISE)
        found = self.of_url(url)
        if not found or found[0].cause != reason.cause:
            advice = fixes.fix(reason, stored_link(url, ""), LinkContext(self.options))
            found = fixes.naming_url(self._for_this_crawl([SkipReason(*reason, advice)]), url)
        return fixes.advice_in(found)

    def _for_this_crawl(self, reasons: Iterable[SkipReason]) -> tuple[SkipReason, ...]:
        return tuple(
            SkipReason(cause, detail, tuple(new for old in advice for new in self._fitted(old)))
            for cause, detail, advice in reasons
        )

    def _fit(self, advice: Advice) -> tuple[Advice, ...]:
        """The advice, in view of the seeds and credentials that the user has already given."""
        if advice.option == "headers" and responses.any_with_credentials(self._connection):
            return (fixes.after_signing_in(advice),)
        given = self._crawl.given
        return fixes.keeping_seeds(advice, given.get("url", []), given.get("seeds"))

    def _other_reasons(self, entry: Entry, link: Outlink, context: LinkContext) -> Iterator[Reason]:
        """The link rules' refusals, and then what would stop a request or a document."""
        options, url = self.options, entry.url
        if entry.state == State.PASSED:
            refusals = self._rules_after(entry.cause).refusals(link, context)
            # The user's own pattern is the likeliest surprise, so it is named first.
            yield from sorted(refusals, key=lambda reason: reason.cause != Cause.EXCLUDE)
            if options.max_depth is not None and entry.depth > options.max_depth:
                yield Reason(Cause.MAX_DEPTH)
        if self._is_full:
            yield Reason(Cause.MAX_PAGES)
        if entry.state in (State.PASSED, State.WAITING) or entry.cause == Cause.ROBOTS:
            if refusal := self._robots_refusal(url):
                yield refusal
            is_read = options.attachments or options.assets != "none" or is_seed(entry.hops)
            if not is_read and is_web(url) and is_named_as_attachment(url):
                yield Reason(Cause.TYPE, "an attachment")
        if reason := follow_only_reason(url, options):
            yield reason

    def _link_to(self, entry: Entry) -> tuple[Outlink, LinkContext]:
        """The link that led to the entry, and its context, as far as the store knows them."""
        link = stored_link(entry.url, entry.hops, self._is_in_content(entry))
        return link, self._context(entry.via or "", entry.hops, entry.referrer)

    def _make_context(self, via: str, hops: str, referrer: str | None) -> LinkContext:
        # An ordinary link forgets its page's hops, and no rule reads them for such a link.
        source = Visit(via, hops=hops[:-1], referrer=referrer)
        if via and self.options.views == "skip":
            source.page = Page(via, "html", platform=self._platform(via))
        return LinkContext(
            self.options, source, self._scope, self._has_credentials, self._other_edition
        )

    def _has_credentials(self, url: str) -> bool:
        return split(url).origin in self._signed_in_origins

    def _other_edition(self, url: str) -> Reason | None:
        return self._editions(split(url).origin).refusal(url)

    def _robots_refusal(self, url: str) -> Reason | None:
        if not (self.options.robots and is_web(url)):
            return None
        robots = self._robots(split(url).origin)
        return robots.refusal(url) if robots.rules else None

    def _is_in_content(self, entry: Entry) -> bool:
        if entry.cause == Cause.NOFOLLOW and entry.via:  # which is asked before the rule on menus
            links = self._content_links(entry.via)
            return links.get(entry.url, True)
        return entry.cause not in (Cause.NOT_IN_CONTENT, Cause.FEED)

    def _load_content_links(self, url: str) -> dict[str, bool]:
        page, found = self._page(url), dict[str, bool]()
        for link in page.links if page else ():
            target = clean(link.url)
            found[target] = found.get(target, False) or link.in_content is not False
        return found

    def _platform(self, page_url: str) -> str:
        """The platform of the page's origin, going by the first of its pages that is asked for."""
        origin = split(page_url).origin
        if origin not in self._platforms:
            page = self._page(page_url)
            self._platforms[origin] = page.platform if page else ""
        return self._platforms[origin]

    def _page(self, url: str) -> Page | None:
        return responses.last_page(self._connection, url)

    def _load_editions(self, origin: str) -> Editions:
        return editions.load(self._connection, [origin]).get(origin) or Editions()

    def _load_robots(self, origin: str) -> Robots:
        url = f"{origin}/robots.txt"
        for _ in range(limits.ROBOTS_REDIRECTS + 1 if host_key(url) in self._asked_hosts else 0):
            if (response := responses.last_response(self._connection, url)) is None:
                break
            if not http_rules.is_redirect(response):
                token = product_token(self.options.user_agent)
                return robots_from(response.status, response.body, token, origin)
            if not isinstance(target := http_rules.redirect_target(url, response), str):
                break
            url = clean(target)
        return Robots()

    @cached_property
    def _asked_hosts(self) -> set[str]:
        """The hosts whose robots.txt is stored. It spares a query for each of the many others."""
        return set(map(host_key, responses.robots_urls(self._connection)))

    @cached_property
    def _signed_in_origins(self) -> set[str]:
        """The origins of the pages that were read with credentials."""
        is_signed_in = urls.c.login.in_([Login.OFFERS_SIGN_OUT, Login.LACKS_SIGN_OUT])
        found = self._connection.execute(select(urls.c.url).where(is_signed_in)).scalars()
        return {split(url).origin for url in found}

    @cached_property
    def _scope(self) -> Scope:
        """The run's scope, made again from its seeds."""
        given = self._crawl.given.get("url", [])
        surts = [text[1:] for text in given if text.startswith("+")]
        scope = Scope(self.options, surts)
        typed = {s.url: s for s in (first_seed(t) for t in given if not t.startswith("+"))}
        added = self._connection.execute(select(added_seeds).order_by(added_seeds.c.id)).all()
        for url in self._connection.execute(select(urls.c.url).where(urls.c.hops == "")).scalars():
            scope.add_seed(typed.get(url) or Seed(url))
        for row in added:
            scope.add_seed(Seed(row.url), row.moved_from)
        return scope


def _with_fix(reason: Reason, entry: Entry, link: Outlink, context: LinkContext) -> SkipReason:
    if reason.cause == Cause.MAX_DEPTH:
        return SkipReason(*reason, (Advice("goes that deep", "max_depth", entry.depth),))
    if reason.cause == Cause.STATUS and entry.login == Login.ASKS:
        return SkipReason(*reason, (fixes.AUTHORISE,))
    return SkipReason(*reason, fixes.fix(reason, link, context))


def _without_needless_advice(found: list[SkipReason]) -> tuple[SkipReason, ...]:
    """If the URL is advised as a seed, drop the advice for the rules that exempt seeds."""
    if len(found) == 1:
        return (found[0],)
    as_seed = next((each for each in found if any(a.option == "url" for a in each.advice)), None)
    if as_seed is None:
        return tuple(found)
    return tuple(
        each if each is as_seed or each.cause in _EVEN_FOR_SEEDS else each._replace(advice=())
        for each in found
    )
