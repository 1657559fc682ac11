"""`login` and `cookies`, through the command and the library."""

import json

import pytest

from hivecrawl import Crawler, Fetcher, FetchError, OptionError
from tests.support.members import PASSWORD, SIGN_OUT, Members
from tests.support.runs import in_this_process
from tests.support.sites import Reply, page, redirect, text

pytestmark = pytest.mark.slow

ENV = {"HIVECRAWL_LOGIN_PASSWORD": PASSWORD}
QUICK = ("--delay-ms", 0, "-p", "p", "-o", "out.jsonl")


@pytest.fixture
def site():
    site = Members()
    yield site
    site.stop()


def titles(run):
    return sorted(record["title"] for record in run.records)


def printed(folder, *words):
    return in_this_process([*words, "-p", "p"], folder / "none", folder).stdout


def all_written(folder, *runs):
    """With the responses that the project has stored, which a WARC file shows unpacked."""
    printed(folder, "export", "warc", "-o", "site.warc")
    files = [path for path in folder.rglob("*") if path.is_file() and path.stem != "cookies"]
    written = "".join(path.read_text("latin-1") for path in files)
    assert "Secret /p1" in (folder / "site.warc").read_text("latin-1")
    return written + "".join(run.stdout + run.stderr for run in runs)


def test_it_signs_in_refreshes_conditionally_and_writes_no_secret(site, cli, tmp_path):
    site.private["/p0"] = lambda asked: page(
        "Debug", extra=f"<p>{asked.headers['Cookie']} for {PASSWORD}</p>", menu=SIGN_OUT
    )
    site.private["/p1"].headers["ETag"] = '"1"'
    site.private["/p2"] = Reply(page("Acts", "/posts/7/publish", menu=SIGN_OUT))
    first = cli("crawl", site.url, *site.login, *QUICK, "--delay-ms", 30, "-v", "TRACE", env=ENV)
    assert (first.status, len(first.records), len(site.posts)) == (0, 7, 1)
    assert min(site.gaps) > 0.025
    assert not {"/logout", "/posts/7/publish"} & set(site.paths)

    site.requests.clear()
    second = cli("crawl", *QUICK, env=ENV)
    assert (second.status, printed(tmp_path, "changes")) == (0, "")
    assert [r.headers["If-None-Match"] for r in site.requests if r.path == "/p1"] == ['"1"']
    written = all_written(tmp_path, first, second)
    assert not [each for each in ("table+77", "table 77", *site.issued) if each in written]

    site.posts.clear()
    exported = printed(tmp_path, "export", "jsonl", "-o", "-")
    wrong = cli("crawl", *QUICK, env={"HIVECRAWL_LOGIN_PASSWORD": "guess-1234"})
    assert (wrong.status, len(site.posts)) == (1, 1)
    assert 'the site says "No user has the password ***."' in wrong.stderr
    assert printed(tmp_path, "export", "jsonl", "-o", "-") == exported != ""


def test_nothing_is_stored_or_removed_on_the_word_of_a_dead_session(site, cli, tmp_path):
    """A stranger gets public pages, and is told that the others are gone or have moved."""
    public = {"/": Reply(page("Home", "/p1")), "/p1": Reply(page("Teaser")), "/p2": redirect("/")}
    public["/p3"] = text("A public file. " * 30_000)
    site.private["/p3"] = text("A private file. " * 30_000)
    site.public = lambda path: public.get(path) or Reply("Not found", 404)
    site.ends_at = {"/p1"}
    small = {"HIVECRAWL_MEMORY_MB": 1}
    crawler = Crawler(url=site.url, delay_ms=0, project=tmp_path / "p").with_settings(**small)
    crawler = crawler.login(f"{site.url}/login").login_user("reader").login_password(PASSWORD)
    assert PASSWORD not in repr(crawler) + repr(crawler.options)
    documents = list(crawler.crawl())
    assert len(documents) == 7 and len(site.posts) == 2
    assert not [d.url for d in documents if "Teaser" in d.markdown or "public" in d.markdown]

    site.ends_at = {"/p2", "/p3", "/p5"}
    run = cli("crawl", *QUICK, "--traversal", "BREADTH_FIRST", "--connections", 1, env=ENV)
    assert (run.status, len(run.records), printed(tmp_path, "changes")) == (0, 7, "")
    assert len(site.posts) > 3 and not site.ends_at


@pytest.mark.parametrize("is_home_public", [False, True])
def test_a_site_with_no_link_to_sign_out(cli, is_home_public):
    site = Members(menu="")
    notice = "<title>Login required</title><h1>Login required</h1><p>Please log in to view this."
    home = site.private["/"] if is_home_public else Reply(notice)
    site.public = lambda path: Reply(home.body if path == "/" else notice)
    site.ends_at = {"/p3"}
    run = cli("crawl", site.url, *site.login, *QUICK, env=ENV)
    site.stop()
    assert (run.status, len(run.records), len(site.posts)) == (0, 7, 2)
    assert ("no page shows a session" in run.stderr) == is_home_public


def test_pages_that_the_user_may_not_read_cost_no_sign_in(site, cli):
    site.private |= {"/p1": redirect("/login?reauth=1"), "/p2": Reply("No", 403)}
    run = cli("crawl", site.url, *site.login, *QUICK, env=ENV)
    assert (run.status, len(run.records), len(site.posts)) == (0, 5, 1)


