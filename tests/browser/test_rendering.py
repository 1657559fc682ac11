"""Client-rendered sites, in Chromium."""

import json
import re
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import psutil
import pytest

from tests.support.runs import ROOT, is_alive, scrapy_command, wait_until
from tests.support.sites import Reply, page, redirect, text

pytestmark = pytest.mark.slow

APP = """fetch("/api" + location.pathname).then(r => r.json()).then(html => {
    document.getElementById("root").innerHTML = html;
});"""


def shell(script=""):
    scripts = f'<script>{script}</script><script src="/app.js"></script>'
    return (
        f'<html><head><title>App</title></head><body><div id="root"></div>{scripts}</body></html>'
    )


def content(name, *links, extra=""):
    html = page(name, *links, extra=extra)
    return text(json.dumps(html[html.index("<header>") :]), "application/json")


@pytest.fixture
def app(serve):
    pictures = '<img src="/picture.png"><video src="/film.mp4" autoplay></video>'
    site = serve({"/": shell(), "/a": shell(), "/static": page("Static")})
    site.pages["/app.js"] = text(APP, "text/javascript")
    site.pages["/api/"] = content("Start", "/a", "/static", extra=pictures)
    site.pages["/api/a"] = redirect("/api/moved")
    site.pages["/api/moved"] = content("A")
    return site


def test_a_shell_is_counted_with_the_way_to_get_it(app, crawl):
    run = crawl(f"{app.url}/{{|static}}")
    assert run.paths == ["/static"]
    assert "1 page empty until JavaScript runs; -a render=auto" in run.stderr


@pytest.mark.usefixtures("browser")
def test_a_client_rendered_site_gives_its_text_and_links(app, crawl, tmp_path):
    run = crawl(app.url, render="auto", delay_ms=200, project=tmp_path / "p")
    assert run.paths == ["/", "/a", "/static"]
    assert run["/a"]["markdown"].startswith("# A\n\nA is about")
    assert "Menu" not in run["/"]["markdown"]
    assert not {"/picture.png", "/film.mp4", "/menu-a"} & set(app.paths)
    assert len(app.paths) == len(set(app.paths))
    assert min(app.gaps) >= 0.2
    assert crawl(project=tmp_path / "p", offline="yes").records == run.records
    app.pages["/api/moved"] = content("Changed")
    assert "# Changed" in crawl(project=tmp_path / "p")["/a"]["markdown"]


@pytest.mark.usefixtures("browser")
def test_an_apps_error_message_is_not_its_content(app, crawl, tmp_path):
    app.pages["/app.js"] = text(
        APP[:-1] + '.catch(() => root.innerText = "Oh no");', "text/javascript"
    )
    first = crawl(f"{app.url}/a", render="auto", project=tmp_path / "p")
    app.pages["/api/moved"] = Reply(status=503)
    again = crawl(project=tmp_path / "p")
    assert again["/a"]["markdown"] == first["/a"]["markdown"]
    assert f"it needs {app.url}/api/a, which gave HTTP error: HTTP 503" in again.stderr


@pytest.mark.usefixtures("browser")
def test_polling_a_new_address_and_shadow_trees(app, crawl):
    app.pages["/"] = shell("""
        history.replaceState(null, "", "/docs/intro");
        setInterval(() => fetch("/ping?" + Date.now()), 50);
        customElements.define("x-note", class extends HTMLElement {
            connectedCallback() { this.attachShadow({mode: "open"}).innerHTML = "In <slot>"; }
        });
    """)
    app.pages["/api/docs/intro"] = content("Intro", "next", extra="<x-note>the shade.</x-note>")
    record = crawl(app.url, render="auto", max_depth=0)["/"]
    assert record["links"] == [f"{app.url}/docs/next"]
    assert "In the shade." in record["markdown"]
    assert len(app.requests) < 100


@pytest.mark.usefixtures("browser")
def test_static_pages_never_start_the_browser(app, crawl):
    broken = {"HIVECRAWL_CHROMIUM": shutil.which("false")}
    assert crawl(f"{app.url}/static", broken, render="auto").paths == ["/static"]
    always = crawl(f"{app.url}/static", broken, render="always")
    assert always.status == 1
    assert "error: cannot start" in always.stderr


