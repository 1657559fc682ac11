"""The server, driven by the clients that applications use. Each is given the server's address."""

import asyncio
from importlib.util import find_spec

import pytest

from tests.support.runs import need
from tests.support.sites import Reply, page, text

pytestmark = pytest.mark.slow

PATHS = ["/", "/blog/1", "/blog/2", "/docs/1", "/docs/2"]


@pytest.fixture
def site(serve):
    extra = '<p class="offer">Tickets &lt;script&gt; on sale. <img src="/map.png" alt="A map"></p>'
    pages = {path: page(f"Note {path}", menu="") for path in PATHS}
    return serve(pages | {"/": page("Start", *PATHS[1:], extra=extra)})


@pytest.fixture
def client(api):
    need(find_spec("firecrawl"), "firecrawl-py")
    from firecrawl import Firecrawl

    return Firecrawl(api_url=api.url, api_key=api.key)


def paths(site, documents):
    return sorted(each.metadata.source_url.removeprefix(site.url) for each in documents)


def test_a_scrape_gives_each_format(client, site):
    got = client.scrape(site.url, formats=["markdown", "html", "rawHtml", "links", "images"])
    assert got.markdown.startswith("# Start") and "Menu A" not in got.markdown + got.html
    assert "<h1>Start</h1>" in got.html and "&lt;script&gt;" in got.html
    assert got.raw_html == site.pages["/"]
    assert {f"{site.url}/menu-a", f"{site.url}/docs/1"} < set(got.links)
    assert got.images == [f"{site.url}/map.png"]
    assert (got.metadata.source_url, got.metadata.url) == (site.url, f"{site.url}/")
    assert client.v1.scrape_url(site.url).markdown == got.markdown
    assert not any("X-Key" in request.headers for request in site.requests)


def test_selectors_and_headers(client, site):
    assert "Tickets" not in client.scrape(site.url, exclude_tags=[".offer", "aside"]).markdown
    assert client.scrape(site.url, include_tags=[".offer"]).markdown.startswith("Tickets")
    assert "Menu A" in client.scrape(site.url, only_main_content=False).markdown
    client.scrape(site.url, headers={"Authorization": "Bearer 1", "Host": "other.invalid"})
    sent = site.requests[-1].headers
    assert (sent["Authorization"], f"http://{sent['Host']}") == ("Bearer 1", site.url)


def test_a_crawl_keeps_to_its_paths(client, site):
    found = client.crawl(
        site.url, include_paths=["^/docs/", "2$"], exclude_paths=["^/docs/2"], poll_interval=1
    )
    assert paths(site, found.data) == ["/blog/2", "/docs/1"]
    assert (found.status, found.total, found.completed) == ("completed", 2, 2)
    assert "/docs/2" not in site.paths and "/blog/1" not in site.paths


def test_a_batch_gives_every_url_even_a_copy(client, site):
    site.pages |= {
        "/copy": site.pages["/docs/1"],
        "/robots.txt": text("User-agent: *\nDisallow: /b"),
    }
    urls = [site.url + path for path in ("/docs/1", "/copy", "/none", "/blog/1")]
    job = client.start_batch_scrape([*urls, "http://no url"], ignore_invalid_urls=True)
    assert job.invalid_urls == ["http://no url"]
    while (status := client.get_batch_scrape_status(job.id)).status == "scraping":
        pass
    assert paths(site, status.data) == ["/copy", "/docs/1"]
    errors = client.get_batch_scrape_errors(job.id)
    assert [(e.url, "404" in e.error) for e in errors.errors] == [(urls[2], True)]
    assert errors.robots_blocked == [urls[3]]


def test_a_map_takes_the_sitemap(client, site):
    listed = "".join(f"<url><loc>{site.url}{path}</loc></url>" for path in PATHS)
    site.pages["/sitemap.xml"] = text(f"<urlset>{listed}</urlset>", "text/xml")
    assert {link.url for link in client.map(site.url).links} >= {site.url + p for p in PATHS}
    assert "/docs/1" not in site.paths
    assert client.v1.map_url(site.url, search="blog", limit=1).links == [f"{site.url}/blog/1"]


def test_an_upload_is_parsed(client):
    got = client.parse(b"name,port\nweb,80\n", filename="ports.csv")
    assert "| web | 80 |" in got.markdown and got.metadata.source_url == "ports.csv"
    unlabelled = {"filename": "a.html", "content_type": "application/octet-stream"}
    assert client.parse(page("Sent").encode(), **unlabelled).markdown.startswith("# Sent")
    with pytest.raises(Exception, match=r"a\.bin gave no document: not text"):
        client.parse(b"\0\1\2" * 9, filename="a.bin")


def test_a_shell_is_rendered(api, client, site):
    need(api("/health")[1]["renders"], "Chromium")
    script = f"document.getElementById('root').innerHTML = `{page('Shell')}`"
    site.pages["/app"] = Reply(f'<title>App</title><div id="root"></div><script>{script}</script>')
    assert "Shell is about the" in client.scrape(f"{site.url}/app").markdown
    late = "document.querySelector('main').innerHTML += '<p id=late>It came late.</p>'"
    site.pages["/late"] = page("Late") + f"<script>setTimeout(() => {{{late}}}, 1500)</script>"
    waits = [{"type": "wait", "selector": "#late"}]
    assert "It came late." in client.scrape(f"{site.url}/late", actions=waits).markdown
    assert "It came late." in client.scrape(f"{site.url}/late", wait_for=1500).markdown


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_langchains_loader(api, client, site):
    need(find_spec("langchain_community"), "langchain-community")
    from langchain_community.document_loaders.firecrawl import FireCrawlLoader

    def load(mode, **params):
        given = {"api_key": api.key, "api_url": api.url, "mode": mode, "params": params}
        return FireCrawlLoader(f"{site.url}/", **given).load()

    (document,) = load("scrape")
    assert document.page_content.startswith("# Start") and document.metadata["title"] == "Start"
    assert len(load("crawl", limit=2, poll_interval=1)) == 2


def test_the_mcp_client(api, site):
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    async def conversation():
        headers = {"Authorization": f"Bearer {api.key}"}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(f"{api.url}/mcp", http_client=http)) as client,
        ):
            asked = {"url": site.url, "name": "notes", "crawl-delay-ms": 0}
            assert (await client.call_tool("ingest", asked)).structured_content["crawled"] == 5
            found = await client.call_tool("search", {"query": "tickets"})
            listed = await client.call_tool("list_sources", {})
            return found.structured_content["hits"], listed.structured_content["sources"]

    hits, sources = asyncio.run(conversation())
    assert hits[0]["title"] == "Start"
    assert [source["name"] for source in sources] == ["notes"]  # and no job of another test
    assert api("/mcp", {}, Authorization="")[0] == 401
