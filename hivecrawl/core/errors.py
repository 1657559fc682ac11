"""Errors whose message is written for the user."""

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