def test_a_page_that_always_ends_the_session_fails_the_run(site, cli):
    site.private["/p1"] = lambda asked: site.sessions.clear() or page("Goodbye")
    in_turn = ("--traversal", "BREADTH_FIRST")  # or other pages might count between two sign-ins
    run = cli("crawl", site.url, *site.login, *QUICK, *in_turn, env=ENV)
    assert run.status == 1 and "3 times in a row gave no page" in run.stderr
    assert len(site.posts) <= 10 and "Goodbye" not in titles(run)


@pytest.mark.parametrize("way", ["action", "redirect", "307", "503", "second factor", "private"])
def test_the_password_is_sent_once_at_most_and_only_to_its_origin(site, cli, way):
    other, flags, posts = Members(), [], 1
    if way == "action":
        site.action, posts, words = f"{other.url}/session", 0, "would send the password to"
    elif way == "redirect":
        site.pages["/login"], posts, words = redirect(f"{other.url}/login"), 0, "it leads to"
    elif way == "307":
        site.pages["/session"], words = redirect(f"{other.url}/session", 307), "it leads to"
    elif way == "503":
        site.pages["/session"], words = Reply(status=503), "HTTP 503"
    elif way == "second factor":
        site.pages["/session"], words = "<form><input name=twofa_code></form>", "--cookies FILE"
    else:
        flags, posts, words = ["--private", "never"], 0, "private address"
    run = cli("crawl", site.url, other.url, *site.login, *flags, *QUICK, env=ENV)
    other.stop()
    assert run.status == 1 and words in run.stderr
    assert (len(site.posts), other.posts) == (posts, [])


def test_a_form_may_be_sent_on_within_its_origin(site, cli):
    site.action, site.pages["/old"] = "/old", redirect("/session", 308)
    run = cli("extract", f"{site.url}/p1", *site.login, "--delay-ms", 0, env=ENV)
    assert "Secret /p1" in run.stdout and [path for path, _ in site.posts] == ["/old", "/session"]


def test_a_rendered_page_whose_script_met_a_dead_session_is_rendered_again(site, cli):
    script = "fetch('/api').then(r => r.text()).then(html => root.innerHTML = html)"
    site.private["/app"] = Reply(f"{SIGN_OUT}<div id=root></div><script>{script}</script>")
    site.private["/api"] = Reply(page("Members only"))
    site.public, site.ends_at = lambda path: Reply(page("For all")), {"/api"}
    flags = ("--render", "always", "--max-depth", 0)
    run = cli("crawl", f"{site.url}/app", *site.login, *flags, *QUICK, env=ENV)
    assert "Members only" in run.records[0]["markdown"] and len(site.posts) == 2


def test_a_password_is_no_argument(site, cli, crawl):
    run = crawl(site.url, login=f"{site.url}/login", login_password=PASSWORD)
    assert run.status == 2 and "HIVECRAWL_LOGIN_PASSWORD" in run.stderr
    assert PASSWORD not in run.stderr and not site.requests


def test_a_cookie_file_goes_to_the_seeds_alone_and_keeps_the_cache(site, serve, cli, tmp_path):
    other, file = serve({"/": page("Other")}, "127.0.0.2"), tmp_path / "cookies.txt"
    site.private["/p0"] = Reply(page("Cites", f"{other.url}/", menu=SIGN_OUT))
    site.private["/p1"].headers["ETag"] = '"1"'
    runs = []
    for flags in (["--cookies", file.name, "--accept", other.url, site.url], []):
        site.sessions.clear()
        lines = [f"127.0.0.{n}\tFALSE\t/\tFALSE\t0\tsid\t{site.new_session()}" for n in (1, 2)]
        file.write_text("\n".join(lines))
        runs.append(cli("crawl", *flags, *QUICK))
        assert (runs[-1].status, len(runs[-1].records)) == (0, 8)
    assert [r.headers["If-None-Match"] for r in site.requests if r.path == "/p1"] == [None, '"1"']
    assert {request.headers["Cookie"] for request in other.requests} == {None}
    written = all_written(tmp_path, *runs)
    assert not [session for session in site.issued if session in written]
    site.sessions.clear()
    assert cli("crawl", *QUICK).status == 1


def test_a_fetchers_call_has_its_own_cookies_and_cannot_sign_in(site, tmp_path):
    file = tmp_path / "state.json"
    cookie = {"name": "sid", "value": site.new_session(), "domain": "127.0.0.1", "expires": -1}
    file.write_text(json.dumps({"cookies": [cookie], "origins": []}))
    with Fetcher(delay_ms=0) as fetcher:
        assert fetcher.fetch(f"{site.url}/p1", cookies=file).title == "Secret /p1"
        with pytest.raises(FetchError):
            fetcher.fetch(f"{site.url}/p1")
        with pytest.raises(OptionError, match="cannot read the cookie file"):
            fetcher.fetch(site.url, cookies=tmp_path / "none")
        with pytest.raises(OptionError, match="login is an option of a crawl"):
            fetcher.fetch(site.url, login=f"{site.url}/login")
