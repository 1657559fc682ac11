"""What all our middlewares share."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from hivecrawl.core.options.model import Options
from hivecrawl.core.policy.link_rules import LinkContext, LinkRules, Stage, rules_in, rules_up_to
from hivecrawl.core.visits import Outlink, Visit
from hivecrawl.messages import spider_of


class Middleware:
    """A Scrapy component that is left out if the options give it nothing to do."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.options = crawler, spider_of(crawler).context.options

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not cls.is_needed(spider_of(crawler).context.options):
            raise NotConfigured  # even an idle middleware costs every page
        return cls(crawler)

    @staticmethod
    def is_needed(options: Options) -> bool:
        return True


class VisitMiddleware(Middleware):
    """A spider middleware that looks at each visit on its way to the pipeline."""

    def process_visit(self, visit: Visit) -> None:
        raise NotImplementedError

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for item in result:
            if isinstance(item, Visit):
                self.process_visit(item)
            yield item


class LinkMiddleware(VisitMiddleware):
    """Applies one stage of core/policy/link_rules.py to each visit's links."""

    stage: Stage

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        seeding = spider_of(crawler).seeding
        self.scope, self._secrets_for = seeding.scope, seeding.trust.secrets_for
        self._rules = LinkRules(self.options, rules_in(self.stage))
        self._rules_so_far = LinkRules(self.options, rules_up_to(self.stage))
        if not self._rules:
            raise NotConfigured

    def process_visit(self, visit: Visit) -> None:
        self._rules.apply(visit.outlinks, self._context(visit))

    def check_new_links(self, links: list[Outlink], source: Visit) -> None:
        """Apply the rules that links have missed because this middleware made them."""
        self._rules_so_far.apply(links, self._context(source))

    def _context(self, source: Visit) -> LinkContext:
        return LinkContext(self.options, source, self.scope, self._secrets_for)
