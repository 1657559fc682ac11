"""hivecrawl as a source that a host program mounts, and what such a host needs."""

from hivecrawl.core.registry import OwnershipError, Registry
from hivecrawl.library.policy import Policy, RefusalError
from hivecrawl.source.hosting import Health, Ingestion, ParameterClashError, Source, served_schema
from hivecrawl.source.web_crawl import WebCrawlAddon

__all__ = [
    "Health",
    "Ingestion",
    "OwnershipError",
    "ParameterClashError",
    "Policy",
    "RefusalError",
    "Registry",
    "Source",
    "WebCrawlAddon",
    "served_schema",
]