@pytest.mark.usefixtures("browser")
def test_scripts_reach_no_private_address_and_navigate_by_the_rules(app, serve, crawl):
    inner, connections = serve(address="127.0.0.2"), []
    inner.verify_request = lambda *_: connections.append(1)
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.2", 0))
        udp.setblocking(False)
        app.pages["/bounce"] = redirect(inner.url)
        app.pages["/"] = shell(f"""
            fetch("{inner.url}"); fetch("/bounce"); navigator.sendBeacon("{inner.url}");
            new WebSocket("{inner.url.replace("http", "ws")}"); open("{inner.url}");
            new Worker(URL.createObjectURL(new Blob(["fetch('{inner.url}')"])));
            const peer = new RTCPeerConnection(
                {{iceServers: [{{urls: "stun:127.0.0.2:{udp.getsockname()[1]}"}}]}});
            peer.createDataChannel("x"); peer.setLocalDescription();""")
        app.pages["/api/"] = content("Start", "/1", "/2", "/3", extra=f'<iframe src="{inner.url}">')
        app.pages["/robots.txt"] = text("User-agent: *\nDisallow: /shut")
        for path, target in (("/1", "/shut"), ("/2", inner.url), ("/3", "/static")):
            app.pages[path] = shell(f"location.href = '{target}'")
        assert crawl(app.url, render="auto").paths == ["/", "/static"]
        with pytest.raises(BlockingIOError):
            udp.recv(1)
    assert connections == []
    assert "/bounce" in app.paths
    assert "/shut" not in app.paths


@pytest.mark.usefixtures("browser")
def test_a_hung_page_costs_only_that_page(app, crawl):
    app.pages["/hung"] = shell("while (true) {}")
    run = crawl(f"{app.url}/{{hung|a}}", render="auto", timeout=10)
    assert run.paths == ["/a"]
    assert "/hung: timeout: its scripts did not finish within 10 s" in run.stderr


@pytest.mark.usefixtures("browser")
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_no_browser_outlives_the_crawl(app, tmp_path, how):
    app.pages["/"] = shell("fetch('/begun').then(() => { while (true) {} })")
    command = scrapy_command(tmp_path / "out.jsonl", url=app.url, render="auto", timeout=600)
    process = psutil.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL)
    wait_until(lambda: "/begun" in app.paths)
    family = process.children(recursive=True)
    assert any("chrom" in member.name() for member in family if is_alive(member))
    process.send_signal(how)
    process.wait(60)
    wait_until(lambda: not any(map(is_alive, family)))


@pytest.mark.usefixtures("browser")
def test_scripts_share_the_crawls_cookies_and_a_legacy_pages_encoding(serve, crawl, tmp_path):
    site, other = serve({"/next?q=%FF": page("Next")}), serve({})
    other.fallback = Reply(headers={"Access-Control-Allow-Origin": "*", "Set-Cookie": "far=1"})
    script = f"""(async () => {{
        const names = () => document.cookie.replace(/=[^;]*/g, "").split("; ").sort().join("+");
        const before = names();
        for (const line of ["made=c00kie-1", "shut=0", "sid=0", "old=; Max-Age=0"])
            document.cookie = line;
        await fetch("{other.url}/", {{credentials: "include"}}).catch(() => 0);
        await fetch("/api");
        root.innerHTML = {json.dumps(page("Start", "/next?q=я", extra="<p>Saw SEEN</p>"))}
            .replace("SEEN", before + " then " + names());
        document.cookie = "last=c00kie-2";
    }})()"""
    lines = ["open=c00kie-3", "shut=c00kie-4; HttpOnly", "old=1", "echo=t0ps3cret"]
    site.pages["/"] = Reply(
        f'<div id="root"></div><script>{script}</script>',
        type="text/html; charset=windows-1251",
        headers={"Set-Cookie": "\r\nSet-Cookie: ".join(lines)},
    )
    site.pages["/api"] = Reply(headers={"Set-Cookie": "late=c00kie-5"})
    run = crawl(site.url, render="auto", headers="Cookie: sid=t0ps3cret", project=tmp_path / "p")
    assert "Saw old+open then late+made+open" in run["/"]["markdown"]
    sent = {asked.path: asked.headers["Cookie"] for asked in site.requests}
    first = "sid=t0ps3cret; open=c00kie-3; shut=c00kie-4; echo=t0ps3cret; made=c00kie-1"
    assert sent["/api"] == first
    assert sent["/next?q=%FF"] == f"{first}; late=c00kie-5; last=c00kie-2"
    assert [asked.headers["Cookie"] for asked in other.requests] == [None]
    for file in filter(Path.is_file, (tmp_path / "p").rglob("*")):
        assert not re.search(b"c00kie-[345]|t0ps3cret", file.read_bytes())


@pytest.mark.usefixtures("browser")
def test_scripts_pass_the_pages_that_wait_for_memory(app, crawl):
    names = [f"/big{n}" for n in range(8)]
    for name in names:
        app.pages[name] = shell(f"/*{' ' * 600_000}*/")
        app.pages[f"/api{name}"] = content(name)
    app.pages["/"] = page("Start", *names)
    run = crawl(app.url, {"HIVECRAWL_MEMORY_MB": 5}, render="auto", connections=2)
    assert run.paths == ["/", *names]
