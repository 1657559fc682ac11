"""What an operator lets callers ask for."""

from dataclasses import dataclass

from hivecrawl.core.errors import HivecrawlError
from hivecrawl.core.options.model import Options
from hivecrawl.core.urls import templates

_DEFAULT = Options()
_LOCAL_STARTS = ("file:", "/", ".", "~")


class RefusalError(HivecrawlError):
    """The operator has not allowed this."""


@dataclass(frozen=True)
class Policy:
    allow_private: bool = False
    allow_files: bool = False
    allow_no_robots: bool = False
    allow_short_delay: bool = False
    page_ceiling: int = 200

    def refusal(self, options: Options) -> str | None:
        """Private addresses are not judged here: only connecting shows what a name stands for."""
        if not self.allow_files and any(map(is_local, options.url)):
            return unless("local files are refused", "--allow-files")
        if not self.allow_no_robots and not (options.robots and options.obeys_robots_tags):
            return unless("robots.txt must be obeyed", "--allow-no-robots")
        if not self.allow_short_delay and options.delay_ms < _DEFAULT.delay_ms:
            return unless(f"a delay under {_DEFAULT.delay_ms} ms is refused", "--allow-short-delay")
        seeds = sum(map(templates.count, options.url))
        if options.max_pages is None or max(options.max_pages, seeds) > self.page_ceiling:
            return unless(
                f"more than {self.page_ceiling} pages are refused", "a higher --page-ceiling"
            )
        return None


def is_local(typed: str) -> bool:
    return typed.lower().startswith(_LOCAL_STARTS)


def unless(rule: str, flag: str) -> str:
    return f"{rule} unless the operator starts the server with {flag}"
