"""preset=site, in whole crawls."""

import pytest

from hivecrawl.core.reasons import Cause
from hivecrawl.store import status
from hivecrawl.store.frontier.claims import Bounds
from tests.support import simulated
from tests.support.simulated import ORIGIN
from tests.support.sites import Reply, page, redirect

NOINDEX = '<meta name="robots" content="noindex">'


def plain(name, *links, **more):
    return page(name, *links, menu="", **more)


def archive(name, *paths):
    teasers = (
        f'<article><h2><a href="{path}">All about {path}</a></h2>'
        f"<p>The note {path} begins with a walk on the pier, and goes on from there.</p></article>"
        for path in paths
    )
    return f"<title>{name}</title><main><h1>{name}</h1>{''.join(teasers)}</main>"


def blog(posts):
    pages = {path: plain(path) for path in posts}
    return pages | {"/": plain("Home", "/tag/sea/"), "/tag/sea/": archive("Sea", *posts)}


def cause(web, path):
    return web.read(status.way_to, ORIGIN + path)[-1].cause


def test_a_new_post_is_one_change_and_a_deleted_one_is_removed(web):
    web.pages = blog(["/a", "/b"])
    assert web.crawl(preset="site").paths == ["/", "/a", "/b"]
    assert cause(web, "/tag/sea/") == Cause.FOLLOWED
    web.pages = blog(["/a", "/c"])
    assert web.crawl(preset="site").failure is None
    assert web.kinds() == {"/c": "added", "/b": "not found"}


@pytest.mark.parametrize("answer", [plain("Any URL gives this"), redirect("/")])
def test_a_site_without_a_sitemap_still_has_removals(web, answer):
    web.pages = blog(["/a", "/b"]) | {"/sitemap.xml": answer}
    web.pages["/robots.txt"] = "User-agent: *"
    assert "/sitemap.xml" in web.crawl(preset="site").asked
    web.pages["/tag/sea/"] = archive("Sea", "/a")
    web.crawl(preset="site")
    assert web.kinds() == {"/b": Cause.UNLINKED}


@pytest.mark.parametrize(
    "override", [{"listings": "write"}, {"focus": "/tag/"}, {"url": f"{ORIGIN}/tag/sea/"}]
)
def test_a_listing_can_be_asked_for(web, override):
    web.pages = blog(["/a", "/b"])
    assert "/tag/sea/" in web.crawl(preset="site", **override).paths


def test_follow_only_takes_a_seed_too_and_harms_no_refresh(web):
    lists = [f"/list-{letter}" for letter in "abcdef"]
    web.pages = {path: plain(path, "/a") for path in lists}
    web.pages |= {"/": plain("Home", *lists), "/a": plain("A")}
    web.crawl()
    result = web.crawl(follow_only=["/list-", "/$"])
    assert (result.failure, result.paths) == (None, ["/a"])
    assert set(web.kinds().values()) == {Cause.FOLLOWED}


def test_a_followed_page_that_goes_blank_removes_nothing(web):
    web.pages = blog(["/a", "/b"])
    web.crawl(follow_only="/tag/")
    web.pages["/tag/sea/"] = "<body></body>"
    web.crawl(follow_only="/tag/")
    assert {"/a", "/b"} <= web.export().keys()


def test_views_are_not_requested_unless_asked_for():
    web = simulated.Simulation(None)
    views = ["/?action=history&id=1", "/shop?sort=price"]
    web.pages = {path: plain(path) for path in [*views, "/shop"]} | {"/": plain("Home", *views)}
    result = web.crawl(preset="site", sitemaps=False)
    assert result.asked == ["/", "/shop"]
    assert web.crawl(preset="site", focus="history").paths == ["/", views[0], "/shop"]
    assert web.crawl().paths == web.crawl(preset="site", views="follow").paths == ["/", *views]


def test_robots_tags_are_apart_from_robots():
    web = simulated.Simulation(None)
    web.pages = {"/": plain("Home", "/a"), "/a": plain("A", head=NOINDEX)}
    assert web.crawl().paths == web.crawl(robots=False, robots_tags=True).paths == ["/"]
    assert web.crawl(robots_tags=False).paths == web.crawl(robots=False).paths == ["/", "/a"]


