"""The figures at /metrics. No label holds a URL or anything else that a caller chose."""

from collections.abc import Sized

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)


class Metrics:
    def __init__(self, jobs: Sized) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self.calls = Gauge("hivecrawl_calls", "Requests under way.", registry=own)
        self.scrapes = Counter(
            "hivecrawl_scrapes", "Scrapes, by ok or by their reason.", ["outcome"], registry=own
        )
        running = Gauge("hivecrawl_jobs", "Jobs of this server, queued or running.", registry=own)
        running.set_function(lambda: len(jobs))
        self._requests = Counter(
            "hivecrawl_requests", "Requests answered.", ["kind", "status"], registry=own
        )
        self._seconds = Histogram(
            "hivecrawl_request_seconds", "Time to answer.", ["kind"], registry=own, buckets=_SECONDS
        )

    def count(self, kind: str, status: int, seconds: float) -> None:
        self._requests.labels(kind, status).inc()
        self._seconds.labels(kind).observe(seconds)
