"""From a request's body to crawl options, and from advice back to the body's names."""

import json
import re
from dataclasses import dataclass
from typing import Any

from hivecrawl.core.advice import Dialect, Value
from hivecrawl.core.errors import OptionError
from hivecrawl.core.options import checks
from hivecrawl.core.urls.parts import split
from hivecrawl.core.urls.seeds import make_seed
from hivecrawl.http_api import bodies, limits
from hivecrawl.library.policy import LEAST_DELAY_MS, Policy

_NAMES = {
    "content_selector": "includeTags",
    "drop_selector": "excludeTags",
    "max_pages": "limit",
    "max_depth": "maxDiscoveryDepth",
    "exclude": "excludePaths",
    "link_pattern": "includePaths",
    "user_agent": "robotsUserAgent",
}
_LACKING = ("mobile", "lockdown", "redact_pii", "profile", "append_to_id", "prompt")
# A caller that copies a browser's headers sends these too. They belong to the connection.
_CONNECTION_HEADERS = {
    *("host", "content-length", "transfer-encoding", "connection", "keep-alive", "upgrade"),
    *("te", "expect", "accept-encoding", "proxy-authorization"),
}
_ORIGIN = "^[^/]*+//[^/]*+"
_PIECE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.", re.DOTALL)  # a ^ in a class is no anchor
_LEADING_FLAGS = re.compile(r"\A\(\?([aimsux]+)\)(.*)", re.DOTALL)


@dataclass(frozen=True)
class Fields(Dialect):
    """The dialect of a caller, who can set a request's fields and nothing else."""

    policy: Policy

    carry_on = "a new crawl starts again"

    def setting(self, option: str, value: Value) -> str | None:
        match option, value:
            case "robots" | "robots_tags", _ if self.policy.allow_no_robots:
                return "ignoreRobotsTxt=true"
            case "headers", str(line):
                return f"headers={json.dumps(dict([line.split(': ', 1)]))}"
            case "timeout", int(seconds):
                return f"timeout={min(1000 * seconds, limits.TIMEOUT_MS)}"
            case "delay_ms", int(milliseconds):
                return f"delay={milliseconds / 1000:g}"
            case "content_selector", "CSS":
                return 'includeTags=["CSS"]'
            case "exclude", ("PATTERN",):
                return 'excludePaths=["PATTERN"]'
            case "scope", "host":
                return "crawlEntireDomain=true"
            case "max_depth", _:
                return f"maxDiscoveryDepth={json.dumps(value)}"
        return None

    def naming(self, text: str) -> str:
        for name, field in _NAMES.items():
            text = re.sub(rf"(?<!\S){name}(?=[=:]| matched| is applied)", field, text)
        return text.replace("robots=true", "ignoreRobotsTxt=false").replace(" (max_mb)", "")


def refuse_lacking(asked: bodies.Body) -> None:
    """Refuse, by name, what would change the answer and cannot be done."""
    fields = type(asked).model_fields
    lacking = [str(fields[name].alias) for name in _LACKING if getattr(asked, name, None)]
    if isinstance(asked, bodies.ScrapeOptions):
        lacking += [f"the format {n}" for n in asked.format_names if n not in bodies.FORMATS]
        lacking += [f"actions of type {a.type}" for a in asked.actions if a.type != "wait"]
    if isinstance(asked, bodies.Crawl | bodies.Batch) and asked.zero_data_retention:
        lacking.append("zeroDataRetention for a job, whose results are stored")
    if lacking:
        formats = f"; the formats are {', '.join(bodies.FORMATS)}" * ("format" in str(lacking))
        raise OptionError(f"this server does not support {' or '.join(lacking)}{formats}")


def sendable(headers: dict[str, str]) -> dict[str, str]:
    kept = {n: v for n, v in headers.items() if n.strip().lower() not in _CONNECTION_HEADERS}
    try:
        checks.header_lines(kept)
        if any(":" in name for name in kept):
            raise ValueError
    except ValueError:
        raise OptionError("headers: each needs a plain name, and a value on one line") from None
    return kept


def manners(asked: bodies.Manners, policy: Policy) -> dict[str, Any]:
    return {
        "headers": sendable(asked.headers),
        "timeout": seconds_for(asked),
        "delay_ms": _delay_ms(asked.delay, policy),
        "robots": not asked.ignore_robots_txt,
    }


def seconds_for(asked: bodies.Manners) -> float:
    """A client sends 0 for "no opinion"."""
    return (asked.timeout or bodies.Manners().timeout) / 1000


def _delay_ms(seconds: float | None, policy: Policy) -> int:
    """Clients send 0 unasked, so too short a delay is raised and not refused."""
    wanted = LEAST_DELAY_MS if seconds is None else round(1000 * seconds)
    return wanted if policy.allow_short_delay else max(wanted, LEAST_DELAY_MS)


