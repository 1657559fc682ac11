"""Errors whose message is written for the user."""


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


class CrawlError(HivecrawlError):
    """A crawl gave no documents, or could not write them all."""
