"""Canonical copies, script stubs and the further pages of a post, in any crawl."""

import pytest

from hivecrawl import extract
from hivecrawl.core.urls.pagination import is_next_page
from hivecrawl.core.urls.parts import page_address
from hivecrawl.search.chunks import chunks_of
from tests.support.simulated import ORIGIN, Simulation
from tests.support.sites import page

CANONICAL = '<link rel="canonical" href="/bats">'
POSTER = '<link rel="canonical" href="/print/a">'
PRINTED = page("Bats", head=CANONICAL, extra="<p>Printed from our site.</p>")


@pytest.fixture
def site():
    return Simulation(None)


@pytest.mark.parametrize("copy", ["/bats?print=1", "/amp/bats", "/print/7"])
@pytest.mark.parametrize("step", [1, -1])
def test_the_original_is_written_whichever_is_linked_first(site, copy, step):
    site.pages = {"/": page("Home", *["/bats", copy][::step]), "/bats": page("Bats"), copy: PRINTED}
    assert site.crawl().paths == ["/", "/bats"]


def test_a_copy_that_is_already_written_keeps_the_text(web):
    web.pages = {"/bats/print": PRINTED, "/bats": page("Bats"), "/": page("Home", "/bats")}
    assert web.crawl(url=f"{ORIGIN}/bats/print {ORIGIN}/").paths == ["/bats/print", "/"]


def test_a_copy_stays_if_its_original_is_not_crawled(site):
    site.pages = {"/": page("Home", "/bats", "/bats/print"), "/bats/print": PRINTED}
    assert site.crawl().paths == ["/", "/bats/print"]


def test_a_careless_canonical_loses_nothing(site):
    site.pages = {
        "/bats": page("Bats"),
        "/owls/print": page("Owls", head=CANONICAL),
        "/bats?size=large": page("Bats", head=CANONICAL, extra="<p>It costs $30.</p>"),
        "/bats/print": page("Bats", head=CANONICAL, extra="<p>A print costs $40.</p>"),
        "/print/a": page("Poster"),
        "/print/a?size=2": page("Poster", head=POSTER, extra="<p>It costs $30.</p>"),
    }
    site.pages["/"] = page("Home", *site.pages)
    assert set(site.crawl().paths) == set(site.pages)


def stub(script, body="<p>This page has moved.</p>"):
    return f"<html><head><title>Moved</title><script>{script}</script></head><body>{body}"


@pytest.mark.parametrize(
    "script",
    [
        "location='/new'",
        'window.location.href = "\\/new" + window.location.search + location.hash;',
        "// moved\nlocation.replace(`http://a.test/new`);",
        "setTimeout(function () { document.location = '/new'; }, 3000);",
        "window.onload = () => location.assign('/new')",
    ],
)
def test_a_stub_is_a_redirect(site, script):
    site.pages = {"/": page("Home", "/old"), "/old": stub(script), "/new": page("New")}
    assert site.crawl(max_depth=1).paths == ["/", "/new"]


@pytest.mark.parametrize(
    "html",
    [
        stub("if (innerWidth < 600) location = '/new'"),
        stub("function leave() { location = '/new' }"),
        stub("location = '/new' + language"),
        stub("setTimeout(() => location = '/new', 900000)"),
        page("Long", head="<script>location = '/new'</script>"),
    ],
)
def test_other_scripts_lead_nowhere(site, html):
    site.pages = {"/": html, "/new": page("New")}
    assert site.crawl().paths == ["/"]


@pytest.mark.parametrize("slug", ["/my-first-post/", "/review-of-2024/", "/bread/"])
def test_a_post_has_further_pages(site, slug):
    paths = [slug, f"{slug}2/", f"{slug}3/"]
    pager = "".join(f'<a href="{path}">Page {n}</a> ' for n, path in enumerate(paths, 1))
    site.pages = {path: page(path, extra=f"<nav>{pager}</nav>") for path in paths}
    assert site.crawl(url=ORIGIN + slug, max_depth=0).paths == paths


@pytest.mark.parametrize("path", ["/chapter/", "/2024-05/", "/2024/05/"])
def test_a_numbered_thing_is_no_further_page(path):
    assert not is_next_page(ORIGIN + path, f"{ORIGIN}{path}2/", in_pager=True)


@pytest.mark.parametrize(
    ("fragment", "kept"),
    [("#/a?id=b", "#/a"), ("#!/a#b", "#!/a"), ("#/?id=b", ""), ("#/", ""), ("#a/b", "")],
)
def test_only_a_route_is_part_of_an_address(fragment, kept):
    assert page_address(f"{ORIGIN}/{fragment}") == f"{ORIGIN}/{kept}"


@pytest.mark.parametrize(
    ("head", "version"),
    [
        ('<meta name="docusaurus_version" content="2.0">', "2.0"),
        ("<title>Heat — Oven 3.1.4 documentation</title>", "3.1.4"),
        ('<meta name="generator" content="Antora 3"><meta name="version" content="7">', "7"),
        ('<meta name="version" content="build-81f3">', None),
    ],
)
def test_records_and_chunks_carry_the_version(head, version):
    html = page("Heat").replace("<head>", f"<head>{head}")
    record = extract(html.encode(), url=ORIGIN).record()
    assert record["metadata"]["version"] == version
    assert {chunk.version for chunk in chunks_of([record], 200)} == {version}
