"""Projects, on both databases."""

import shutil
from pathlib import Path

import pytest

from tests.support.programs import free_port, nginx
from tests.support.runs import need
from tests.support.sites import Reply, page, redirect, text

pytestmark = pytest.mark.slow


def tagged(body):
    return Reply(body, headers={"ETag": f'"{hash(body)}"'})


@pytest.fixture
def site(serve):
    links = {"": ["/a", "/old"], "a": ["/a1"], "b": ["/b1"], "a1": ["/a2"], "b1": [], "a2": []}
    site = serve({f"/{name}": tagged(page(f"N{name}", *to)) for name, to in links.items()})
    site.pages["/old"] = redirect("/b", 301)
    return site


def test_raising_a_limit_continues_the_crawl(site, project):
    assert project.crawl(site.url, "--max-pages", 2).paths == ["/", "/a"]
    assert project.crawl("--max-pages", "none").paths == ["/", "/a", "/b", "/a1", "/b1"]
    assert project.crawl("--max-depth", 3).paths == ["/", "/a", "/b", "/a1", "/b1", "/a2"]
    pages = [path for path in site.paths if path != "/robots.txt"]
    assert len(pages) == len(set(pages))


def test_a_second_run_revalidates_and_expire_spares_the_server(site, project):
    first = project.crawl(site.url)
    site.requests.clear()
    second = project.crawl()
    assert second.records == first.records
    assert "5 unchanged" in second.stderr
    assert sum("If-None-Match" in request.headers for request in site.requests) == 5
    site.requests.clear()
    assert project.crawl("--expire", "P1D").records == first.records
    assert site.requests == []


def test_changes_are_judged_on_content_and_keep_older_versions(site, project):
    project.crawl(site.url)
    site.pages["/"] = page("N", "/a", "/old", menu='<nav><a href="/ad?token=2">Advert</a></nav>')
    site.pages["/a"] = page("Na", "/new", extra="<p>A new paragraph was added here.</p>")
    site.pages["/new"] = page("New")
    del site.pages["/b1"]
    project.crawl()
    assert project.changes() == {"a": "changed", "new": "added", "a1": "removed", "b1": "removed"}
    assert "\n+A new paragraph was added here." in project.run("changes", "--diff").stdout
    project.crawl()
    assert project.changes() == {}
    assert len(project.changes("--since", 1)) == 4
    older = project.run("export", "jsonl", "--older", "-o", "out.jsonl")
    assert (sorted(older.paths), older["/a"]["replaced_in_run"]) == (["/a", "/a1", "/b1"], 2)
    assert "A new paragraph" not in older["/a"]["markdown"]
    assert project.run("prune").stderr == "Deleted 3 older versions and 2 responses.\n"
    assert project.run("export", "jsonl", "--older", "-o", "out.jsonl").records == []


def test_a_limit_or_a_failure_removes_nothing(site, project):
    first = project.crawl(site.url)
    assert project.crawl("--max-pages", 1).paths == ["/"]
    assert project.changes() == {}
    site.pages["/a"] = Reply(status=500)
    run = project.crawl("--max-pages", 9)
    assert run.paths == first.paths
    assert [record["url"] for record in run.records if record["metadata"].get("stale")] == [
        f"{site.url}/a"
    ]
    assert "Stale: 1 kept" in run.stderr
    assert project.crawl("--offline")["/a"]["metadata"]["stale"]
    site.pages |= dict.fromkeys(site.pages, Reply(status=500))
    failed = project.crawl()
    assert (failed.status, failed.records) == (1, run.records)
    assert "fails on or would lose 5 of 5 documents" in failed.stderr
    assert "failed" in project.run("status").stdout.splitlines()[0]
    assert project.changes("--since", 1) == {}


@pytest.mark.parametrize(
    "failure", [redirect("/down"), redirect("/down", 301), redirect("/b"), Reply("")]
)
def test_a_page_that_redirects_or_is_blank_for_now_removes_nothing(site, project, failure):
    first = project.crawl(site.url)
    site.pages |= {"/a": failure, "/down": Reply(status=500)}
    project.crawl()
    assert project.changes() == {}
    assert sorted(project.run("export", "jsonl", "-o", "out.jsonl").paths) == sorted(first.paths)