def notes(make_twin, number=60):
    """Each note has a twin, whose URL does not show what it is."""
    paths = [f"/note/{n}" for n in range(number)]
    pages = {path: plain(path, f"{path}?x=1") for path in paths}
    pages |= {f"{path}?x=1": make_twin(path) for path in paths}
    return pages | {"/": plain("Home", *paths)}


def hidden(path):
    return plain(f"Twin of {path}", head=NOINDEX)


def naming(canonical):
    return lambda path: plain(
        f"Twin of {path}", head=f'<link rel=canonical href="{canonical or path}">'
    )


def twins(paths):
    return [path for path in paths if "?x=" in path]


@pytest.mark.parametrize("twin", [hidden, lambda path: plain(path, f"{path}?x=1"), naming(None)])
def test_a_fruitless_shape_is_given_up(web, twin):
    web.pages = notes(twin, 120)
    result = web.crawl(preset="site")
    assert len(result.paths) - len(twins(result.paths)) == 121
    assert len(twins(result.asked)) < 60
    assert dict(web.read(lambda c: status.count(c).skips.items()))[Cause.SHAPE] > 60
    assert len(twins(web.crawl(preset="site", focus="x=").asked)) == 120


def test_a_careless_canonical_closes_no_shape(web):
    web.pages = notes(naming("/"))
    assert len(twins(web.crawl(preset="site").paths)) == 60


def late_bloomers():
    return notes(hidden) | {f"/note/{n}?x=1": plain(f"Real {n}") for n in range(20, 60)}


def test_real_pages_clear_a_shape_that_began_badly(web):
    web.pages = late_bloomers()
    assert len(twins(web.crawl(preset="site").paths)) == 40


def test_an_earlier_document_is_not_given_up_with_its_shape(web):
    web.pages = notes(lambda path: plain(f"Twin of {path}"))
    web.crawl(preset="site")
    web.pages = notes(hidden)
    assert len({*twins(web.crawl(preset="site").asked)}) == 60


@pytest.mark.parametrize("pages", [late_bloomers(), notes(naming(None))])
def test_the_records_depend_on_neither_the_window_nor_a_kill(pages, tmp_path, monkeypatch):
    results = []
    for size, kill_after in ((1, None), (5, None), (64, None), (16, 80)):
        monkeypatch.setattr(simulated, "Bounds", lambda *given, n=size: Bounds(8, 64, n, given[3]))
        web = simulated.Simulation(tmp_path / str(size))
        web.pages = pages
        if kill_after:
            web.crawl(kill_after, preset="site")
        results.append(web.crawl(preset="site").paths)
    assert results[1:] == results[:1] * 3


def test_the_command_gives_up_a_shape_and_says_why(folder_project, serve):
    site = serve(notes(hidden))
    run = folder_project.crawl(site.url, "--preset", "site")
    assert run.status == 0 and "61 documents" in run.stderr
    assert "like URLs that gave nothing new" in run.stderr
    told = folder_project.run("why", f"{site.url}/note/59?x=1").stdout
    assert "/note/*?x=*" in told and "--views follow" in told


def test_a_new_sitemap_that_fails_on_another_host_removes_nothing(web):
    def robots(url):
        return Reply(f"Sitemap: {url}", type="text/plain")

    index = "<sitemapindex><sitemap><loc>/part.xml</loc></sitemap></sitemapindex>"
    web.pages = blog(["/a", "/b"]) | {
        "/robots.txt": robots("/map.xml"),
        "/map.xml": Reply("<urlset><url><loc>/listed</loc></url></urlset>", type="text/xml"),
        "/listed": page("Listed"),
        "http://cdn.test/index.xml": Reply(index, type="text/xml"),
        "http://cdn.test/part.xml": Reply(status=503),
    }
    assert "/listed" in web.crawl(preset="site").paths
    web.pages["/robots.txt"] = robots("http://cdn.test/index.xml")
    assert "http://cdn.test/part.xml" in web.crawl(preset="site").asked
    assert "/listed" in web.export()
