"""A crawl's seeds, and the scope and trust that grow with them."""

from collections.abc import Callable, Iterator
from itertools import islice

from hivecrawl.core.limits import URL_LENGTH
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.scope import Scope
from hivecrawl.core.policy.traps import trap_refusal
from hivecrawl.core.policy.trust import Trust
from hivecrawl.core.urls.parts import is_web, split
from hivecrawl.core.urls.seeds import Seed, expand_seeds, first_seed
from hivecrawl.core.visits import AddedSeed, Outlink
from hivecrawl.crawling.plan import Plan
from hivecrawl.store.frontier.node import SEEDS_AT_A_TIME, SeedBatch


class Seeding:
    def __init__(
        self, plan: Plan, announce: Callable[[AddedSeed], object] = lambda _: None
    ) -> None:
        self._plan, self._announce = plan, announce
        self.scope, self.trust = Scope(plan.options, plan.surts), Trust(plan.options)
        # Every entry counts from the start, though a long template is expanded only as needed.
        firsts = [first_seed(entry) for entry in plan.entries]
        self.trust.tokens.reserve(firsts)
        self._firsts = [self._take_in(seed) for seed in firsts]
        self._remaining = self._every_seed()
        self._position = 0
        self._added: set[AddedSeed] = set()

    @property
    def first_url(self) -> str:
        return self._firsts[0].url

    def skip_to(self, position: int) -> None:
        """Take in the seeds that an earlier run or another node has put in the frontier."""
        if position > self._position:
            self._position += sum(1 for _ in islice(self._remaining, position - self._position))

    def next_batch(self) -> SeedBatch:
        start, seeds = self._position, list(islice(self._remaining, SEEDS_AT_A_TIME))
        self._position += len(seeds)
        return SeedBatch(start, len(seeds), self.outlinks([seed.url for seed in seeds]))

    def named(self, seed: Seed) -> Seed:
        """The seed under a URL of its own, even if another differs from it only in a token."""
        return self.trust.tokens.add(seed)

    def add(self, added: AddedSeed, typed: Seed | None = None) -> None:
        """`typed` is the seed as the user gave it, with its credentials."""
        if added in self._added:
            return
        self._added.add(added)
        self.scope.add_seed(typed or Seed(added.url), added.moved_from)
        if added.typed:
            self.trust.add_typed(typed or Seed(added.url))
        self._announce(added)

    def outlinks(self, urls: list[str]) -> list[Outlink]:
        outlinks = []
        for url in urls:
            refusal = trap_refusal(url, "") if len(url) > URL_LENGTH else None
            refusal = refusal or self.scope.decide(url, "").refusal
            outlinks.append(
                Outlink(url[: URL_LENGTH + 1], Hop.LINK, refusal=refusal, taken_by="a seed")
            )
        return outlinks + self.sitemap_outlinks(urls)

    def sitemap_outlinks(self, seed_urls: list[str]) -> list[Outlink]:
        if not self._plan.options.sitemaps:
            return []
        origins = dict.fromkeys(split(url).origin for url in seed_urls if is_web(url))
        return [
            Outlink(f"{origin}/robots.txt", Hop.LIST, True, Hop.LIST, taken_by="sitemaps=true")
            for origin in origins
        ]

    def _take_in(self, seed: Seed) -> Seed:
        seed = self.named(seed)
        self.scope.add_seed(seed)
        self.trust.add_typed(seed)
        return seed

    def _every_seed(self) -> Iterator[Seed]:
        for entry, first in zip(self._plan.entries, self._firsts, strict=True):
            yield first
            if "{" in entry:
                yield from map(self._take_in, islice(expand_seeds([entry]), 1, None))
