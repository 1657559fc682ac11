"""Sitemaps, feeds, llms.txt, local files and presets."""

import gzip

import pytest

from tests.support.sites import Reply, page, redirect, text

pytestmark = pytest.mark.slow

XML = "application/xml"


def sitemap(*urls, kind="url"):
    root = "urlset" if kind == "url" else "sitemapindex"
    entries = "".join(
        f"<{kind}><loc>{url}</loc><i:image><i:loc>/picture</i:loc></i:image></{kind}>"
        for url in urls
    )
    namespaces = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:i="urn:image"'
    return f'\n<?xml version="1.0"?><{root} {namespaces}>{entries}</{root}>'


def test_each_kind_of_list_works_as_a_seed(serve, crawl):
    site, other = serve(), serve(address="127.0.0.2")
    site.fallback = lambda handler: page(handler.path)
    url = site.url
    site.pages = {
        "/robots.txt": text("User-agent: *\nDisallow: /shut"),
        "/index.xml": text(sitemap(f"{url}/map.xml.gz", f"{url}/map.txt", kind="sitemap"), XML),
        "/map.xml.gz": text(
            gzip.compress(sitemap(f"{url}/a?x=1&y=2", f"{url}/shut", other.url).encode()),
            "application/octet-stream",
        ),
        "/map.txt": text(f"\ufeff# made today\r\n{url}/b\r\n\r\n{url}/c\r\n{url}/c d\r\n"),
        "/rss": text(
            f"<rss><channel><item><link>{url}/d</link></item></channel></rss>", "text/xml"
        ),
        "/atom": text(
            '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="/e"/></entry></feed>',
            "application/atom+xml",
        ),
        "/llms.txt": text("# Site\n\n## Docs\n\n- [F](/f): notes\n"),
    }
    run = crawl(url + "/{index.xml|rss|atom|llms.txt}", max_depth=0)
    assert sorted(run.paths) == ["/a?x=1&y=2", "/b", "/c", "/c%20d", "/d", "/e", "/f"]
    assert "/shut" not in site.paths
    assert other.requests == []


@pytest.mark.parametrize(("sitemaps", "paths"), [("false", ["/"]), ("true", ["/", "/a", "/b"])])
def test_sitemaps_and_feeds_are_found_only_on_request(serve, crawl, sitemaps, paths):
    feed = '<link rel="alternate" type="application/rss+xml" href="/rss">'
    site = serve({"/": page("Start", head=feed), "/a": page("A"), "/b": page("B")})
    site.pages["/sitemap.xml"] = text(sitemap(f"{site.url}/a"), XML)
    site.pages["/rss"] = text("<rss><channel><item><link>/b</link></item></channel></rss>", XML)
    assert sorted(crawl(site.url, sitemaps=sitemaps).paths) == paths
    assert site.paths.count("/robots.txt") == 1


def test_links_in_markdown_are_followed(serve, crawl):
    site = serve(
        {"/": text("# Notes\n\nSee [the rest](rest).", "text/markdown"), "/rest": page("R")}
    )
    assert crawl(site.url).paths == ["/", "/rest"]


def test_a_long_template_is_expanded_only_as_needed(serve, crawl):
    site = serve()
    site.fallback = lambda handler: page(handler.path)
    run = crawl(site.url + "/{001-999999999999}", max_pages=3)
    assert run.paths == ["/001", "/002", "/003"]
    assert "and more seeds unread" in run.stderr


def test_local_files_stay_inside_their_folder(tmp_path, crawl):
    folder = tmp_path / "my site"
    (folder / "sub").mkdir(parents=True)
    (tmp_path / "secret.html").write_text(page("Secret"))
    (folder / "leak.html").symlink_to(tmp_path / "secret.html")
    (folder / "a.html").write_text(page("A", "sub/", "../secret.html", "leak.html", "%2e%2e/x"))
    (folder / "sub/index.html").write_text(page("Sub"))
    (folder / "unlinked.md").write_text("# Unlinked\n\nSome words.")
    (folder / "picture.png").write_bytes(b"\x89PNG\0")
    assert [record["title"] for record in crawl(folder / "a.html").records] == ["A", "Sub"]
    assert [record["title"] for record in crawl(folder).records] == ["A", "Unlinked", "Sub"]


def test_no_web_page_leads_to_a_file(tmp_path, serve, crawl):
    (tmp_path / "a.html").write_text(page("A"))
    (tmp_path / "secret.html").write_text(page("Secret"))
    secret = (tmp_path / "secret.html").as_uri()
    site = serve({"/": page("Web", secret, "/go"), "/go": redirect(secret), "/s": redirect(secret)})
    seeds = f"{site.url} {site.url}/s {(tmp_path / 'a.html').as_uri()}"
    assert {record["title"] for record in crawl(seeds, scope="broad").records} == {"A", "Web"}


@pytest.mark.parametrize("entry", ["/docs", "/docs/", "/docs/intro"])
def test_the_docs_preset_takes_a_whole_manual_from_any_entry(serve, crawl, entry):
    def chapter(name, *sidebar):
        links = "".join(f'<a href="{link}">Go</a>' for link in (*sidebar, "/blog", "/docs-old/"))
        return page(name, menu=f"<nav>{links}</nav>")

    site = serve({f"/docs/{n}": chapter(f"N{n}", f"/docs/{n + 1}") for n in range(4)})
    site.pages |= {"/docs": redirect("/docs/"), "/docs/": chapter("Index", "/docs/intro")}
    site.pages |= {"/docs/intro": chapter("Intro", "/docs/", "/docs/0"), "/blog": Reply(page("B"))}
    assert len(crawl(site.url + entry, preset="docs").records) == 6
    assert not {"/blog", "/docs-old/"} & set(site.paths)


def test_a_path_scope_of_one_page_suggests_the_parent(serve, crawl):
    site = serve({"/docs/intro": page("Intro", "/docs/next")})
    told = crawl(f"{site.url}/docs/intro", scope="path").stderr
    assert f"to take its neighbours, start from: -a url={site.url}/docs/" in told


def test_robots_txt_may_name_a_sitemap_on_another_origin(serve, crawl):
    site, other, third = serve({"/": page("Home"), "/a": page("A")}), serve({}), serve({})
    private = serve({}, address="127.0.0.2")
    named = [f"{other.url}/{name}.xml" for name in ("moved", "shut", "unwanted")] + [private.url]
    site.pages["/robots.txt"] = text("".join(f"Sitemap: {url}\n" for url in named))
    other.pages = {
        "/robots.txt": text("User-agent: *\nDisallow: /shut\nCrawl-delay: 0.1"),
        "/moved.xml": redirect("/index.xml"),
        "/index.xml": text(sitemap(f"{other.url}/map.xml", third.url, kind="sitemap"), XML),
        "/map.xml": text(sitemap(f"{site.url}/a", f"{other.url}/page"), XML),
    }
    run = crawl(site.url, sitemaps="true", exclude="unwanted", headers="Cookie: sid=mine")
    assert sorted(run.paths) == ["/", "/a"]
    assert other.paths == ["/robots.txt", "/moved.xml", "/index.xml", "/map.xml"]
    assert min(other.gaps[1:]) >= 0.1
    assert not any(asked.headers["Cookie"] for asked in other.requests)
    assert third.paths == private.paths == []
