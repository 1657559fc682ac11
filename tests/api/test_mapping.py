import asyncio

import pytest

from hivecrawl import Fetcher, FetchError, OptionError
from hivecrawl.api.mapping import map_site
from tests.support.sites import Reply, page, redirect, text

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def mapped():
    with Fetcher(delay_ms=0) as fetcher:
        yield lambda url, **options: asyncio.run(map_site(fetcher, url, **options))


def note(name, *links, **parts):
    return page(name, *links, menu="", **parts)


def sitemap(*urls, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return text(f"<{root}>{entries}</{root}>", "application/xml")


def paths(found, site):
    return [each.url.removeprefix(site.url) for each in found.urls]


def test_lists_spare_the_requests_for_pages(serve, mapped):
    site = serve({"/": note("Home", "/linked"), "/llms.txt": text("# Site\n\n- [L](/from-llms)")})
    site.pages |= {
        "/robots.txt": text(f"User-agent: *\nDisallow: /shut\nSitemap: {site.url}/index.xml"),
        "/index.xml": sitemap("/part.xml", root="sitemapindex", entry="sitemap"),
        "/part.xml": sitemap("/a?ref=1", "/a?ref=2", "/shut", "/old/b", "/logout", "//127.0.0.2/"),
    }
    found = mapped(site.url, exclude="/old/", drop_query="ref")
    assert paths(found, site) == ["/", "/from-llms", "/a", "/linked"]
    assert [each.title for each in found.urls] == ["Home", "", "", ""]
    assert found.is_complete
    assert not {"/a", "/linked", "/from-llms"} & set(site.paths)
    assert paths(mapped(site.url, sitemaps="only", drop_query="ref"), site) == [
        "/from-llms",
        "/a",
        "/old/b",
    ]


def test_links_are_followed_where_no_list_names_a_page_in_scope(serve, mapped):
    site = serve({"/sitemap.xml": sitemap("/blog/post", "/docs/"), "/docs": redirect("/docs/")})
    site.pages |= {
        "/docs/": note("Docs", "a#top", "gone", "moved", "hidden", "/blog/post"),
        "/docs/a": note("A", "deep"),
        "/docs/deep": note("Deep"),
        "/docs/moved": redirect("/docs/new"),
        "/docs/new": note("New"),
        "/docs/hidden": note("Hidden", head="<meta name=robots content=noindex>"),
    }
    found = mapped(f"{site.url}/docs", scope="path")
    assert sorted(each.title for each in found.urls) == ["A", "Deep", "Docs", "New"]
    assert found.is_complete
    assert "/docs/deep" not in paths(mapped(f"{site.url}/docs", scope="path", max_depth=1), site)


def test_a_site_that_answers_every_url_has_no_lists(serve, mapped):
    site = serve({"/": note("Home", "/a"), "/a": note("A", "/b"), "/llms.txt": redirect("/b")})
    site.fallback = note("Anything")
    found = mapped(site.url)
    assert (paths(found, site), found.is_complete) == (["/", "/a", "/b"], True)


def test_sitemaps_can_be_skipped_or_be_the_seed(serve, mapped):
    site = serve({"/": note("Home", "/a"), "/a": note("A"), "/sitemap.xml": sitemap("/listed")})
    assert paths(mapped(site.url, sitemaps="skip"), site) == ["/", "/a"]
    assert "/sitemap.xml" not in site.paths
    assert paths(mapped(f"{site.url}/sitemap.xml"), site) == ["/listed"]


def test_what_ends_a_map_early_is_told(serve, mapped):
    site = serve({"/": note("Home"), "/sitemap.xml": sitemap("/a", "/b")})
    assert mapped(site.url, limit=3).is_complete
    found = mapped(site.url, limit=2)
    assert (paths(found, site), found.stopped_by) == (["/", "/a"], "limit")
    site.pages["/sitemap.xml"] = Reply(status=500)
    assert [url for url, _ in mapped(site.url).failures] == [f"{site.url}/sitemap.xml"]
    slow = serve({"/": note("Home", "/slow"), "/slow": Reply(note("Slow"), seconds=20)})
    found = mapped(slow.url, seconds=2)
    assert (found.stopped_by, found.is_complete) == ("seconds", False)


def test_the_delay_includes_the_crawl_delay(serve, mapped):
    site = serve({"/robots.txt": text("User-agent: *\nCrawl-delay: 0.05"), "/": note("Home")})
    site.pages["/sitemap.xml"] = sitemap("/a", "/b", "/c")
    found = mapped(site.url, delay_ms=10)
    assert (found.delay_seconds, found.crawl_seconds) == (0.05, 0.2)


def test_a_url_that_the_site_names_gets_no_trust(serve, mapped):
    inner = serve({"/": note("Inner"), "/map.xml": sitemap("/secret")}, "127.0.0.2")
    neighbour = serve({"/": note("Neighbour")})
    site = serve({"/": note("Home", inner.url, neighbour.url, "/a"), "/a": note("A")})
    site.pages["/robots.txt"] = text(f"Sitemap: {inner.url}/map.xml")
    found = mapped(site.url.replace("//", "//ann:pw@"), scope="broad", headers={"X-Key": "k"})
    assert [each.title for each in found.urls] == ["Home", "Neighbour", "A"]
    assert inner.paths == []
    for name in ("X-Key", "Authorization"):
        assert all(request.headers[name] for request in site.requests)
        assert not any(request.headers[name] for request in neighbour.requests)


def test_bad_input_is_named(serve, mapped):
    site = serve()
    with pytest.raises(FetchError, match="404"):
        mapped(site.url)
    with pytest.raises(FetchError, match="private"):
        mapped(site.url, private="never")
    for name, value in {"limit": 0, "sitemaps": True, "project": "p", "scope": "all"}.items():
        with pytest.raises(OptionError, match=name):
            mapped(site.url, **{name: value})


def test_the_command_prints_urls_and_tells_the_time_apart(serve, cli, tmp_path):
    site = serve({"/": note("Home"), "/sitemap.xml": sitemap(*(f"/{n}" for n in range(400)))})
    run = cli("map", site.url, "--delay-ms", 10, "--limit", 300, "-c", 2)
    assert run.stdout.splitlines() == [f"{site.url}/{n}" for n in ("", *range(299))]
    assert "300 URLs. At 0.01 s between requests, a crawl of them takes at least 3 s." in run.stderr
    assert "--limit 3000" in run.stderr
    assert (run.status, list(tmp_path.iterdir())) == (0, [])
