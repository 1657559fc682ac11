"""The table of rules that refuse a link, in the order in which they are asked.

A crawl stores a link's first refusal. `why`, the summary and the report ask the remaining rules
too, and give each rule's fix. To add a rule, write one more function here:

    @_rule(Cause.DRAFT, Advice("takes drafts", "drafts", True), is_on=lambda o: not o.drafts)
    def _draft(link: Outlink, context: LinkContext) -> Reason | None:
        return Reason(Cause.DRAFT) if "/drafts/" in link.url else None

A rule names a `Cause`, the value that projects store; a new value is declared in core/reasons.py.
Rules that share a cause share its fix, which only one of them gives.
`max_depth` is not here, because the frontier may later find a shorter way to the URL.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import cached_property
from typing import NamedTuple

from hivecrawl.core import limits
from hivecrawl.core.advice import Advice
from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy import actions, manuals, views
from hivecrawl.core.policy import common_fixes as fixes
from hivecrawl.core.policy.scope import Scope, exclusion, is_asked_for
from hivecrawl.core.policy.traps import trap_refusal
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import is_route, is_web, page_address
from hivecrawl.core.visits import Outlink, Visit


class Stage(IntEnum):
    """The part of a crawl that applies a rule. A rule on none of these subjects is in `SCOPE`."""

    HOPS = auto()  # HopsMiddleware
    ACTIONS = auto()  # ActingLinksMiddleware
    CONTENT = auto()  # ContentLinksMiddleware
    SCOPE = auto()  # ScopeMiddleware
    VIEWS = auto()  # ViewsMiddleware
    MANUAL = auto()  # ManualMiddleware
    EDITIONS = auto()  # the frontier, which learns a site's editions as it commits pages


class Exempt(Enum):
    """The URLs that a rule lets through because the user named them."""

    NONE = auto()
    SEEDS = auto()
    SEEDS_AND_FOCUS = auto()  # also a seed's redirect target, and what `focus` matches


@dataclass
class LinkContext:
    """What a rule may know besides the link. Where a default stays, its rule refuses nothing."""

    options: Options
    source: Visit = field(default_factory=lambda: Visit(""))  # of the page that has the link
    scope: Scope | None = None
    has_credentials: Callable[[str], object] = lambda url: False
    other_edition: Callable[[str], Reason | None] = lambda url: None

    @cached_property
    def marked_as_acting(self) -> dict[str, Reason]:
        return actions.marked_as_acting(self.source.outlinks, self.has_credentials)

    @cached_property
    def has_many_sitemaps(self) -> bool:
        return manuals.has_many_sitemaps(self.source)


Check = Callable[[Outlink, LinkContext], Reason | None]
Fix = Advice | Callable[[Outlink, LinkContext], Advice | None]


class LinkRule(NamedTuple):
    check: Check
    cause: Cause
    fix: Fix | None
    stage: Stage
    is_on: Callable[[Options], object]
    hops: Collection[Hop]
    exempt: Exempt

    def exempts(self, link: Outlink, options: Options) -> bool:
        if self.exempt is Exempt.SEEDS_AND_FOCUS:
            return is_asked_for(link.url, link.hops, options)
        return self.exempt is Exempt.SEEDS and not link.hops


RULES: list[LinkRule] = []  # by stage, and then in the order of this file
_ANY_HOP = frozenset(Hop)


def _rule(
    cause: Cause,
    fix: Fix | None = None,
    stage: Stage = Stage.SCOPE,
    *,
    is_on: Callable[[Options], object] = lambda options: True,
    hops: Collection[Hop] = _ANY_HOP,
    exempt: Exempt = Exempt.SEEDS,
) -> Callable[[Check], Check]:
    """Add a function to `RULES`. It is called only if `is_on`, and only for these kinds of hop."""

    def add(check: Check) -> Check:
        RULES.append(LinkRule(check, cause, fix, stage, is_on, hops, exempt))
        RULES.sort(key=lambda rule: rule.stage)
        return check

    return add


# The rules


@_rule(Cause.SCHEME, None, Stage.HOPS)
def _other_scheme(link: Outlink, context: LinkContext) -> Reason | None:
    """Only a local file may lead to another."""
    if is_web(link.url):
        return None
    is_local = link.url.startswith("file:///") and context.source.url.startswith("file:")
    return None if is_local else Reason(Cause.SCHEME)


def _trap_fix(link: Outlink, context: LinkContext) -> Advice | None:
    return fixes.AS_SEED if len(link.url) <= limits.URL_LENGTH else None


@_rule(Cause.TRAP, _trap_fix, Stage.HOPS)
def _trap(link: Outlink, context: LinkContext) -> Reason | None:
    return trap_refusal(link.url, link.hops)


@_rule(Cause.NOFOLLOW, fixes.IGNORE_ROBOTS_TAGS, Stage.HOPS, hops=_ANY_HOP - {Hop.EMBED})
def _on_nofollow_page(link: Outlink, context: LinkContext) -> Reason | None:
    return context.source.nofollow


# Before the rules for menus and scope, whose fixes would not get such a link followed.
@_rule(
    Cause.ACTION,
    fixes.AS_SEED._replace(words=f"if it only reads, {fixes.AS_SEED.words}", otherwise=""),
    Stage.ACTIONS,
    hops=_ANY_HOP - actions.MARKS,
)
def _acts_by_its_url(link: Outlink, context: LinkContext) -> Reason | None:
    signed_in = bool(context.has_credentials(link.url))
    reason = actions.action_refusal(link.url, signed_in, actions.is_embedded(link.hops))
    if reason and link.hop == Hop.REDIRECT and actions.is_respelling(context.source.url, link.url):
        return None
    return reason


@_rule(Cause.ACTION, None, Stage.ACTIONS, hops=actions.MARKS)
def _acts_by_its_markup(link: Outlink, context: LinkContext) -> Reason | None:
    return actions.mark_refusal(link.url, link.hop, bool(context.has_credentials(link.url)))


@_rule(Cause.ACTION, None, Stage.ACTIONS, hops=_ANY_HOP - actions.MARKS - {Hop.EMBED, Hop.FRAME})
def _acts_by_another_links_markup(link: Outlink, context: LinkContext) -> Reason | None:
    """Embeds and frames are left alone, since any browser requests them."""
    marked = context.marked_as_acting
    return marked.get(page_address(link.url)) if marked else None


@_rule(
    Cause.NOT_IN_CONTENT,
    Advice("follows menus too", "links", "all"),
    Stage.CONTENT,
    is_on=lambda options: options.links == "content",
    hops=_ANY_HOP - {Hop.REDIRECT, Hop.EMBED, Hop.LIST},
)
def _in_boilerplate(link: Outlink, context: LinkContext) -> Reason | None:
    return Reason(Cause.NOT_IN_CONTENT) if link.in_content is False else None


@_rule(
    Cause.FEED,
    Advice("reads feeds", "sitemaps", True),
    is_on=lambda options: not options.sitemaps,
    hops={Hop.LIST},
)
def _feed(link: Outlink, context: LinkContext) -> Reason | None:
    return None if link.in_content else Reason(Cause.FEED)


@_rule(
    Cause.LINK_PATTERN,
    Advice("drops the pattern", "link_pattern", None),
    is_on=lambda options: options.link_pattern,
    hops=_ANY_HOP - {Hop.REDIRECT, Hop.EMBED, Hop.FRAME, Hop.LIST},
)
def _misses_link_pattern(link: Outlink, context: LinkContext) -> Reason | None:
    pattern = context.options.link_pattern or ""
    if re.search(pattern, link.url):
        return None
    return Reason(Cause.LINK_PATTERN, f"it does not match {pattern}")


@_rule(
    Cause.MAX_PAGINATION,
    Advice("takes every further page", "max_pagination", None),
    hops={Hop.NEXT_PAGE},
)
def _past_max_pagination(link: Outlink, context: LinkContext) -> Reason | None:
    most = context.options.max_pagination
    if most is None or link.hops.count(Hop.NEXT_PAGE) <= most:
        return None
    return Reason(Cause.MAX_PAGINATION, f"more than {most} further pages")


@_rule(
    Cause.EXCLUDE,
    lambda link, context: fixes.without_matches("exclude", context.options.exclude, link.url),
    is_on=lambda options: options.exclude,
    exempt=Exempt.NONE,
)
def _excluded(link: Outlink, context: LinkContext) -> Reason | None:
    return exclusion(link.url, context.options.exclude)


def _scope_fix(link: Outlink, context: LinkContext) -> Advice:
    if actions.is_embedded(link.hops):
        return fixes.ALL_ASSETS
    if not is_web(link.url):
        return fixes.AS_SEED
    is_narrow = context.options.scope in ("path", "manual")
    if is_narrow and context.scope and context.scope.is_on_a_seeds_host(link.url):
        return Advice("takes the rest of the host", "scope", "host")
    # With no limit on depth, a host that a page merely cites would be crawled whole.
    is_related = context.scope and context.scope.is_in_a_seeds_domain(link.url)
    if context.options.max_depth is None and not is_related:
        return fixes.accepting_one(context.options)
    return fixes.accepting(link.url, context.options)


@_rule(Cause.SCOPE, _scope_fix)
def _out_of_scope(link: Outlink, context: LinkContext) -> Reason | None:
    return context.scope.decide_link(link, context.source).refusal if context.scope else None


@_rule(
    Cause.ROUTE, fixes.RENDER, is_on=lambda options: options.render == "never", exempt=Exempt.NONE
)
def _hash_route(link: Outlink, context: LinkContext) -> Reason | None:
    if "#" in link.url and is_route(link.url):
        return Reason(Cause.ROUTE, "only the page's script can show it")
    return None


@_rule(
    Cause.VIEW,
    Advice("takes all views", "views", "follow", fixes.BY_ITSELF),
    Stage.VIEWS,
    is_on=lambda options: options.views == "skip",
    # A redirect to a sign-in form must be seen, and a pager keeps its page's sort order.
    hops={Hop.LINK, Hop.LIST, Hop.LISTED},
    exempt=Exempt.SEEDS_AND_FOCUS,
)
def _view(link: Outlink, context: LinkContext) -> Reason | None:
    view = views.linked_view(link, context.source)
    return view.reason if view else None


@_rule(
    Cause.MANUAL_VIEW,
    fixes.AS_SEED,
    Stage.MANUAL,
    is_on=lambda options: options.preset == "docs",
    exempt=Exempt.SEEDS_AND_FOCUS,
)
def _view_of_a_manual(link: Outlink, context: LinkContext) -> Reason | None:
    return manuals.declared_view(link.url, context.source.page) or manuals.view_refusal(link.url)


@_rule(
    Cause.SCOPE, None, Stage.MANUAL, is_on=lambda options: options.preset == "docs", hops={Hop.LIST}
)
def _sitemap_outside_a_manual(link: Outlink, context: LinkContext) -> Reason | None:
    """A large site around the manual may have thousands. Then they must be in scope, like pages."""
    if context.scope and context.has_many_sitemaps:
        return context.scope.decide(link.url, Hop.LINK).refusal
    return None


@_rule(
    Cause.EDITION,
    Advice("takes every version and language", "editions", "all", fixes.BY_ITSELF),
    Stage.EDITIONS,
    is_on=lambda options: options.editions == "one",
    exempt=Exempt.SEEDS_AND_FOCUS,
)
def _in_another_edition(link: Outlink, context: LinkContext) -> Reason | None:
    return None if Hop.EMBED in link.hops else context.other_edition(link.url)


# Asking them


class LinkRules:
    """Some of the rules, less those that these options turn off."""

    def __init__(self, options: Options, rules: Iterable[LinkRule]) -> None:
        self._rules = [rule for rule in rules if rule.is_on(options)]
        self._by_hop = {hop: [rule for rule in self._rules if hop in rule.hops] for hop in Hop}

    def __bool__(self) -> bool:
        return bool(self._rules)

    def apply(self, links: Iterable[Outlink], context: LinkContext) -> None:
        """Give each link its first refusal, if any, unless it has one or is seen."""
        for link in links:
            if link.is_seen or link.refusal:
                continue
            for rule in self._by_hop[link.hop]:
                reason = rule.check(link, context)
                if reason and not rule.exempts(link, context.options):
                    link.refusal = reason
                    break

    def refusals(self, link: Outlink, context: LinkContext) -> Iterator[Reason]:
        """All of the link's refusals, in order."""
        for rule in self._by_hop[link.hop]:
            reason = rule.check(link, context)
            if reason and not rule.exempts(link, context.options):
                yield reason


def rules_in(stage: Stage) -> list[LinkRule]:
    return [rule for rule in RULES if rule.stage == stage]


def rules_up_to(stage: Stage) -> list[LinkRule]:
    """For a link that is made in this stage, and so has missed the earlier ones."""
    return [rule for rule in RULES if rule.stage <= stage]


def rules_after(cause: str | None) -> list[LinkRule]:
    """The rules that a crawl had not yet asked when it refused a link for this cause.

    If the cause is no rule's, it had asked them all, but may have learnt of editions since.
    """
    if cause is None:
        return list(RULES)
    causes = [rule.cause for rule in RULES]
    if cause not in causes:
        return rules_in(Stage.EDITIONS)
    return RULES[causes.index(Cause(cause)) + 1 :]
