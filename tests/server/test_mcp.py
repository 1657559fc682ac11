"""The server, driven by the SDK's own client."""

import asyncio
import signal
from importlib.util import find_spec

import pytest

from tests.support.mcp_client import OPEN, server_process, with_server
from tests.support.runs import is_alive, need, wait_until
from tests.support.sites import page

pytestmark = pytest.mark.slow


@pytest.fixture
def endless(serve):
    site = serve()
    site.fallback = lambda h: page(h.path, *(f"{h.path}{n}" for n in range(6)))
    return site


def test_list_ingest_read_and_search(serve):
    long = "".join(f"<p>Paragraph {n} says a few more words.</p>" for n in range(500))
    site = serve({"/": page("Start", "/long"), "/long": page("Long", extra=long)})
    site.pages["/"] = page("Start", "/long", extra='<h2 id="owls">Owls</h2><p>Tawny owls call.</p>')
    told = []
    need(find_spec("mcp"), "the extra `mcp`")
    from mcp import MCPError

    async def on_progress(done, total, message):
        told.append((done, total, message))

    async def conversation(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        names = "ingest list_sources list_pages search read watch cancel refresh remove"
        assert " ".join(tools) == names
        assert all(tool.output_schema and tool.annotations for tool in tools.values())
        only_read = {name for name, tool in tools.items() if tool.annotations.read_only_hint}
        assert only_read == {"list_sources", "list_pages", "search", "read", "watch"}
        with pytest.raises(MCPError, match="Unknown tool") as raised:
            await client.call_tool("other", {})
        assert raised.value.code == -32602
        assert {"source", "url", "crawl-depth"} <= set(tools["ingest"].input_schema["properties"])
        arguments = {"url": site.url, "crawl-delay-ms": 0}
        result = await client.call_tool("ingest", arguments, progress_callback=on_progress)
        assert result.structured_content["pages"] == [
            {"url": f"{site.url}/", "title": "Start", "parts": 1},
            {"url": f"{site.url}/long", "title": "Long", "parts": 3},
        ]
        assert result.structured_content["summary"].startswith("2 documents")
        parts = [
            await client.call_tool("read", {"url": f"{site.url}/long", "part": n})
            for n in (1, 2, 3, 4)
        ]
        assert parts.pop().is_error
        assert not (await client.call_tool("read", {"url": site.url})).is_error
        whole = "".join(part.structured_content["markdown"] for part in parts)
        assert whole.count("says a few more words.") == 500
        (hit,) = (await client.call_tool("search", {"query": "tawny"})).structured_content["hits"]
        assert hit["url"] == f"{site.url}/#owls"

    with_server(OPEN, conversation, {"HIVECRAWL_HEADERS": "X-Key: the operator's"})
    assert told == [(1, 25, f"{site.url}/"), (2, 25, f"{site.url}/long")]
    assert not any("X-Key" in request.headers for request in site.requests)


def test_each_refusal(serve, tmp_path):
    site = serve({"/": page("Start")})
    (tmp_path / "a.html").write_text(page("Local"))
    refusals = [
        ({"url": site.url}, "private addresses are not allowed"),
        ({"url": f"http://localhost:{site.server_port}/"}, "private addresses are not allowed"),
        ({"url": str(tmp_path / "a.html")}, "local files are not allowed"),
        ({"url": f"{site.url}/x,{tmp_path.as_uri()}/a.html"}, "local files are not allowed"),
        ({"url": f"{{file|file}}://{tmp_path}/a.html"}, "no documents"),
        ({"url": site.url, "crawl-robots": False}, "robots.txt must be obeyed"),
        ({"url": site.url, "crawl-delay-ms": 299}, "crawl-delay-ms=300 or more"),
        ({"url": site.url, "crawl-pages": 201}, "more than 200 pages"),
        ({"url": site.url, "crawl-pages": None}, "more than 200 pages"),
        ({"url": site.url + "/{1-201}"}, "more than 200 pages"),
        ({"url": site.url, "crawl-depth": -1}, "crawl-depth=-1"),
        ({"url": site.url, "private": "any"}, "unknown parameter"),
        ({"url": site.url, "source": "other"}, "there is web-crawl"),
        ({"url": site.url, "crawl-preset": "docs", "crawl-pages": None}, "more than 200 pages"),
        ({"url": site.url, "crawl-preset": "wiki"}, "crawl-preset='wiki'"),
        ({"url": site.url, "crawl-exclude": ["("]}, "crawl-exclude=['(']: not a regular"),
        ({"url": site.url, "crawl-exclude": "a{99999999999}"}, "not a regular"),
        ({"url": site.url, "crawl-drop-selector": "p["}, "crawl-drop-selector='p[': not a CSS"),
        *(({"url": site.url, "name": n}, "cannot be a name") for n in ("..", "/a", "a/../b", "")),
        ({"url": site.url, "version": "../1"}, "cannot be a version"),
        ({"url": ""}, "url is empty"),
        ({}, "url: Field required"),
    ]

    async def conversation(client):
        for arguments, words in refusals:
            result = await client.call_tool("ingest", arguments)
            assert result.is_error
            assert words in result.content[0].text
            assert " --" not in result.content[0].text
        assert (await client.call_tool("list_sources", {})).structured_content == {"sources": []}

    with_server([], conversation)
    assert site.requests == []


def test_the_operator_can_allow_each(endless, tmp_path):
    (tmp_path / "a.html").write_text(page("Local"))

    async def conversation(client):
        bold = {"url": endless.url, "crawl-robots": False, "crawl-delay-ms": 0, "crawl-depth": 3}
        calls = [{"url": str(tmp_path / "a.html")}, bold, bold | {"crawl-pages": 250}]
        return [(await client.call_tool("ingest", call)).structured_content for call in calls]

    flags = [*OPEN, "--allow-files", "--allow-no-robots", "--page-ceiling", "300"]
    local, default, many = with_server(flags, conversation)
    assert local["pages"][0]["title"] == "Local"
    assert len(default["pages"]) == 25
    assert "Ended by crawl-pages=25" in default["summary"]
    assert (len(many["pages"]), many["pages_not_listed"]) == (100, 150)


def test_a_job_outlives_a_call_that_is_given_up_until_it_is_cancelled(endless):
    async def conversation(client):
        asked = {"url": endless.url, "name": "a", "crawl-pages": 200, "crawl-delay-ms": 100}
        call = asyncio.create_task(client.call_tool("ingest", asked | {"crawl-depth": 9}))
        await asyncio.to_thread(wait_until, lambda: len(endless.requests) > 3)
        (crawl,) = [p for p in server_process().children() if "crawl_engine" in str(p.cmdline())]
        call.cancel()  # as a client does at its timeout
        before = len(endless.requests)
        await asyncio.to_thread(wait_until, lambda: len(endless.requests) > before + 20)
        watched = await client.call_tool("watch", {"name": "a", "wait": 0})
        assert watched.structured_content["state"] == "running"
        ended = await client.call_tool("cancel", {"name": "a"})
        assert ended.structured_content["state"] == "cancelled" and not is_alive(crawl)
        return (await client.call_tool("search", {"query": "river"})).structured_content

    assert with_server(OPEN, conversation)["hits"]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_server_leaves_no_folder_for_long(serve, tmp_path, how):
    site, env = serve({"/": page("Start")}), {"TMPDIR": str(tmp_path)}

    async def start_another():
        await asyncio.to_thread(with_server, [], lambda client: client.list_tools(), env)

    async def conversation(client):
        await client.call_tool("ingest", {"url": site.url})
        server = server_process()
        held = set(tmp_path.iterdir())
        await start_another()
        assert held and set(tmp_path.iterdir()) == held
        server.send_signal(how)
        await asyncio.to_thread(wait_until, lambda: not is_alive(server))
        if how == signal.SIGKILL:
            await start_another()

    with_server(OPEN, conversation, env)
    assert list(tmp_path.iterdir()) == []


def test_concurrent_calls_share_the_delay(endless):
    async def conversation(client):
        calls = [{"url": f"{endless.url}/{name}", "crawl-pages": 5} for name in "abc"]
        return await asyncio.gather(*(client.call_tool("ingest", call) for call in calls))

    results = with_server(["--allow-private"], conversation)
    assert [len(result.structured_content["pages"]) for result in results] == [5, 5, 5]
    assert min(endless.gaps) >= 0.3
