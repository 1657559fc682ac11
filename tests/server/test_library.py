"""Sources and jobs. Each Host stands for one server."""

import asyncio

import pytest

from hivecrawl.core.advice import Note
from hivecrawl.core.errors import HivecrawlError
from hivecrawl.core.policy.fixes import FIXES
from hivecrawl.library.catalogue import Catalogue
from hivecrawl.library.folder import JOBS_AT_ONCE, Card, Library, checked, default_names, key_of
from hivecrawl.server.tools import Tools
from hivecrawl.source import Policy
from hivecrawl.source.parameters import Parameters
from hivecrawl.store.opening import StoredCrawl
from tests.support.mcp_client import OPEN, call, server_process, with_server
from tests.support.sites import Reply, page

pytestmark = pytest.mark.slow

LAX = Policy(allow_private=True, allow_short_delay=True)


class Host:
    def __init__(self, folder, policy=LAX, projects=()):
        self.library = Library(folder)
        self.tools = Tools(self.library, projects, policy)

    async def __call__(self, tool, **arguments):
        async def progress(*_):
            pass

        tool = self.tools.by_name[tool]
        asked = tool.takes.model_validate({k.replace("_", "-"): v for k, v in arguments.items()})
        try:
            return (await tool.run(asked, progress)).model_dump(exclude_none=True)
        except HivecrawlError as error:
            return str(error)

    async def sources(self):
        return (await self("list_sources"))["sources"]

    async def until_pages(self, more_than):
        async with asyncio.timeout(60):
            while (await self.sources())[0]["pages"] <= more_than:
                await asyncio.sleep(0.05)


def test_a_job_is_shared_outlives_a_kill_and_can_be_cancelled_and_removed(serve, tmp_path):
    site, other = serve(), Host(tmp_path, Policy(True, allow_short_delay=True, page_ceiling=5000))
    site.fallback = lambda h: page(h.path, *(f"{h.path}{n}" for n in range(6)))

    async def conversation(client):
        manner = {"crawl_preset": "docs", "crawl_delay_ms": 30, "wait": 0}
        assert (await call(client, "ingest", url=site.url, name="a", **manner))["pages"] == []
        await other.until_pages(3)
        assert (await other("watch", name="a", wait=0))["state"] == "running"
        found = await other("search", query="river")
        assert found["hits"] and found["note"] == "a is still being crawled."
        assert "has another job" in await other("ingest", url=site.url, name="a", wait=0)

        server_process().kill()
        assert (await other("watch", name="a"))["state"] == "interrupted"
        other.library.await_project(key_of("a", ""))
        (source,) = await other.sources()
        assert source["state"] == "interrupted"
        await other("refresh", name="a", wait=0)
        await other.until_pages(source["pages"] + 3)
        assert site.paths.count("/") == 1
        assert (await Host(tmp_path)("cancel", name="A"))["state"] == "cancelled"

        await other("refresh", name="a", wait=0)
        assert (await Host(tmp_path)("remove", name="a"))["pages"] > source["pages"]
        assert await other.sources() == []

    # The variable is for -p. The library stays in its folder.
    with_server([*OPEN, "--library", str(tmp_path)], conversation, {"HIVECRAWL_DATABASE": "none"})
    assert [path.name for path in tmp_path.iterdir()] == [".library"]