def scrape_options(asked: bodies.ScrapeOptions, policy: Policy, renders: bool) -> dict[str, Any]:
    refuse_lacking(asked)
    waits = bool(asked.wait_for or asked.actions)
    if waits and not renders:
        raise OptionError("waitFor and actions need a browser, and this server has none")
    whole = None if asked.only_main_content else "body"
    options = manners(asked, policy) | {
        "content_selector": _any_selector(asked.include_tags) or whole,
        "drop_selector": _any_selector(asked.exclude_tags),
        "render": "always" if waits else "auto" if renders else "never",
    }
    if wait_ms := asked.wait_for + sum(action.milliseconds for action in asked.actions):
        options["wait_ms"] = round(min(wait_ms, limits.TIMEOUT_MS))
    if awaited := [action.selector for action in asked.actions if action.selector]:
        options["wait_for"] = awaited[-1]
    return options


def _any_selector(selectors: list[str]) -> str | None:
    return ", ".join(filter(str.strip, selectors)) or None


def crawl_options(asked: bodies.Crawl, policy: Policy, renders: bool) -> dict[str, Any]:
    refuse_lacking(asked)
    each = asked.scrape_options
    options = scrape_options(each, policy, renders)
    excluded = _url_patterns(asked.exclude_paths, asked.regex_on_full_url, "excludePaths")
    if asked.max_depth is not None:
        excluded.append(f"{_ORIGIN}(?:/+[^/?#]++){{{min(asked.max_depth, 1000) + 1}}}")
    if included := _url_patterns(asked.include_paths, asked.regex_on_full_url, "includePaths"):
        options["link_pattern"] = "|".join(included)
        # A seed that does not match still leads to the pages that do.
        options["follow_only"] = [f"^(?!.*?(?:{'|'.join(included)}))"]
    if asked.robots_user_agent:
        options["user_agent"] = asked.robots_user_agent
    if asked.max_concurrency:
        options["connections"] = min(asked.max_concurrency, 3)
    if asked.delay is not None:
        options["delay_ms"] = _delay_ms(asked.delay, policy)
    return options | {
        "robots": options["robots"] and not asked.ignore_robots_txt,
        "scope": _scope(asked),
        "exclude": excluded,
        "links": "all",
        "views": "skip",
        "sitemaps": asked.sitemap != "skip" and not asked.ignore_sitemap,
        "attachments": each.parse_pdf and each.parsers != [],
        "drop_query": "all" if asked.ignore_query_parameters else (),
        "max_pages": min(asked.limit or policy.page_ceiling, policy.page_ceiling),
        "max_depth": 0 if asked.sitemap == "only" else asked.max_discovery_depth,
        "max_pagination": 0 if asked.sitemap == "only" else None,
        "max_loss": 1,  # there is no earlier run to protect, and /errors lists what failed
    }


def _scope(asked: bodies.Crawl) -> str:
    if asked.allow_external_links:
        return "broad"
    if asked.allow_subdomains:
        return "domain"
    return "host" if asked.crawl_entire_domain or asked.allow_backward_links else "path"


def map_options(asked: bodies.Map, url: str, policy: Policy) -> dict[str, Any]:
    parts = split(make_seed(url).url)
    site = "domain" if asked.include_subdomains and not parts.port else "host"
    return manners(asked, policy) | {
        "scope": site if parts.path == "/" else "path",
        "drop_query": "all" if asked.ignore_query_parameters else (),
    }


def _url_patterns(patterns: list[str], on_full_url: bool, field: str) -> list[str]:
    found = []
    for pattern in filter(None, patterns):
        grouped = f"(?:{_LEADING_FLAGS.sub(lambda m: f'(?{m[1]}:{m[2]})', pattern)})"
        found.append(grouped if on_full_url else on_path(grouped))
        try:
            checks.pattern(pattern)
            checks.pattern(found[-1])
        except ValueError as error:
            raise OptionError(f"{field}: {pattern!r} is {error}") from None
    return found


def on_path(pattern: str) -> str:
    """A pattern for a whole URL that is found where this one is found in the URL's path."""
    pieces = ["(?![^?#])" if piece == "$" else piece for piece in _PIECE.findall(pattern)]
    at_start, later = (
        "".join(anchor if piece == "^" else piece for piece in pieces)
        for anchor in ("(?:)", "(?!)")
    )
    if at_start == later:
        return f"{_ORIGIN}[^?#]*?(?:{later})"
    return f"{_ORIGIN}(?:{at_start}|[^?#]+?(?:{later}))"
