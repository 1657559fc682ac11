"""Every rule in the way of a URL, each with its advice.

The frontier keeps only the first rule that refused a link. The others are worked out here, from
the stored options and robots.txt, so that a crawl pays nothing for them.

    obstacles = SkipReasons(connection)
    for entry in every_entry(connection):
        for obstacle in obstacles.of(entry):
            print(obstacle.cause, obstacle.detail, obstacle.said(advice.COMMAND))

Alike URLs get equal tuples, so `of` can be a dict's key. Only the first obstacle's detail, which is
the entry's own, may differ; `obstacles.alike(entry)` leaves that out.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from functools import cache, cached_property, lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select

from hivecrawl.core import limits
from hivecrawl.core.advice import Advice
from hivecrawl.core.options.model import ABOUT, Options
from hivecrawl.core.pages import Hop, Page
from hivecrawl.core.policy import fixes, http_rules
from hivecrawl.core.policy.actions import is_embedded
from hivecrawl.core.policy.attachments import is_named_as_attachment
from hivecrawl.core.policy.editions import Editions
from hivecrawl.core.policy.fixes import SkipReason
from hivecrawl.core.policy.health import Setback
from hivecrawl.core.policy.links import content_refusal, option_refusal
from hivecrawl.core.policy.manuals import view_refusal
from hivecrawl.core.policy.robots import Robots, product_token, robots_from
from hivecrawl.core.policy.scope import Scope, is_seed
from hivecrawl.core.policy.views import JUDGED_HOPS, view_at
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.summary import Opening
from hivecrawl.core.urls.parts import clean, host_key, is_route, is_web, split
from hivecrawl.core.urls.seeds import Seed, first_seed
from hivecrawl.core.visits import Outlink
from hivecrawl.store import responses
from hivecrawl.store.database import crawl_row
from hivecrawl.store.frontier import editions
from hivecrawl.store.frontier.entries import Entry
from hivecrawl.store.frontier.redirects import destination_of, find_entry
from hivecrawl.store.frontier.unit_of_work import ENTRIES
from hivecrawl.store.schema import State, added_seeds, urls

_SAMPLE = 1000  # URLs of one cause that a summary looks at
_KEPT = 256  # origins or pages whose stored facts are in memory
_GROUPS_KEPT = 50_000
# Most of a large frontier. Their own advice reads no more of a URL than its origin.
_GROUPED = (None, Cause.NOT_IN_CONTENT, Cause.SCOPE, Cause.MAX_DEPTH, Cause.LINK_PATTERN)
_UNFINISHED = SkipReason("not reached yet", "", (Advice("let the crawl finish"),))
_UNSEEN = SkipReason("not seen", "", (fixes.AS_SEED,))
_EVEN_FOR_SEEDS = (Cause.EXCLUDE, Cause.ROBOTS, Cause.ROUTE, Cause.FOLLOWED, Cause.MAX_PAGES)


def every_entry(connection: Connection) -> Iterator[Entry]:
    """The whole frontier, streamed, by depth and then in the order of finding."""
    query = ENTRIES.order_by(urls.c.depth, urls.c.rank)
    return (Entry(*row) for row in connection.execute(query, execution_options={"yield_per": 5000}))


def stored_options(crawl: Row[Any]) -> Options:
    """The run's options, less its seeds and those that are never saved."""
    terms = {name: value for role in crawl.terms.values() for name, value in role.items()}
    known = {n: tuple(v) if isinstance(v, list) else v for n, v in terms.items() if n in ABOUT}
    return Options().model_copy(update=known | {"seeds": None})


