"""Errors whose message is written for the user."""

from hivecrawl.core.reasons import describe

TRACEBACKS = "hivecrawl.tracebacks"  # the logger for errors that cost only a page


class HivecrawlError(Exception):
    """Shown as one line, with no traceback."""


class OptionError(HivecrawlError, ValueError):
    """An option or seed cannot be used. Nothing was fetched."""


class StoreError(HivecrawlError):
    """A project or database cannot be opened, read or written."""


class NoCrawlError(StoreError):
    """There is nothing to read under that name."""


class StoreUnavailableError(StoreError):
    """The database does not answer now, but may later."""


class UnreadableError(ValueError):
    """A body is damaged, or past a limit. Any other error in a reader is a bug."""


class CrawlError(HivecrawlError):
    """A crawl gave no documents, or could not write them all."""


class FetchError(CrawlError):
    """A URL gave no document. `cause` is a reason's value, such as "not found" or "robots.txt"."""

    def __init__(self, url: str, cause: str, detail: str = "", status: int | None = None) -> None:
        super().__init__(url, cause, detail, status)
        self.url, self.cause, self.detail, self.status = url, str(cause), detail, status

    @property
    def reason(self) -> str:
        return describe(self.cause, self.detail)

    def __str__(self) -> str:
        return f"{self.url} gave no document ({self.reason})"
