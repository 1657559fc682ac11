"""List a site's URLs from its sitemaps and llms.txt, or else by its links, with no frontier.

A map is one call of a `Fetcher`. So, as in a crawl, only its seed is trusted, and all its requests
share one scope and one set of cookies.
"""

import asyncio
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Iterator

from hivecrawl.core.errors import FetchError
from hivecrawl.core.fetches import Call
from hivecrawl.core.pages import GUESSED_LIST, Hop
from hivecrawl.core.policy import http_rules
from hivecrawl.core.policy.link_rules import RULES, LinkContext, LinkRules
from hivecrawl.core.policy.links import costs_depth, crawlable, follow_only_reason
from hivecrawl.core.policy.manuals import is_guessed_list, likely_lists, manual_folder
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.site_maps import MappedUrl, MapTerms, SiteMap
from hivecrawl.core.urls.parts import host_key, is_web, split, without_fragment, without_www
from hivecrawl.core.visits import AddedSeed, Outlink, Visit
from hivecrawl.crawling.context import RequestContext
from hivecrawl.crawling.host_limiter import HostLimiters
from hivecrawl.crawling.plan import Plan
from hivecrawl.crawling.seeding import Seeding
from hivecrawl.crawling.single_fetch import Process

# Says why robots.txt forbids a visit, without making it.
RobotsRefusal = Callable[[Visit, RequestContext], Awaitable[Reason | None]]

_IN_FLIGHT = 8
_LINKS_BETWEEN_PAUSES = 500  # in which the engine serves other calls
# Many sites answer with some page for a list that they lack. These answers hide a real one.
_OUTAGES = (Cause.STATUS, Cause.NETWORK, Cause.TIMEOUT, Cause.TOO_LARGE, Cause.GIVEN_UP)


