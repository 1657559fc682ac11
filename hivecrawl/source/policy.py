"""What an operator lets callers ask for."""

from dataclasses import dataclass

from hivecrawl.core.errors import HivecrawlError
from hivecrawl.core.options.model import Options
from hivecrawl.core.urls import expansion
from hivecrawl.core.urls.files import looks_like_path

_DEFAULT = Options()
_LOCAL_STARTS = ("file:", ".")


class RefusalError(HivecrawlError):
    """The operator has not allowed this. The message is for the caller."""

    def __init__(self, message: str, flag: str = "") -> None:
        super().__init__(message)
        self.flag = flag  # with which the operator would allow it


@dataclass(frozen=True)
class Policy:
    allow_private: bool = False
    allow_files: bool = False
    allow_no_robots: bool = False
    allow_short_delay: bool = False
    page_ceiling: int = 200

    def refusal(self, options: Options) -> RefusalError | None:
        """Private addresses are not judged here: only connecting shows what a name stands for."""
        if not self.allow_files and any(map(is_local, options.url)):
            return RefusalError("local files are not allowed here; give a URL", "--allow-files")
        if not self.allow_no_robots and not (options.robots and options.obeys_robots_tags):
            told = "robots.txt must be obeyed here; ingest without crawl-robots"
            return RefusalError(told, "--allow-no-robots")
        if not self.allow_short_delay and options.delay_ms < (least := _DEFAULT.delay_ms):
            told = f"that delay is too short here; ingest with crawl-delay-ms={least} or more"
            return RefusalError(told, "--allow-short-delay")
        most, seeds = self.page_ceiling, sum(map(expansion.count, options.url))
        if options.max_pages is None or max(options.max_pages, seeds) > most:
            advice = (
                "give fewer URLs" if seeds > most else f"ingest with crawl-pages={most} or less"
            )
            told = f"more than {most} pages are not allowed here; {advice}"
            return RefusalError(told, "a higher --page-ceiling")
        return None


def is_local(typed: str) -> bool:
    return typed.lower().startswith(_LOCAL_STARTS) or looks_like_path(typed)
