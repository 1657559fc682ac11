"""Turn a download that has failed for good into a reason."""

from scrapy import Request
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadCancelledError,
    DownloadTimeoutError,
    ResponseDataLossError,
)
from scrapy.http import Response

from hivecrawl.core import limits
from hivecrawl.core.reasons import Reason, Rule
from hivecrawl.crawling.gates import RefusedError
from hivecrawl.messages import refusal
from hivecrawl.middlewares.base import Middleware


def too_large(limit: int, when: str = "") -> Reason:
    return Reason(
        Rule.TOO_LARGE, f"{when}it is over the limit of {limit / limits.MIB:g} MiB (max_mb)"
    )


class FailuresMiddleware(Middleware):
    def process_exception(self, request: Request, exception: Exception) -> Response:
        return refusal(request, self._reason(request, exception))

    def _reason(self, request: Request, error: Exception) -> Reason:
        match error:
            case RefusedError():
                return error.reason
            case DownloadTimeoutError():
                return Reason(Rule.TIMEOUT, f"no whole answer within {self.options.timeout:g} s")
            case DownloadCancelledError():
                limit = self.crawler.settings.getint("DOWNLOAD_MAXSIZE")
                return too_large(request.meta.get("download_maxsize", limit))
            case CannotResolveHostError():
                return Reason(Rule.NETWORK, "the host's name cannot be resolved")
            case ResponseDataLossError():
                return Reason(Rule.NETWORK, "the body was cut short")
        cause = getattr(error.__cause__, "os_error", None)
        if isinstance(cause, ConnectionRefusedError):
            return Reason(Rule.NETWORK, "connection refused")
        return Reason(Rule.NETWORK, " ".join(str(cause or error).split()) or type(error).__name__)
