"""Pages that repeat others, script stubs and the further pages of a post, in any crawl."""

import pytest

from hivecrawl import extract
from hivecrawl.core.urls.pagination import is_next_page
from hivecrawl.core.urls.parts import page_address
from hivecrawl.search.chunks import chunks_of
from hivecrawl.store import status
from tests.support.simulated import ORIGIN, Simulation
from tests.support.sites import Reply, page, redirect

CANONICAL = '<link rel="canonical" href="/bats">'
POSTER = '<link rel="canonical" href="/print/a">'
MARKDOWN = "text/markdown"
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


def reason_for(web, path):
    return str(*web.read(lambda connection: [status.explain(connection, ORIGIN + path).reason]))


def test_each_kind_of_repeat_has_its_reason(web):
    errors = dict.fromkeys(["/w", "/x", "/y", "/z"], "<title>Samahani</title><p>Tutarudi punde.")
    web.pages = {"/bats": page("Bats"), "/same": page("Bats"), "/amp/bats": PRINTED, **errors}
    web.pages["/bats.md"] = Reply(extract(page("Bats").encode()).markdown + " Ok", type=MARKDOWN)
    web.pages["/"] = page("Home", *web.pages)
    assert web.crawl(preset="docs", views="follow").paths == ["/", "/bats"]
    assert [reason_for(web, path) for path in ("/same", "/amp/bats", "/bats.md", "/z")] == [
        f"duplicate: the same content as {ORIGIN}/bats",
        f"duplicate: by its canonical link, the same text as {ORIGIN}/bats",
        f"source or view of a manual: a twin of {ORIGIN}/bats",
        f"one page for many URLs: {ORIGIN}/w and others give this same short page",
    ]


def test_a_canonical_link_is_followed_past_a_redirect(site):
    site.pages = {"/bats": redirect("/bats/", 301), "/bats/": page("Bats"), "/amp/bats": PRINTED}
    site.pages["/"] = page("Home", "/bats", "/amp/bats")
    assert site.crawl().paths == ["/", "/bats/"]


@pytest.mark.parametrize(("copy", "fails"), [(PRINTED, False), (page("Bats"), True)])
def test_documents_that_become_copies_are_no_loss_only_if_they_name_the_original(web, copy, fails):
    paths = [f"/print/{n}" for n in range(6)]
    web.pages = {"/": page("Home", "/bats", *paths), "/bats": page("Bats")}
    web.pages |= {path: page(path) for path in paths}
    web.crawl()
    web.pages |= dict.fromkeys(paths, copy)
    assert bool(web.crawl().failure) == fails
    assert fails or {change["moved_to"] for change in web.changes().values()} == {f"{ORIGIN}/bats"}


def test_a_deferred_duplicate_is_not_promoted_while_its_document_only_fails(web):
    seeds, other = f"{ORIGIN}/ http://b.test/", "http://b.test/same"
    web.pages = {"/": page("A"), "http://b.test/": page("B", "/far")}
    web.pages |= {"http://b.test/far": page("Far", other), other: page("Same")}
    web.crawl(url=seeds)
    web.pages |= {"/": page("A", "/same"), "/same": page("Same"), other: redirect(other)}
    assert "/same" not in web.crawl(url=seeds).paths
    assert other in web.export()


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