def test_limits_failures_and_projects(serve, tmp_path):
    site = serve({f"/{n}": page(f"Page {n}", f"/{n + 1}", "/old") for n in range(9)})
    folder = tmp_path / "library"
    host = Host(folder, Policy(allow_private=True, allow_short_delay=True, page_ceiling=3))

    async def scenario():
        manner = {"crawl_preset": "docs", "crawl_delay_ms": 0, "crawl_exclude": "/old"}
        good, bad = await asyncio.gather(
            host("ingest", url=f"{site.url}/0", name="a", crawl_drop_selector="a", **manner),
            host("ingest", url=f"{site.url}/none", name="b", crawl_delay_ms=0),
        )
        assert len(good["pages"]) == 3 and "Pages are missing" in good["summary"]
        assert "/old" not in site.paths
        assert "another note" not in (await host("read", url=f"{site.url}/1"))["markdown"]
        assert "404" in bad and "404" in (await host("watch", name="b"))["summary"]
        (source,) = await host.sources()
        assert "cut it short" in source["note"]
        (project,) = folder.glob("[!.]*")

        outsider = Host(tmp_path / "other", projects=[StoredCrawl(str(project))])
        (served,) = await outsider.sources()
        assert (served["pages"], served["read_only"], served["state"]) == (3, True, "finished")
        assert (await outsider("search", query="river", name=served["name"]))["hits"]
        assert (await outsider("read", url=f"{site.url}/2"))["title"] == "Page 2"
        for tool in ("refresh", "remove", "cancel"):
            assert "outside the library" in await outsider(tool, name=served["name"])
            assert "there is no source" in await outsider(tool, name=str(project)[-90:])
        assert "outside the library" in await outsider("ingest", url=site.url, name=served["name"])

        assert "crawl-delay-ms=300" in await Host(folder, Policy(True))("refresh", name="a")
        asked = len(site.requests)
        (project / ".crawl-config.yml").write_text(f"private: any\naccept: ['{site.url}']\n")
        strict = Host(folder, Policy(allow_short_delay=True))
        assert "private addresses are not allowed" in await strict("refresh", name="a")
        assert len(site.requests) == asked

        site.pages = {"/0": Reply("Gone", 404)}
        told = await host("ingest", url=f"{site.url}/0", name="a", crawl_delay_ms=0)
        assert host.library.card(project.name).parameters["crawl-preset"] == "docs"
        assert "404" in told and "keeps its pages (3)" in told
        (after,) = await host.sources()
        assert (after["pages"], after["state"]) == (3, "failed")
        assert after["crawled_at"] == source["crawled_at"]

    asyncio.run(scenario())


def test_a_job_waits_for_its_turn(serve, tmp_path):
    site, host = serve(), Host(tmp_path)
    turns = [Library(tmp_path).claim_turn() for _ in range(JOBS_AT_ONCE)]

    async def scenario():
        assert (await host("ingest", url=site.url, name="a", wait=0.3))["state"] == "queued"
        assert (await host("cancel", name="a"))["state"] == "cancelled"
        assert await host.sources() == []

    asyncio.run(scenario())
    assert all(turns) and site.requests == []


def test_names_and_versions(tmp_path):
    library = Library(tmp_path / "library")
    catalogue = Catalogue(library, [])

    def add(*asked):
        card = catalogue.card_for(*asked)
        library.finish(card, library.claim(card))
        return card

    assert add("https://www.example.org/a/index.html", None, None).name == "example.org/a"
    assert add("example.org", None, None).key == add("https://example.org/", None, None).key
    assert add("https://example.org/A", None, None).name.startswith("example.org/A-")
    assert (
        add("https://example.org/1", "Lib", "1").key == add("https://example.org/1", "LIB", "1").key
    )
    with pytest.raises(HivecrawlError, match="has another URL"):
        add("https://example.org/2", "lib", "1")
    second = add("https://example.org/2", "lib", "2")
    with pytest.raises(HivecrawlError, match="give one of '1', '2'"):
        catalogue.own_card("lib", None)
    assert catalogue.own_card("lib", "2").key == second.key
    assert key_of("a/b", "") != key_of("a-b", "") != key_of("a", "b")
    for url in ("file:///a/../b c", "https://[::1]:80/?a=1#/b", "https://example.org/" + "é" * 300):
        assert all(checked(name, "name") and len(name) <= 100 for name in default_names(url))

    library.folder(second.key).rmdir()
    library.folder(second.key).symlink_to(tmp_path)
    with pytest.raises(HivecrawlError, match="there is no source"):
        catalogue.own_card("lib", "2")
    with pytest.raises(HivecrawlError, match="leads out of the library"):
        library.claim(Card(name="lib", version="2", url=second.url))


@pytest.mark.parametrize("advice", FIXES.values())
def test_advice_names_only_the_callers_parameters(advice):
    told = Note("no documents: a cause", (advice,)).said(Parameters(Policy()))
    options = [word for word in told.split() if "=" in word or "_" in word or "--" in word]
    assert told.startswith("no documents: a cause")
    assert all(word.startswith("crawl-") and "robots" not in word for word in options)
