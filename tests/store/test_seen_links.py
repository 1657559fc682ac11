"""Passing over the links that the frontier already follows changes nothing."""

from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from hivecrawl.core.seen_links import SeenLinks
from tests.support.simulated import Simulation
from tests.support.sites import page, redirect

PATHS = ["/", "/a", "/b", "/a/print", "/2024/01", "/2024/02", "/list", "/list?page=2", "/old"]
LINKS = st.lists(st.sampled_from(PATHS), max_size=4)
OPTIONS = [{}, {"max_depth": 2}, {"links": "all"}, {"preset": "site", "sitemaps": False}]


def make_page(path, links, menu, nofollow):
    html = page(
        f"Page {PATHS.index(path)}",
        *links,
        menu="<nav>{}</nav>".format("".join(f'<a href="{url}">Menu</a>' for url in menu)),
    )
    return '<meta name="robots" content="nofollow">' * nofollow + html


@settings(max_examples=30)
@given(
    st.fixed_dictionaries(dict.fromkeys(PATHS, st.tuples(LINKS, LINKS, st.integers(0, 4)))),
    st.sampled_from(OPTIONS),
)
def test_the_same_pages_are_read_by_the_same_ways(site, options):
    web = Simulation(None)
    for path, (links, menu, chance) in site.items():
        web.pages[path] = make_page(path, links, menu, chance == 4)
    web.pages |= {"/": make_page("/", ["/a", "/list", *site["/"][0]], [], False)}
    web.pages["/old"] = redirect("/b")

    def ways():
        result = web.crawl(**options)
        return result.asked, [(r["url"], r["depth"], r["referrer"]) for r in result.records]

    with patch.object(SeenLinks, "is_followed", lambda *_: False):
        expected = ways()
    assert ways() == expected


def test_only_a_followed_link_at_no_greater_depth_counts():
    seen = SeenLinks()
    seen.add({("/a", None, False, False): 2, ("/late", None, True, False): 1})
    assert [seen.is_followed("/a", depth) for depth in (1, 2, 3)] == [False, True, True]
    assert not seen.is_followed("/late", 5)


def test_it_is_bounded():
    seen = SeenLinks()
    for batch in range(100):
        seen.add({(f"/{batch}/{n}/{'x' * 2000}", None, False, False): 1 for n in range(100)})
    assert 0 < len(seen.depths) < 6000
