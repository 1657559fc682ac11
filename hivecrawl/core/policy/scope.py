"""Which URLs belong to a crawl: (seed or accept or focus or transitive) and not excluded."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from hivecrawl.core.pages import Hop
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls import expansion
from hivecrawl.core.urls.parts import Parts, is_web, split, without_www
from hivecrawl.core.urls.prefixes import (
    Prefix,
    Prefixes,
    accepted_urls,
    folder_of,
    seed_surt,
    surt_prefix,
    url_prefix,
)
from hivecrawl.core.urls.seeds import Seed
from hivecrawl.core.visits import Outlink, Visit

if TYPE_CHECKING:  # workers import this module, and need no pydantic
    from hivecrawl.core.options.model import Options

_TRANSITIVE = Hop.REDIRECT + Hop.EMBED + Hop.FRAME
# A folder that names a manual, or its language or version, rather than one of its chapters.
MANUAL_ROOT = re.compile(
    r"docs?|documentation|manual|handbook|latest|stable|current|next|dev|main|master"
    r"|v?\d+(\.(\d+|x))*|[a-z]{2}([-_][a-z]{2,4})?",
    re.IGNORECASE,
)


class Decision(NamedTuple):
    """Whether a URL is in scope, and why."""

    inside: bool
    rule: str  # the option that decided
    detail: str = ""

    @property
    def refusal(self) -> Reason | None:
        if self.inside:
            return None
        return Reason(Cause.EXCLUDE if self.rule == "exclude" else Cause.SCOPE, self.detail)


def is_seed(hops: str) -> bool:
    """Whether these are the hops of a seed, which has none, or of what a seed redirects to."""
    return not hops.strip(Hop.REDIRECT)


def is_asked_for(url: str, hops: str, options: "Options") -> bool:
    """Whether the user named the URL, as a seed or by `focus`. No guess may then skip it."""
    return is_seed(hops) or (bool(options.focus) and options.is_in_focus(url))


@lru_cache(maxsize=4096)  # a site's menu is on every page
def exclusion(url: str, patterns: tuple[str, ...]) -> Reason | None:
    """The refusal by the first pattern of `exclude` that matches, if any."""
    for pattern in patterns:
        if re.search(pattern, url):
            return Reason(Cause.EXCLUDE, f"it matches {pattern}")
    return None


def _is_list(hops: str) -> bool:
    return hops.rstrip(Hop.REDIRECT).endswith(Hop.LIST)


def _site(parts: Parts) -> str:
    return without_www(parts.host) + (f":{parts.port}" if parts.port else "")


def _folder_after_redirect(typed_folder: str, target_path: str) -> str:
    """The manual's folder after its seed redirects.

    /docs may lead to /docs/intro/, which is a chapter, or to /docs/v2/, which is the manual.
    """
    target_folder = folder_of(target_path)
    if not f"{target_folder}/".startswith(f"{typed_folder}/"):
        return target_folder
    deeper = target_folder.removeprefix(typed_folder).split("/")[1:]
    return "/".join([typed_folder, *takewhile(MANUAL_ROOT.fullmatch, deeper)])


def _hostname_pattern(template: str) -> re.Pattern[str]:
    before, _, after = template.rstrip("/").partition("%s")
    scheme = "" if "://" in before else "https?://"
    return re.compile(f"{scheme}{re.escape(before)}([^/]+){re.escape(after)}([/?]|$)")


class Scope:
    """Decides which URLs are in scope, from the options and seeds, never from what was crawled."""

    def __init__(self, options: "Options", surts: Iterable[str] = ()) -> None:
        self._options = options
        self._sites: set[str] = set()
        self._typed_sites: set[str] = set()  # with their www
        self._moved: dict[Parts, str] = {}  # the manual's folder, by a seed's redirect target
        self._from_seeds = Prefixes()
        self._surts = Prefixes()
        self._accepted = Prefixes()
        self._hostnames = list(map(_hostname_pattern, expansion.expand(options.accept_hostname)))
        self._focus = list(map(re.compile, options.focus))
        self._cached = lru_cache(maxsize=4096)(self._decide)  # a site's menu is on every page
        for text in surts:
            self._surts.add(surt_prefix(text))
        for entry in options.accept:
            for url in accepted_urls(entry):
                self._accepted.add(url_prefix(url))

    def add_seed(self, seed: Seed, moved_from: str | None = None) -> None:
        self._cached.cache_clear()
        parts, mode = split(seed.url), self._options.scope
        self._sites.add(_site(parts))
        if parts.host.startswith("www."):
            self._typed_sites.add(parts.authority)
        if parts.scheme == "file":
            folder = parts.path.rpartition("/")[0]
            self._accepted.add(Prefix(parts.origin, folder))
        elif mode == "domain":
            self._from_seeds.add(Prefix(re.sub(r"^www\d*\.(?=.*\.)", "", parts.host), None))
        elif mode == "surt":
            self._from_seeds.add(seed_surt(seed))
        elif mode in ("path", "manual"):
            self._add_folder(parts, split(moved_from) if moved_from else None)

    def _add_folder(self, seed: Parts, old: Parts | None) -> None:
        folder = folder_of(seed.path)
        # /docs/ may lead to its first page, /docs/intro, which is no better a folder.
        replaces_old = folder != seed.path
        if old and self._options.scope == "manual" and _site(old) == _site(seed):
            folder, replaces_old = _folder_after_redirect(self._folder(old), seed.path), True
            self._moved[seed] = folder
        self._from_seeds.add(Prefix(_site(seed), folder))
        if old and replaces_old:
            self._from_seeds.retract(Prefix(_site(old), self._folder(old)))

    def _folder(self, seed: Parts) -> str:
        return self._moved.get(seed, folder_of(seed.path))

    def decide(self, url: str, hops: str) -> Decision:
        if excluded := exclusion(url, self._options.exclude):
            return Decision(False, "exclude", excluded.detail)
        return self._cached(url, hops)

    def _decide(self, url: str, hops: str) -> Decision:
        if is_seed(hops):
            return Decision(True, "seed")
        parts, mode = split(url), self._options.scope
        if parts.scheme == "file":
            inside = self._accepted.find(parts.origin, parts) is not None
            return Decision(inside, "seed", "" if inside else "it is outside the seed's folder")
        if not is_web(url):
            return Decision(False, "scope", "it is not http(s)")
        if self._near_a_seed(url, parts):
            return Decision(True, "scope", f"scope={mode}")
        if prefix := self._accepted.find(parts.origin, parts):
            return Decision(True, "accept", f"accept names {_shown(prefix)}")
        if prefix := self._surts.find(parts.authority, parts):
            return Decision(True, "seeds", f"the seed file names +{_shown(prefix)}")
        for pattern in self._focus:
            if pattern.search(url):
                return Decision(True, "focus", f"it matches the focus pattern {pattern.pattern}")
        return self._past_the_edge(parts, hops)

    def decide_link(self, link: Outlink, source: Visit) -> Decision:
        """Like `decide`, but it leaves out `exclude`, which is a link rule of its own.

        It also takes a sitemap on another host, if a seed's robots.txt names it (sitemaps.org).
        """
        decision = self._cached(link.url, link.hops)
        if decision.inside or decision.rule != "scope" or not _is_list(link.hops):
            return decision
        named_by = source.referrer if link.hop == Hop.REDIRECT else source.url
        # A list that was taken by this rule may be an index of others on its origin.
        is_outside = _is_list(source.hops) and not self.decide(source.url, source.hops).inside
        is_neighbour = is_outside and split(source.url).origin == split(link.url).origin
        if is_web(link.url) and (is_neighbour or self._is_own_robots(named_by or "")):
            return Decision(True, "sitemaps", "a seed's robots.txt names it")
        return decision

    def is_on_a_seeds_host(self, url: str) -> bool:
        """Whether `scope=host` would take the URL."""
        found = (pattern.match(url) for pattern in self._hostnames)
        own = {split(url).authority} & self._typed_sites
        return any(site and (site[1] in self._sites or site[1] in own) for site in found)

    def is_in_a_seeds_domain(self, url: str) -> bool:
        """Whether the URL's host is a seed's, or one is a subdomain of the other."""
        own = "." + without_www(split(url).host)
        hosts = ("." + split(f"http://{site}/").host for site in self._sites if site)
        return any(own.endswith(host) or host.endswith(own) for host in hosts)

    def _is_own_robots(self, url: str) -> bool:
        return split(url).path == "/robots.txt" and _site(split(url)) in self._sites

    def describe(self) -> list[str]:
        """The scope in words, a rule a line."""
        options = self._options
        if options.scope == "host":
            seeded = [options.accept_hostname.replace("%s", s) for s in sorted(self._sites) if s]
        else:
            seeded = ["any URL"] if options.scope == "broad" else [*map(_shown, self._from_seeds)]
        hops = options.transitive_hops
        return [
            *(f"{options.scope}: {text}" for text in seeded),
            *(f"accept: {_shown(prefix)}" for prefix in (*self._accepted, *self._surts)),
            *(f"focus: {pattern}" for pattern in options.focus),
            *([f"transitive_hops: {hops}"] if hops else []),
            *(f"exclude: {pattern}" for pattern in options.exclude),
        ]

    def _near_a_seed(self, url: str, parts: Parts) -> bool:
        match self._options.scope:
            case "broad":
                return True
            case "host":
                return self.is_on_a_seeds_host(url)
            case "surt":
                return self._from_seeds.find(parts.authority, parts) is not None
        return self._from_seeds.find(_site(parts), parts) is not None

    def _past_the_edge(self, parts: Parts, hops: str) -> Decision:
        options, last = self._options, hops.rstrip(Hop.REDIRECT)[-1]
        on_site = _site(parts) in self._sites
        if last == Hop.EMBED and (on_site or options.assets == "all"):
            return Decision(True, "assets", "a page embeds it")
        if last == Hop.LIST and on_site:
            return Decision(True, "sitemaps", "it lists a seed's site")
        if 0 < len(hops) - len(hops.rstrip(_TRANSITIVE)) <= options.transitive_hops:
            return Decision(True, "transitive_hops", f"transitive_hops={options.transitive_hops}")
        return Decision(False, "scope", f"scope={options.scope}")


def _shown(prefix: Prefix) -> str:
    return prefix.site + (" and its subdomains" if prefix.path is None else prefix.path or "/")
