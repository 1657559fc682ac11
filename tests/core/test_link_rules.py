import pytest
from scrapy.utils.misc import load_object

from hivecrawl.addon import PARTS
from hivecrawl.core.options.model import make_options
from hivecrawl.core.pages import Hop, Page
from hivecrawl.core.policy.link_rules import RULES, Exempt, LinkContext, LinkRules, Stage, rules_in
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.visits import Outlink, Visit
from tests.support.simulated import after_middlewares

SITE = "http://a.org"
SITEMAPS = [Outlink(f"{SITE}/shop/{n}.xml", Hop.LIST, True) for n in range(11)]


def causes(*links, at="/page", hops="L", off=(), nofollow=None, **options):
    """The cause that refuses each link, by path, once the middlewares have seen the page."""
    outlinks = [Outlink(link.url, link.hop, link.in_content) for link in links]
    page = Page(SITE + at, "text", kind="list")
    visit = Visit(page.url, hops=hops, page=page, outlinks=outlinks, nofollow=nofollow)
    found = after_middlewares(visit, off, **options).outlinks
    return {link.url.removeprefix(SITE): link.refusal and link.refusal.cause for link in found}


def link(path, hop=Hop.LINK, in_content=True):
    return Outlink(SITE + path if path.startswith("/") else path, hop, in_content)


@pytest.mark.parametrize(
    ("outlink", "options", "cause"),
    [
        (link("/x", in_content=False), {}, "not in content"),
        (link("/x", in_content=False), {"links": "all"}, None),
        (link("/x", in_content=None), {}, None),
        (link("/x"), {"link_pattern": "/guide"}, "link_pattern"),
        (link("/x", Hop.REDIRECT), {"link_pattern": "/guide"}, None),
        (link("/x", Hop.NEXT_PAGE), {"max_pagination": 0}, "max_pagination"),
        (link("/x", Hop.LIST, False), {}, "feed"),
        (link("file:///notes.txt", Hop.REDIRECT), {}, "not http(s)"),
        (link("http://b.org/?action=delete", in_content=False), {}, "acts on the site"),
        (link("/x?action=edit&y"), {"exclude": "y$"}, "acts on the site"),
        (link("/search?q=x"), {"views": "skip"}, "view of a page"),
        (link("/search?q=x"), {"views": "skip", "focus": "search"}, None),
        (link("/search?q=x"), {"exclude": "x$", "focus": "search"}, "excluded"),
        (link("/_modules/x"), {"preset": "docs", "scope": "host"}, "source or view of a manual"),
        (link("/_modules/x"), {"preset": "docs", "focus": "_modules"}, None),
    ],
)
def test_a_link_gets_its_first_refusal(outlink, options, cause):
    assert list(causes(outlink, **options).values()) == [cause]


def test_the_middlewares_apply_every_stage_in_order():
    priorities = PARTS["SPIDER_MIDDLEWARES"]
    kinds = map(load_object, sorted(priorities, key=priorities.get, reverse=True))
    assert [kind.stage for kind in kinds if hasattr(kind, "stage")] + [Stage.EDITIONS] == [*Stage]


@pytest.mark.parametrize("stage", [Stage.VIEWS, Stage.MANUAL, Stage.EDITIONS])
def test_a_stage_for_one_feature_has_no_general_rule(stage):
    assert not LinkRules(make_options({}), rules_in(stage))


def test_each_cause_has_one_fix():
    with_fix = [rule.cause for rule in RULES if rule.fix]
    assert sorted(with_fix) == sorted({rule.cause for rule in RULES} - {Cause.SCHEME})


def test_a_rule_is_called_only_if_it_is_on_and_for_its_hops():
    called, options = [], make_options({})
    spy = RULES[0]._replace(check=lambda link, _: called.append(link.hop), exempt=Exempt.NONE)
    rules = LinkRules(
        options, [spy._replace(is_on=lambda _: False), spy._replace(hops={Hop.FRAME})]
    )
    rules.apply([link("/x"), link("/y", Hop.FRAME)], LinkContext(options))
    assert called == [Hop.FRAME]


@pytest.mark.parametrize(
    ("middleware", "path"),
    [
        ("ContentLinksMiddleware", "/menu"),
        ("ViewsMiddleware", "/search?q=x"),
        ("ManualMiddleware", "/_modules/x"),
    ],
)
def test_switching_a_middleware_off_lifts_its_rule_and_no_other(middleware, path):
    links = [link("/menu", in_content=False), link("/search?q=x"), link("/_modules/x")]
    options = {"preset": "docs", "scope": "host", "links": "content", "views": "skip"}
    found = causes(*links, off=[middleware], **options)
    assert [path for path, cause in found.items() if not cause] == [path]


def test_the_page_behind_a_view_meets_the_same_rules():
    links = [link(f"/{name}?print=1") for name in ("a", "b", "a/_modules/c")]
    found = causes(*links, preset="docs", scope="host", views="skip", exclude="b$")
    assert (found["/a"], found["/b"]) == (None, "excluded")
    assert found["/a/_modules/c"] == "source or view of a manual"


def test_the_page_behind_a_view_meets_no_rule_that_is_switched_off():
    found = causes(
        link("/a?print=1", in_content=False), off=["ContentLinksMiddleware"], views="skip"
    )
    assert found == {"/a?print=1": "view of a page", "/a": None}


def test_guessed_lists_meet_exclude_but_not_the_seeds_nofollow():
    nofollow = Reason(Cause.NOFOLLOW)
    found = causes(at="/", hops="", nofollow=nofollow, preset="docs", exclude="llms")
    assert found == {"/sitemap.xml": None, "/robots.txt": None}


@pytest.mark.parametrize(("number", "cause"), [(10, None), (11, "out of scope")])
def test_of_many_sitemaps_a_manual_takes_those_in_scope(number, cause):
    found = causes(*SITEMAPS[:number], at="/docs/sitemap.xml", hops="ZS", preset="docs")
    assert set(found.values()) == {cause}


def test_a_refused_url_is_recorded_short():
    found = causes(link("data:," + "x" * 5000), link("/" + "x" * 5000))
    assert list(found.values()) == ["not http(s)", "trap"]
    assert max(map(len, found)) < 5000 and len(next(iter(found))) == 200
