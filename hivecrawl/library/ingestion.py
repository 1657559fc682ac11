"""A crawl's documents, with its ending told in the words of whoever asked for it."""

from dataclasses import replace
from typing import Self

from hivecrawl.api.builder import Crawler
from hivecrawl.core.advice import Advice, Dialect
from hivecrawl.core.errors import CrawlError
from hivecrawl.core.pages import Document
from hivecrawl.core.reasons import Cause
from hivecrawl.core.summary import Summary
from hivecrawl.library.policy import Policy, private_refusal

_NARROW = Advice("leaves parts out", "exclude", ("PATTERN",))


class WebIngestion:
    def __init__(self, crawler: Crawler, dialect: Dialect, policy: Policy | None) -> None:
        """There is no policy when the user, and not a server's caller, asked for the crawl."""
        self._crawl, self._dialect, self._policy = crawler.acrawl(), dialect, policy
        self.expected = crawler.options.max_pages

    @property
    def ending(self) -> Summary | None:
        summary = self._crawl.summary
        return replace(summary, dialect=self._dialect) if summary else None

    @property
    def is_cut_short(self) -> bool:
        """Whether a limit on pages or responses left URLs waiting."""
        tally = self.ending and self.ending.tally
        return bool(tally and (tally.waiting or tally.seeds_unread))

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Document:
        try:
            return await anext(self._crawl)
        except CrawlError as error:
            told = (self.ending and self.ending.failure) or str(error)
            tally, policy = self.ending and self.ending.tally, self._policy
            if tally and Cause.PRIVATE in tally.skips and policy and not policy.allow_private:
                raise private_refusal(told) from None
            raise CrawlError(told) from None

    def summary(self) -> str:
        lines = self.ending.lines() if self.ending else []
        if self.is_cut_short and self._policy and self.expected == self._policy.page_ceiling:
            lines.append(
                f"Pages are missing: no crawl here may take more than {self.expected:,}."
                f" Start from each part's own URL; or {self._dialect.say([_NARROW])}."
            )
        return "\n".join(lines)

    async def aclose(self) -> None:
        await self._crawl.aclose()
