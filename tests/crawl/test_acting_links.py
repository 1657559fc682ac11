"""No way of finding a URL leads a crawl to act."""

import shutil
import sqlite3
from contextlib import closing
from importlib.util import find_spec

from tests.support.runs import need
from tests.support.sites import Reply, page, redirect, text

COOKIE = "Cookie: sid=good"


def test_a_mirror_requests_nothing_that_acts(serve, cli):
    extra = '<img src="/?do=logout&n=1"><iframe src="/?do=logout&n=2"></iframe>'
    extra += '<a href="/bye">Abmelden</a>'
    site = serve({"/": page("Start", "/moved", "/refresh", "/docs/logout", extra=extra)})
    site.pages["/moved"] = redirect("/?do=logout&n=3")
    site.pages["/refresh"] = '<meta http-equiv="refresh" content="0; url=/?do=logout&n=4">'
    site.pages["/docs/logout"] = page("About logging out")
    listed = f"<urlset><url><loc>{site.url}/posts/7/delete</loc></url></urlset>"
    site.pages["/sitemap.xml"] = text(listed, "text/xml")
    site.pages["/robots.txt"] = text(f"Sitemap: {site.url}/sitemap.xml")
    flags = ("--no-robots", "--sitemaps", "--delay-ms", "0", "-H", COOKIE)
    run = cli("mirror", site.url, *flags, "-p", "p")
    assert "6 acts on the site" in run.stderr
    assert "/docs/logout" in site.paths
    assert not [path for path in site.paths if "do=" in path or path.endswith(("delete", "bye"))]


def test_a_typed_url_is_requested(serve, crawl):
    site = serve({"/?action=delete": page("Typed")})
    assert crawl(f"{site.url}/?action=delete", headers=COOKIE).paths == ["/?action=delete"]


def test_a_url_that_already_waits_is_judged_when_its_turn_comes(serve, crawl, tmp_path):
    site = serve({"/": page("Start", "/?do=logout")})
    crawl(site.url, project=tmp_path / "p", max_pages=1)
    with closing(sqlite3.connect(tmp_path / "p/crawl.sqlite")) as database, database:
        database.execute("update urls set state='waiting', cause=null where url like '%logout'")
        database.execute("update queues set pending=1")
    run = crawl(site.url, project=tmp_path / "p", max_pages=5)
    assert "Carried on" in run.stderr and "1 acts on the site" in run.stderr
    assert "/?do=logout" not in site.paths


def test_a_sign_in_form_does_not_suggest_ignoring_robots(serve, crawl):
    form = '<meta name="robots" content="noindex,nofollow"><h1>Log in</h1><input type="password">'
    run = crawl(serve({"/": form}).url, headers=COOKIE)
    assert run.status == 1 and "password" in run.stderr and "-a robots" not in run.stderr


def test_a_page_in_the_browser_only_reads(serve, crawl, monkeypatch):
    need(find_spec("playwright"), "the extra `browser`")
    need(shutil.which("chromium"), "Chromium")
    script = """const post = (url, body) => fetch(url, {method: "POST", body});
        fetch("/?do=logout"); fetch("/moved"); post("/seen", "n=1");
        post("/graphql", '{"query": "{ page }"}').then(r => r.text())
            .then(html => document.body.innerHTML = html);"""
    site = serve({"/": f"<body><script>{script}</script>", "/moved": redirect("/logout")})
    site.pages["/graphql"] = Reply(page("Start", "/leave", "/needs"))
    site.pages["/leave"] = '<body><script>location = "/logout"</script>'
    site.pages["/needs"] = '<body><script>fetch("/data", {method: "POST"})</script>'

    def do_post(handler):
        handler.rfile.read(int(handler.headers["Content-Length"] or 0))
        handler.do_GET()

    monkeypatch.setattr(site.RequestHandlerClass, "do_POST", do_post, raising=False)
    run = crawl(site.url, render="auto", robots=False, headers=COOKIE)
    assert run.paths == ["/"]
    assert set(site.paths) == {"/", "/moved", "/graphql", "/leave", "/needs"}
    assert f"it is empty without {site.url}/data" in run.stderr


def test_a_login_that_robots_txt_closes_is_not_blamed_on_robots(serve, crawl):
    rules = Reply("User-agent: *\nDisallow: /login", type="text/plain")
    run = crawl(serve({"/": redirect("/login?next=/"), "/robots.txt": rules}).url)
    assert "-a headers='Cookie: NAME=VALUE' signs in" in run.stderr
    assert "-a robots" not in run.stderr


def site_with_nofollow_links(serve):
    tools = '<a href="/+join/A" rel="noopener NoFollow">Follow</a>'
    tools += '<a href="/+lock/A#top" rel="nofollow">B</a>'
    tools += '<a href="/big.png" rel="nofollow"><img src="/big.png"></a>'
    tools += '<a href="/quoted" rel="nofollow ugc">As a reader said</a>'
    site = serve({"/": page("Start", "/+join/A", "/+lock/A", "/a", extra=tools)})
    site.pages |= {"/a": page("A", "/quoted"), "/quoted": page("Quoted")}
    return site


def test_with_credentials_a_nofollow_link_is_not_requested(serve, cli):
    site = site_with_nofollow_links(serve)
    cli("mirror", site.url, "--no-robots", "--delay-ms", "0", "-H", COOKIE, "-p", "p")
    assert not [path for path in site.paths if "+" in path]
    assert {"/big.png", "/quoted"} <= set(site.paths)  # embedded, and linked by another page
    assert "rel=nofollow" in cli("why", f"{site.url}/+join/A", "-p", "p").stdout


def test_without_credentials_a_nofollow_link_is_followed(serve, crawl):
    site = site_with_nofollow_links(serve)
    crawl(site.url, links="all")
    assert {"/+join/A", "/+lock/A"} <= set(site.paths)


def test_a_nofollow_link_to_another_site_says_nothing(serve, crawl):
    other = serve({"/": page("Other"), "/cited": page("Cited")}, "127.0.0.2")
    cited = f'<p>See <a href="{other.url}/cited" rel="nofollow">their note</a> on it.</p>'
    site = serve({"/": page("Start", extra=cited)})
    assert "/cited" in crawl(f"{site.url}/ {other.url}/", headers=COOKIE).paths
