"""Which URLs belong to a crawl: (seed or accept or focus or transitive) and not excluded."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.manuals import folder_after_redirect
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

_TRANSITIVE = Hop.REDIRECT + Hop.EMBED + Hop.FRAME


class Verdict(NamedTuple):
    inside: bool
    rule: str  # the option that decided
    detail: str = ""

    @property
    def refusal(self) -> Reason | None:
        if self.inside:
            return None
        return Reason(Cause.EXCLUDE if self.rule == "exclude" else Cause.SCOPE, self.detail)


def is_seed(hops: str) -> bool:
    """A seed has no hops, and what it redirects to becomes a seed."""
    return not hops.strip(Hop.REDIRECT)


def _is_list(hops: str) -> bool:
    return hops.rstrip(Hop.REDIRECT).endswith(Hop.LIST)


def _site(parts: Parts) -> str:
    return without_www(parts.host) + (f":{parts.port}" if parts.port else "")


def _hostname_pattern(template: str) -> re.Pattern[str]:
    before, _, after = template.rstrip("/").partition("%s")
    scheme = "" if "://" in before else "https?://"
    return re.compile(f"{scheme}{re.escape(before)}([^/]+){re.escape(after)}([/?]|$)")


class Scope:
    """Its only state is the seeds, so a verdict never depends on what was crawled."""

    def __init__(self, options: Options, surts: Iterable[str] = ()) -> None:
        self._options = options
        self._sites: set[str] = set()
        self._typed_sites: set[str] = set()  # with their www
        self._moved: dict[Parts, str] = {}  # the manual that each redirect target stands for
        self._from_seeds = Prefixes()
        self._surts = Prefixes()
        self._accepted = Prefixes()
        self._hostnames = list(map(_hostname_pattern, expansion.expand(options.accept_hostname)))
        self._focus = list(map(re.compile, options.focus))
        self._exclude = list(map(re.compile, options.exclude))
        self.decide = lru_cache(maxsize=4096)(self._decide)  # a site's menu is on every page
        for text in surts:
            self._surts.add(surt_prefix(text))
        for entry in options.accept:
            for url in accepted_urls(entry):
                self._accepted.add(url_prefix(url))

    def add_seed(self, seed: Seed, moved_from: str | None = None) -> None:
        self.decide.cache_clear()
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
            folder, replaces_old = folder_after_redirect(self._folder(old), seed.path), True
            self._moved[seed] = folder
        self._from_seeds.add(Prefix(_site(seed), folder))
        if old and replaces_old:
            self._from_seeds.retract(Prefix(_site(old), self._folder(old)))

    def _folder(self, seed: Parts) -> str:
        return self._moved.get(seed, folder_of(seed.path))

    def _decide(self, url: str, hops: str) -> Verdict:
        for pattern in self._exclude:
            if pattern.search(url):
                return Verdict(False, "exclude", f"it matches {pattern.pattern}")
        if is_seed(hops):
            return Verdict(True, "seed")
        parts, mode = split(url), self._options.scope
        if parts.scheme == "file":
            inside = self._accepted.find(parts.origin, parts) is not None
            return Verdict(inside, "seed", "" if inside else "it is outside the seed's folder")
        if not is_web(url):
            return Verdict(False, "scope", "it is not http(s)")
        if self._near_a_seed(url, parts):
            return Verdict(True, "scope", f"scope={mode}")
        if prefix := self._accepted.find(parts.origin, parts):
            return Verdict(True, "accept", f"accept has {_shown(prefix)}")
        if prefix := self._surts.find(parts.authority, parts):
            return Verdict(True, "seeds", f"the seed file has +{_shown(prefix)}")
        for pattern in self._focus:
            if pattern.search(url):
                return Verdict(True, "focus", f"focus has {pattern.pattern}")
        return self._past_the_edge(parts, hops)

    def decide_link(self, link: Outlink, source: Visit) -> Verdict:
        """A site may keep its sitemaps elsewhere, if its robots.txt says so (sitemaps.org)."""
        verdict = self.decide(link.url, link.hops)
        if verdict.inside or verdict.rule != "scope" or not _is_list(link.hops):
            return verdict
        named_by = source.referrer if link.hop == Hop.REDIRECT else source.url
        # A list that was taken by this rule may be an index of others on its origin.
        is_outside = _is_list(source.hops) and not self.decide(source.url, source.hops).inside
        is_neighbour = is_outside and split(source.url).origin == split(link.url).origin
        if is_web(link.url) and (is_neighbour or self._is_own_robots(named_by or "")):
            return Verdict(True, "sitemaps", "a seed's robots.txt names it")
        return verdict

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
                found = (pattern.match(url) for pattern in self._hostnames)
                own = {parts.authority} & self._typed_sites
                return any(site and (site[1] in self._sites or site[1] in own) for site in found)
            case "surt":
                return self._from_seeds.find(parts.authority, parts) is not None
        return self._from_seeds.find(_site(parts), parts) is not None

    def _past_the_edge(self, parts: Parts, hops: str) -> Verdict:
        options, last = self._options, hops.rstrip(Hop.REDIRECT)[-1]
        on_site = _site(parts) in self._sites
        if last == Hop.EMBED and (on_site or options.assets == "all"):
            return Verdict(True, "assets", "a page embeds it")
        if last == Hop.LIST and on_site:
            return Verdict(True, "sitemaps", "it lists a seed's site")
        if 0 < len(hops) - len(hops.rstrip(_TRANSITIVE)) <= options.transitive_hops:
            return Verdict(True, "transitive_hops", f"transitive_hops={options.transitive_hops}")
        return Verdict(False, "scope", f"scope={options.scope}")


def _shown(prefix: Prefix) -> str:
    return prefix.site + (" and its subdomains" if prefix.path is None else prefix.path or "/")