class SiteMapper:
    def __init__(
        self, call: Call, terms: MapTerms, robots_refusal: RobotsRefusal, limiters: HostLimiters
    ) -> None:
        self._options, self._terms = call.options, terms
        self._robots_refusal, self._limiters = robots_refusal, limiters
        self._seeding = Seeding(Plan(call.options, {}, [call.url], []))
        self._context = RequestContext(call.options, self._seeding.trust, overrides_settings=True)
        self._rules = LinkRules(call.options, RULES)
        self._titles: dict[str, str] = {}  # the map, by URL
        self._failures: dict[str, Reason] = {}
        self._pages, self._lists = deque[Visit](), deque[Visit]()  # to request
        self._seen: set[tuple[str, bool]] = set()  # each URL, and whether it is wanted as a list
        self._searched: set[str] = set()  # the origins whose lists were looked for
        self._listed: set[str] = set()  # the sites for which a list names a page besides the seed
        self._unreachable: set[str] = set()  # the origins whose robots.txt cannot be had
        self._under_way: set[Visit] = set()
        self._seed = Visit(self._seeding.first_url)
        self._is_abandoned = False

    def abandon(self) -> None:
        self._is_abandoned = True
        for visit in self._under_way:
            visit.is_claimed = False
        self._context.end_downloads()

    async def run(self, process: Process) -> SiteMap | FetchError:
        self._process = process
        walk = asyncio.create_task(self._walk())
        await asyncio.wait([walk], timeout=self._terms.seconds)
        self.abandon()  # and do not wait: a request may be sitting out a long Crawl-delay
        if not walk.done():
            return self._result()._replace(stopped_by="seconds")
        walk.result()
        if (reason := self._seed.reason) and not self._titles:
            response = self._seed.response or self._seed.other_response
            return FetchError(self._seed.url, *reason, response.status if response else None)
        return self._result()

    def _result(self) -> SiteMap:
        urls = [MappedUrl(*pair) for pair in self._titles.items()][: self._terms.limit]
        counts = Counter(host_key(each.url) for each in urls if is_web(each.url))
        least = self._options.delay_ms / 1000
        delays = {host: max(least, self._limiters.backoff(host).crawl_delay) for host in counts}
        return SiteMap(
            urls,
            max(delays.values(), default=least),
            max((counts[host] * delays[host] for host in counts), default=0),
            "limit" if self._is_full else None,
            list(self._failures.items()),
        )

    @property
    def _is_full(self) -> bool:
        """One URL more than the limit shows that the map is not complete."""
        return self._terms.limit is not None and len(self._titles) > self._terms.limit

    @property
    def _goes_on(self) -> bool:
        return not (self._is_full or self._is_abandoned)

    # The order of work

    async def _walk(self) -> None:
        seed = self._seed
        seed.reason = self._seeding.outlinks([seed.url])[0].refusal
        if seed.reason:
            return
        self._is_new(seed.url, seed.hops)
        seed = self._seed = await self._fetch(seed) or seed
        in_manual = self._options.scope == "manual" and seed.page
        if in_manual and (folder := manual_folder(seed.url, (link.url for link in seed.outlinks))):
            self._seeding.add(AddedSeed(folder))
        is_list = bool(seed.page and seed.page.kind == "list")
        if self._terms.sitemaps == "only" and not is_list:
            self._seen.clear()  # it is in the map only if a list names it
            await self._read_lists_for(seed.url)
            return
        self._note(seed)
        if not is_list:
            await self._read_lists_for(seed.url)
        await self._take_links(seed)
        await self._drain(self._lists)
        await self._drain(self._pages)

    async def _read_lists_for(self, url: str) -> None:
        origin = split(url).origin
        if self._terms.sitemaps == "skip" or origin in self._searched or not is_web(url):
            return
        self._searched.add(origin)
        source = Visit(url)
        for guess in likely_lists(url):
            link = Outlink(guess, Hop.LIST, True, GUESSED_LIST)
            if not self._seeding.scope.decide(guess, link.hops).refusal:
                await self._take(link, source)
        await self._drain(self._lists)

    async def _drain(self, waiting: deque[Visit]) -> None:
        """Request several at once, but take the answers in order, so that each map is the same."""
        tasks = deque[asyncio.Task[Visit | None]]()
        while self._goes_on and (waiting or tasks):
            if waiting and len(tasks) < _IN_FLIGHT:
                visit = waiting.popleft()
                if waiting is self._pages:
                    await self._read_lists_for(visit.url)
                if waiting is self._lists or _site_of(visit.url) not in self._listed:
                    tasks.append(asyncio.create_task(self._fetch(visit)))
            elif answered := await tasks.popleft():
                self._note(answered)
                await self._take_links(answered)
                if waiting is self._pages:
                    await self._drain(self._lists)

    # One URL

    async def _fetch(self, visit: Visit) -> Visit | None:
        """Give the visit at the end of its redirects, or None if that is another visit's URL."""
        asked = Counter[str]()
        while not self._is_abandoned:
            asked[visit.url] += 1
            self._under_way.add(visit)
            await self._process(visit, self._context, None)
            self._under_way.discard(visit)
            if not visit.redirect:
                return visit
            if not _is_list(visit.hops):
                self._titles.pop(visit.url, None)
            link, source = next(self._judged(visit)), visit
            visit = _visit_for(link, source)
            visit.returned = link.url in asked  # a cookie may end a loop
            visit.reason = (
                http_rules.loop_through(link.url) if asked[link.url] > 1 else link.refusal
            )
            if visit.reason:
                return visit
            if not (self._is_new(link.url, link.hops) or visit.returned):
                return None
            if is_seed(link.hops):
                self._seeding.add(AddedSeed(link.url, moved_from=source.url))
        return None

    def _note(self, visit: Visit) -> None:
        """A URL leaves the map only if its answer shows that it is no page."""
        reason, page = visit.reason, visit.page
        if reason and reason.leaves_doubt:
            if reason.cause in _OUTAGES or not is_guessed_list(visit.hops):
                self._failures[visit.url] = reason
        elif page and page.kind == "page" and (not reason or reason.cause == Cause.NEEDS_SCRIPTS):
            self._add(visit.url, visit.document.title if visit.document else page.title)
        elif not _is_list(visit.hops):
            self._titles.pop(visit.url, None)

    def _add(self, url: str, title: str = "") -> None:
        if not follow_only_reason(url, self._options):
            self._titles[url] = title

    # Its links

    def _judged(self, source: Visit) -> Iterator[Outlink]:
        """The source's links, each with its refusal if the crawl's rules have one."""
        for link in source.outlinks:
            link.url = without_fragment(link.url)
        source.outlinks = crawlable(source.outlinks, source, self._options.drop_query)
        seeding = self._seeding
        context = LinkContext(self._options, source, seeding.scope, seeding.trust.secrets_for)
        for link in source.outlinks:
            self._rules.apply([link], context)
            yield link

    async def _take_links(self, source: Visit) -> None:
        for number, link in enumerate(self._judged(source), 1):
            if not self._goes_on:
                return
            if not link.refusal:
                await self._take(link, source)
            if number % _LINKS_BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)

    async def _take(self, link: Outlink, source: Visit) -> None:
        visit, most = _visit_for(link, source), self._options.max_depth
        if (most is not None and visit.depth > most) or not self._is_new(link.url, link.hops):
            return
        if link.hop == Hop.LIST:
            if self._terms.sitemaps != "skip" or source is self._seed:
                self._lists.append(visit)
        elif await self._is_allowed(visit):
            self._add(link.url)
            if link.hop == Hop.LISTED:
                self._listed.add(_site_of(link.url))
            else:
                self._pages.append(visit)

    def _is_new(self, url: str, hops: str) -> bool:
        before = len(self._seen)
        self._seen.add((url, _is_list(hops)))
        return len(self._seen) > before

    async def _is_allowed(self, visit: Visit) -> bool:
        origin = split(visit.url).origin
        if origin in self._unreachable:
            return False
        self._under_way.add(visit)
        refusal = await self._robots_refusal(visit, self._context)
        self._under_way.discard(visit)
        if refusal and refusal.cause != Cause.ROBOTS:
            self._unreachable.add(origin)
            if refusal.is_failure:
                self._failures[origin] = refusal
        return not refusal


def _visit_for(link: Outlink, source: Visit) -> Visit:
    referrer = source.referrer if link.hop == Hop.REDIRECT else source.url
    depth = source.depth + costs_depth(link.hops)
    return Visit(link.url, depth=depth, hops=link.hops, referrer=referrer)


def _is_list(hops: str) -> bool:
    return http_rules.expects_list(hops) and not is_seed(hops)


def _site_of(url: str) -> str:
    return without_www(split(url).authority)