class SkipReasons:
    """Make one for a snapshot, and ask it about any number of URLs."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._crawl = connection, crawl_row(connection)
        self.options = options = stored_options(self._crawl)
        self._is_full = options.max_pages is not None and self._crawl.taken >= options.max_pages
        self._without_pattern = options.model_copy(update={"link_pattern": None})
        self._exclude = list(map(re.compile, options.exclude))
        self._follow_only = list(map(re.compile, options.follow_only))
        self._robots = cache(self._load_robots)
        self._editions = cache(self._load_editions)
        self._content_links = lru_cache(_KEPT)(self._load_content_links)
        self._platforms: dict[str, str] = {}
        self._known: dict[Hashable, tuple[SkipReason, ...]] = {}
        self._patterns = [
            *self._exclude,
            *self._follow_only,
            re.compile(options.link_pattern or ""),
        ]

    def of(self, entry: Entry) -> tuple[SkipReason, ...]:
        """The stored rule first. Empty for a document, a redirect, a list or a saved file.

        What only an answer shows, such as noindex, is unknown for a URL that was not requested.
        Advice to give the URL as a seed says "URL"; see `remedies.naming_seed`.
        """
        if entry.cause is None and entry.state != State.WAITING:
            return ()
        if (likeness := self._likeness(entry)) is None:
            return self._work_out(entry)
        if (found := self._known.get(likeness)) is None:
            if len(self._known) > _GROUPS_KEPT:
                self._known.clear()
            found = self._known[likeness] = self._work_out(entry)
        return found

    def _likeness(self, entry: Entry) -> Hashable:
        """All that the obstacles of an unvisited link depend on; None if that is the whole URL."""
        url = entry.url
        if entry.cause not in _GROUPED or "#" in url or entry.hops.endswith(Hop.REDIRECT):
            return None
        origin = split(url).origin
        is_by_origin = self._is_scope_by_origin and is_web(url)
        return (
            (origin, entry.cause, entry.detail, entry.hops, entry.depth, entry.taken_by),
            is_by_origin or bool(entry.taken_by) or self._scope.decide(url, entry.hops).inside,
            tuple(bool(pattern.search(url)) for pattern in self._patterns),
            self._robots_refusal(url),
            is_named_as_attachment(url),
            *self._surplus_refusals(entry),
        )

    def _work_out(self, entry: Entry) -> tuple[SkipReason, ...]:
        first = entry.reason
        assert first
        if fixes.is_login(first, entry.url, entry.hops):
            return (SkipReason(*first, (fixes.SIGN_IN,)),)
        is_unreached = entry.state == State.WAITING and not self._crawl.finished_at
        found = [_UNFINISHED if is_unreached else self._skip_reason(first, entry)]
        if found[0].advice and entry.state != State.FAILED:
            others = (reason for reason in self._reasons(entry) if reason.cause != first.cause)
            found += (self._skip_reason(reason, entry) for reason in others)
        return _without_needless_advice(found)

    def alike(self, entry: Entry) -> tuple[SkipReason, ...]:
        """`of`, without the entry's own detail: one key for all URLs that the same advice frees."""
        found = self.of(entry)
        return (found[0]._replace(detail=""), *found[1:]) if found and found[0].detail else found

    def of_url(self, url: str) -> tuple[SkipReason, ...]:
        """For any URL, also an unseen one, past its redirects, and with the URL in the advice."""
        entry = find_entry(self._connection, url)
        if entry and entry.state == State.REDIRECTED:
            entry = find_entry(self._connection, destination_of(self._connection, entry).url)
        if entry:
            return fixes.naming_seed(self.of(entry), entry.url)
        seed = Entry(url, State.PASSED, "", 0, 0, 0, "")
        others = (self._skip_reason(reason, seed) for reason in self._reasons(seed))
        return fixes.naming_seed((_UNSEEN, *others), url)

    def opening(self, which: ColumnElement[bool]) -> Opening | None:
        """Of the first such URLs, the largest group with the fewest rules in the way."""
        query = ENTRIES.where(which).order_by(urls.c.depth, urls.c.rank).limit(_SAMPLE + 1)
        rows = self._connection.execute(query).all()
        groups = Counter(
            tuple(obstacle._replace(detail="") for obstacle in self.of(Entry(*row)))
            for row in rows[:_SAMPLE]
        )
        helped = [group for group in groups if fixes.advice_in(group)]
        if not helped:
            return None
        best = min(helped, key=lambda group: (len(group), -groups[group]))
        return Opening(best, groups[best], len(rows) > _SAMPLE)

    def advice_on(self, setback: Setback) -> tuple[Advice, ...]:
        """For a page that a run failed on or lost, which it may not have seen."""
        url, reason = setback
        if fixes.is_login(reason, url, ""):
            return (fixes.SIGN_IN,)
        found = self.of_url(url)
        if not found or found[0].cause != reason.cause:
            own = SkipReason(*reason, fixes.fix(reason, url, self.options))
            found = fixes.naming_seed([own], url)
        return fixes.advice_in(found)

    def _skip_reason(self, reason: Reason, entry: Entry) -> SkipReason:
        advice: tuple[Advice, ...]
        if reason.cause == Cause.MAX_DEPTH:
            advice = (Advice("goes that deep", "max_depth", entry.depth),)
        elif reason.cause == Cause.SCOPE and is_embedded(entry.hops):
            advice = (fixes.ALL_ASSETS,)
        elif reason.cause == Cause.SCOPE and self._is_beside_the_folder(entry):
            advice = (fixes.WHOLE_HOST,)
        elif reason.cause == Cause.TRAP and len(entry.url) > limits.URL_LENGTH:
            advice = ()
        else:
            advice = fixes.fix(reason, entry.url, self.options)
        return SkipReason(*reason, advice)

    def _is_beside_the_folder(self, entry: Entry) -> bool:
        is_narrow = self.options.scope in ("path", "manual") and is_web(entry.url)
        return is_narrow and self._host_scope.decide(entry.url, Hop.LINK).inside

    def _reasons(self, entry: Entry) -> Iterator[Reason]:
        """In the order in which a crawl would meet them."""
        options, url = self.options, entry.url
        if entry.state == State.PASSED:
            if pattern := next((p for p in self._exclude if p.search(url)), None):
                yield Reason(Cause.EXCLUDE, f"it matches {pattern.pattern}")
            if not is_seed(entry.hops):
                yield from filter(None, self._link_refusals(entry))
        if self._is_full:
            yield Reason(Cause.MAX_PAGES)
        if entry.state in (State.PASSED, State.WAITING) or entry.cause == Cause.ROBOTS:
            if refusal := self._robots_refusal(url):
                yield refusal
            is_read = options.attachments or options.assets != "none" or is_seed(entry.hops)
            if not is_read and is_web(url) and is_named_as_attachment(url):
                yield Reason(Cause.TYPE, "an attachment")
        if pattern := next((p for p in self._follow_only if p.search(url)), None):
            yield Reason(Cause.FOLLOWED, f"follow_only has {pattern.pattern}")

    def _link_refusals(self, entry: Entry) -> Iterator[Reason | None]:
        options, url = self.options, entry.url
        if not entry.taken_by:  # it was refused before the scope was asked
            link = Outlink(url, Hop(entry.hops[-1]), self._is_in_content(entry), entry.hops)
            yield content_refusal(link, options)
            yield (refusal := option_refusal(link, options))
            if refusal and refusal.cause == Cause.LINK_PATTERN:
                yield option_refusal(link, self._without_pattern)
        if not entry.taken_by or entry.cause == Cause.EXCLUDE:
            yield self._scope.decide(url, entry.hops).refusal
        if options.render == "never" and is_route(url):
            yield Reason(Cause.ROUTE)
        yield from self._surplus_refusals(entry)
        if options.max_depth is not None and entry.depth > options.max_depth:
            yield Reason(Cause.MAX_DEPTH)

    def _surplus_refusals(self, entry: Entry) -> Iterator[Reason | None]:
        options, url = self.options, entry.url
        if options.focus and options.is_in_focus(url):
            return
        if options.views == "skip" and entry.hops.endswith(JUDGED_HOPS):
            view = view_at(url, self._platform(entry))
            yield view.reason if view else None
        if options.preset == "docs":
            yield view_refusal(url)
        if options.editions == "one" and Hop.EMBED not in entry.hops:
            yield self._editions(split(url).origin).refusal(url)

    def _robots_refusal(self, url: str) -> Reason | None:
        if not (self.options.robots and is_web(url)):
            return None
        robots = self._robots(split(url).origin)
        return robots.refusal(url) if robots.rules else None

    def _is_in_content(self, entry: Entry) -> bool:
        if entry.cause == Cause.NOFOLLOW and entry.via:  # which is judged before the link's place
            links = self._content_links(entry.via)
            return links.get(entry.url, True)
        return entry.cause not in (Cause.NOT_IN_CONTENT, Cause.FEED)

    def _load_content_links(self, url: str) -> dict[str, bool]:
        page, found = self._page(url), dict[str, bool]()
        for link in page.links if page else ():
            target = clean(link.url)
            found[target] = found.get(target, False) or link.in_content is not False
        return found

    def _platform(self, entry: Entry) -> str:
        """That of the first page which links within the origin."""
        origin = split(entry.url).origin
        if origin not in self._platforms and entry.via and split(entry.via).origin == origin:
            page = self._page(entry.via)
            self._platforms[origin] = page.platform or "" if page else ""
        return self._platforms.get(origin, "")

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
        """It spares a query for each of the many hosts that are only linked to."""
        return set(map(host_key, responses.robots_urls(self._connection)))

    @cached_property
    def _is_scope_by_origin(self) -> bool:
        options, seeds = self.options, self._crawl.given.get("url", [])
        has_paths = options.accept or options.focus or any(s.startswith("+") for s in seeds)
        is_usual = options.accept_hostname == Options().accept_hostname
        return options.scope in ("host", "domain", "broad") and is_usual and not has_paths

    @cached_property
    def _scope(self) -> Scope:
        return self._seeded(self.options)

    @cached_property
    def _host_scope(self) -> Scope:
        return self._seeded(self.options.model_copy(update={"scope": "host"}))

    def _seeded(self, options: Options) -> Scope:
        """The run's scope, but for `exclude`, which would hide it."""
        given = self._crawl.given.get("url", [])
        surts = [text[1:] for text in given if text.startswith("+")]
        scope = Scope(options.model_copy(update={"exclude": ()}), surts)
        typed = {s.url: s for s in (first_seed(t) for t in given if not t.startswith("+"))}
        added = self._connection.execute(select(added_seeds).order_by(added_seeds.c.id)).all()
        for url in self._connection.execute(select(urls.c.url).where(urls.c.hops == "")).scalars():
            scope.add_seed(typed.get(url) or Seed(url))
        for row in added:
            scope.add_seed(Seed(row.url), row.moved_from)
        return scope


def _without_needless_advice(found: list[SkipReason]) -> tuple[SkipReason, ...]:
    """A seed is no link, so where one is advised, the rules for links need no lifting."""
    seeding = next((o for o in found if any(a.option == "url" for a in o.advice)), None)
    if seeding is None:
        return tuple(found)
    return tuple(
        o if o is seeding or o.cause in _EVEN_FOR_SEEDS else o._replace(advice=()) for o in found
    )