def test_exports_leave_out_what_the_crawl_no_longer_takes(site, project):
    project.crawl(site.url)
    site.pages["/b1"].headers["X-Robots-Tag"] = "noindex"  # it comes with a 304
    assert project.crawl("--exclude", "/a$").paths == ["/", "/b"]
    assert project.changes() == {"a": "removed", "a1": "removed", "b1": "removed"}
    project.crawl("--max-pages", 1)
    assert project.run("export", "jsonl", "-o", "out.jsonl").paths == ["/", "/b"]


def test_extraction_runs_again_with_no_network(site, project):
    project.crawl(site.url)
    site.requests.clear()
    run = project.crawl("--offline", "--drop-selector", "h1")
    assert len(run.records) == 5
    assert not any("# N" in record["markdown"] for record in run.records)
    assert site.requests == []


def test_why(serve, project):
    site = serve({"/robots.txt": text("User-agent: *\nDisallow: /shut"), "/go": redirect("/a")})
    site.pages |= {"/": page("Start", "/go", "/copy", "/shut", "/pdf", "http://127.0.0.2:1/")}
    site.pages |= {"/a": page("A", "/deep"), "/copy": page("A", "/deep")}
    site.pages["/pdf"] = text("%PDF-", "application/pdf")
    project.crawl(site.url, "--max-depth", 1)
    *told, command = project.run("why", f"{site.url}/deep#part").stdout.splitlines()
    assert command.startswith("Run: hivecrawl crawl -p ") and command.endswith(" --max-depth 2")
    assert told == [
        f"{site.url}/deep: skipped, max_depth",
        "Way from a seed, to depth 2:",
        f"  {site.url}/ (seed)",
        f"  {site.url}/go (link)",
        f"  {site.url}/a (redirect)",
        f"  {site.url}/deep (link)",
        "To change that: --max-depth 2 goes that deep",
    ]
    for url, words in {
        f"{site.url}/shut": "line 2, Disallow: /shut",
        f"{site.url}/copy": f"the same content as {site.url}/a",
        f"{site.url}/pdf": "not text: application/pdf",
        f"{site.url}/menu-a": "--links all",
        f"{site.url}/unknown": "not seen",
        "http://127.0.0.2:1/": "out of scope",
    }.items():
        assert words in project.run("why", url).stdout


def test_reading_a_project_that_is_not_there(project):
    run = project.run("status")
    assert (run.status, len(run.stderr.splitlines())) == (1, 1)
    assert list(project.folder.iterdir()) == []


def test_refreshing_a_real_manual_on_nginx(folder_project, tmp_path):
    manual = Path("/usr/share/doc/postgresql-doc-15/html")
    need(manual.is_dir(), "Debian's postgresql-doc-15")
    root, port = shutil.copytree(manual, tmp_path / "manual"), free_port()
    with nginx(tmp_path, port, f"listen 127.0.0.1:{port}; root {root};") as log:
        url = f"http://127.0.0.1:{port}/index.html"
        first = folder_project.crawl(url, "--max-depth", "none", "--max-pages", "none")
        assert len(first.records) >= 0.99 * len(list(root.glob("*.html")))
        log.write_text("")
        assert folder_project.crawl().records == first.records
        assert not [line for line in log.read_text().splitlines() if line.startswith("200")]
        edited = root / "tutorial-join.html"
        link = 'See <a href="added.html">more</a>. Thus far,'
        edited.write_text(edited.read_text().replace("Thus far,", link))
        (root / "added.html").write_text(page("Added", menu=""))
        (root / "tutorial-delete.html").unlink()
        folder_project.crawl()
    assert folder_project.changes() == {
        "tutorial-join.html": "changed",
        "added.html": "added",
        "tutorial-delete.html": "removed",
    }


def test_a_304_with_another_etag_is_not_believed(serve, folder_project):
    def by_date(body, etag):
        """A server that ignores If-None-Match, for a file whose date never changes."""

        def answer(handler):
            headers = {"ETag": etag, "Last-Modified": "Thu, 01 Jan 1970 00:00:01 GMT"}
            is_unchanged = "If-Modified-Since" in handler.headers
            return Reply("", 304, headers=headers) if is_unchanged else Reply(body, headers=headers)

        return answer

    site = serve()
    for title, etag, requests in (("Old", '"1"', 1), ("New", '"2"', 2), ("New", 'W/"2"', 1)):
        site.pages["/"] = by_date(page(title), etag)
        site.requests.clear()
        assert folder_project.crawl(site.url)["/"]["title"] == title
        assert site.paths.count("/") == requests
