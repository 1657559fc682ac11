"""Hash routes, such as #/page."""

import shutil
from importlib.util import find_spec

import pytest

from tests.support.runs import need
from tests.support.sites import page

pytestmark = pytest.mark.slow

APP = """<html><head><title>App</title></head><body><div id="app"></div><script>
const name = location.hash.slice(2) || "home";
document.getElementById("app").innerHTML = `<nav><a href="#/">Home</a> <a href="#/a">A</a>
  <a href="#/a?id=top">Top</a> <a href="#/b">B</a></nav><main><h1>${name}</h1>
  <p>${`The chapter ${name} tells how the oven is fired. `.repeat(20)}</p></main>`;
</script></body></html>"""


def test_routes_are_pages_in_a_browser(serve, crawl):
    need(find_spec("playwright"), "the extra `browser`")
    need(shutil.which("chromium"), "Chromium")
    site = serve({"/": APP})
    records = crawl(site.url, preset="docs", render="auto").records
    assert [r["url"].removeprefix(site.url) for r in records] == ["/", "/#/a", "/#/b"]
    assert "The chapter b tells" in records[2]["markdown"]


def test_routes_are_skipped_without_one(serve, crawl):
    site = serve({"/": page("Home", "#/a", "/app#/b"), "/app": page("App")})
    run = crawl(site.url, preset="docs")
    assert len(run.records) == 2
    assert "2 links to routes like #/page; -a render=auto" in run.stderr
