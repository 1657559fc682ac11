"""Two manuals in a library, across a restart."""

import asyncio
import json
import lzma
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.support.mcp_client import OPEN, call, with_server
from tests.support.sites import Reply, page, redirect

pytestmark = pytest.mark.slow

MANUALS = Path(__file__).parents[3] / "shared" / "data" / "manuals"


def own_files(name):
    sections = (
        '<h2 id="public">The public directory</h2><p>Its files are copied as they are.</p>'
        '<h2 id="base">Base</h2><p>A site may lie under a path of its host.</p>'
    )
    bodies = {
        "/index.html": page(name, "/guide/assets"),
        "/guide/assets.html": page(f"Assets of {name}", extra=sections),
    }
    return [{"path": path, "type": "text/html", "body": body} for path, body in bodies.items()]


def host(site, name):
    """As a static host with clean URLs. The real manual if it is there, or else a small one."""
    archive = MANUALS / f"{name}.jsonl.xz"
    lines = lzma.decompress(archive.read_bytes()).splitlines() if archive.exists() else []
    for file in list(map(json.loads, lines)) or own_files(name):
        path = quote(file["path"])
        reply = Reply(file["body"].replace("{origin}", site.url), type=file["type"])
        site.pages[path] = reply
        site.pages[path.removesuffix("index.html").removesuffix(".html")] = reply
        if path.endswith("/index.html"):
            folder = path.removesuffix("index.html")
            site.pages[folder[:-1]] = redirect(folder, 301)
    return site


def test_ingest_restart_list_search_read_and_refresh(serve, tmp_path):
    sites = {name: host(serve(), name) for name in ("vitepress", "docusaurus")}
    flags = [*OPEN, "--library", str(tmp_path / "library")]

    async def fill(client):
        manner = {"crawl_preset": "docs", "crawl_delay_ms": 0, "version": "2", "wait": 300}
        calls = (call(client, "ingest", url=s.url, name=n, **manner) for n, s in sites.items())
        return {answer["name"]: answer for answer in await asyncio.gather(*calls)}

    async def use(client):
        listed = (await call(client, "list_sources"))["sources"]
        assert {s["name"]: (s["version"], s["pages"], s["state"]) for s in listed} == {
            name: ("2", len(answer["pages"]), "finished") for name, answer in ingested.items()
        }
        assert all(s["pages"] > 1 and 0 <= s["age_seconds"] < 600 for s in listed)

        query = {"query": '"the public directory"', "name": "vitepress", "version": "2"}
        hits = (await call(client, "search", **query))["hits"]
        assert {hit["name"] for hit in hits} == {"vitepress"}
        hit = next(h for h in hits if h["headings"][-1].lower() == "the public directory")
        address, anchor = hit["url"].split("#")
        section = (await call(client, "read", url=hit["url"]))["markdown"]
        assert section.lower().startswith("## the public directory\n")
        assert "\n## " not in section
        assert section + "## " in (await call(client, "read", url=address))["markdown"]
        outline = (await call(client, "read", url=address, outline=True))["outline"]
        assert {"level": 2, "heading": hit["headings"][-1], "url": hit["url"]} in outline

        reply = sites["vitepress"].pages[address.removeprefix(sites["vitepress"].url)]
        end = reply.body.index("</p>", reply.body.index(f'id="{anchor}"'))
        reply.body = f"{reply.body[:end]} Quokkas now guard it.{reply.body[end:]}"
        refreshed = await call(client, "refresh", name="vitepress", wait=300)
        assert "Pages: 0 added, 1 changed, 0 removed." in refreshed["summary"]
        (hit,) = (await call(client, "search", query="quokkas", name="vitepress"))["hits"]
        assert "Quokkas now guard" in (await call(client, "read", url=hit["url"]))["markdown"]

    ingested = with_server(flags, fill)
    with_server(flags, use)
