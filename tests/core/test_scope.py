from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hivecrawl.core.options.model import make_options
from hivecrawl.core.policy.manuals import manual_folder
from hivecrawl.core.policy.scope import Scope
from hivecrawl.core.urls.seeds import make_seed

# Mode, seed, candidate, hops, what Heritrix 1 answers and, where it differs, what we answer.
# docs/scopes.md gives the reason for each difference.
HERITRIX = """
broad http://a.org/ http://b.net/x L in
broad http://a.org/ http://b.net/x LLLLLLLLLLLLLLLLLLLLLLLLLL out in
broad http://a.org/ http://b.net/x LEEEEEE in
domain http://www.a.org/ http://a.org/ L in
domain http://www11.a.org/ http://x.y.a.org/ L in
domain http://a.org/docs/ https://a.org:8443/other L in
domain http://a.org/ http://aa.org/ L out
domain http://x.a.org/ http://a.org/ L out
domain http://www.x.a.org/ http://y.a.org/ L out
host http://a.org/docs/ https://a.org:8443/other L in out
host http://a.org/ http://www.a.org/ L out in
host http://www.a.org/ http://a.org/ L out in
host http://a.org/ http://x.a.org/ L out
path http://a.org/docs/ http://a.org/docs/x/y L in
path http://a.org/docs/ https://a.org:8443/docs/x L in out
path http://a.org/docs/ http://a.org/docs L in
path http://a.org/docs/ http://a.org/docs-old/x L in out
path http://a.org/docs/ http://a.org/Docs/x L out
path http://a.org/docs/ http://www.a.org/docs/x L out in
path http://a.org/docs/i.html http://a.org/docs/j L in
path http://a.org/docs/i.html http://a.org/blog/ L out
path http://a.org/docs http://a.org/blog/ L in out
surt http://a.org http://x.a.org/ L in
surt http://a.org http://a.org:8080/ L in
surt http://a.org http://ab.org/ L out
surt http://a.org/ http://www.a.org/ L out
surt http://a.org/ https://a.org/x L in
surt http://a.org/ http://a.org:8080/ L out
surt https://www.a.org http://a.org/ L out
surt http://a.org:8080 http://a.org/ L out
surt http://a.org/docs/ http://a.org/DOCS/x L in out
surt http://a.org/docs/ http://a.org/docs L out in
surt http://a.org/docs/ http://a.org/docs-old/x L out
surt http://a.org/docs http://a.org/blog/ L in out
surt http://a.org/ ftp://a.org/x L out
surt +http://(org, http://b.org/ L in
surt +http://(org,a http://ab.org/ L in out
surt +https://(org,a, https://a.org/ L out in
surt +b.net http://x.b.net/ L in
host http://a.org/ http://b.net/x.PDF L in out
host http://a.org/ http://b.net/x.pdf?v=1 L out
host http://a.org/ http://b.net/x.css L out
host http://a.org/ http://b.net/x.css LE in
host http://a.org/ http://b.net/x LR in
host http://a.org/ http://b.net/x LRRREE in
host http://a.org/ http://b.net/x LRRREEE out
host http://a.org/ http://b.net/x LX in out
host http://a.org/ http://b.net/x LXEX out
host http://a.org/ http://b.net/x LEL out
host http://a.org/ http://b.net/robots.txt LEEEEEP in out
host http://a.org/ http://a.org/x LEEEEEE in
"""


def scope_of(*seeds, **options):
    scope = Scope(make_options(options), [seed[1:] for seed in seeds if seed[0] == "+"])
    for seed in seeds:
        if seed[0] != "+":
            scope.add_seed(make_seed(seed))
    return scope


def admits(scope, url, hops="L"):
    return scope.decide(url, hops).inside


@pytest.mark.parametrize("row", HERITRIX.strip().splitlines())
def test_heritrix_examples(row):
    mode, seed, url, hops, *answers = row.split()
    scope = scope_of(seed, scope=mode, transitive_hops=5)
    assert admits(scope, url, hops) == (answers[-1] == "in")


def test_by_default_nothing_on_another_host_is_taken():
    scope = scope_of("a.org")
    for url in ("https://a.org.example/", "https://b.net/x.pdf", "https://a.org:8443/"):
        assert not any(admits(scope, url, hops) for hops in ("L", "LR", "LE", "LF", "SI"))


def test_the_deciding_rule_is_named():
    scope = scope_of(
        "a.org", accept="b.net/docs", focus=r"\.md$", exclude="/old", transitive_hops=1
    )
    decided = {
        ("https://a.org/x", "L"): (True, "scope"),
        ("http://b.net/docs/x", "L"): (True, "accept"),
        ("http://b.net/docs-x", "L"): (False, "scope"),
        ("http://c.net/x.md", "L"): (True, "focus"),
        ("http://c.net/x", "LR"): (True, "transitive_hops"),
        ("http://c.net/x", "LRR"): (False, "scope"),
        ("http://c.net/x", "R"): (True, "seed"),
        ("https://a.org/old", ""): (False, "exclude"),
    }
    assert {case: scope.decide(*case)[:2] for case in decided} == decided


def test_accept_takes_templates_and_queries():
    scope = scope_of("a.org", accept=["https://{x|y}.b.net/v{1-2}/", "https://c.net/view?id="])
    assert admits(scope, "https://y.b.net/v2/page")
    assert not admits(scope, "https://y.b.net/v22/page")
    assert admits(scope, "https://c.net/view?id=7")
    assert not admits(scope, "https://c.net/view?idle=7")


def test_accept_hostname_defines_the_host_scope():
    scope = scope_of("www.a.org", accept_hostname="https://{docs.|}%s")
    assert admits(scope, "https://docs.a.org/x")
    assert admits(scope, "https://www.a.org/x")
    assert not admits(scope, "http://a.org/x")


@pytest.mark.parametrize(
    ("seed", "target", "inside", "outside"),
    [
        ("/", "/en/latest/", "/en/latest/x", "/blog"),
        ("/docs/", "/docs/intro", "/docs/other", "/blog"),
        ("/latest", "/3.11", "/3.11/x", "/3.10/x"),
    ],
)
def test_the_path_is_the_seeds_folder_after_redirects(seed, target, inside, outside):
    scope = scope_of(f"a.org{seed}", scope="path")
    scope.add_seed(make_seed(f"a.org{target}"), moved_from=f"https://a.org{seed}")
    assert admits(scope, f"https://a.org{inside}")
    assert not admits(scope, f"https://a.org{outside}")


def test_a_manuals_leaf_page_stands_for_its_folder():
    assert manual_folder("http://a/docs/intro", ["http://a/docs/next"]) == "http://a/docs/"
    assert manual_folder("http://a/docs/intro/", ["http://a/docs/next/"]) == "http://a/docs/"
    assert manual_folder("http://a/docs", ["http://a/docs/intro", "http://a/blog"]) is None
    assert manual_folder("http://a/docs/intro.html", []) is None
    assert manual_folder("http://a/docs/intro", ["http://a/docs/intro/map.png"]) == "http://a/docs/"
    sidebar = ["http://a/docs/start/one", "http://a/docs/api", "http://a/docs/faq"]
    assert manual_folder("http://a/docs/start/", sidebar) == "http://a/docs/"
    assert (
        manual_folder("http://a/p/docs", ["http://a/p/docs/x", "http://a/p/a", "http://a/p/b"])
        is None
    )


@pytest.mark.parametrize(
    ("way", "folder"),
    [
        ("/docs /docs/ /docs/intro/welcome.html", "/docs"),
        ("/ /en/latest/intro/ /en/latest/intro/one", "/en/latest"),
        ("/docs/ /docs/v2/start", "/docs/v2"),
        ("/old/ /manual/index.html", "/manual"),
    ],
)
def test_a_redirect_to_a_chapter_keeps_the_whole_manual(way, folder):
    urls = [f"http://a.org{path}" for path in way.split()]
    scope = scope_of(urls[0], scope="manual")
    for old, new in pairwise(urls):
        scope.add_seed(make_seed(new), moved_from=old)
    assert scope.describe() == [f"manual: a.org{folder}"]


@pytest.mark.parametrize("mode", ["host", "path", "domain", "surt"])
def test_a_hundred_thousand_seeds(mode):
    """With a scan of the seeds for each URL, this would take hours."""
    scope = scope_of(*(f"http://h{n}.org/d/" for n in range(100_000)), scope=mode)
    inside = sum(admits(scope, f"http://h{n}.org/d/x") for n in range(90_000, 110_000))
    assert inside == 10_000


LABEL = st.text("abw", min_size=1, max_size=3)


@given(st.sampled_from(["host", "path", "domain", "surt"]), LABEL, LABEL, LABEL)
def test_no_scope_takes_a_longer_name_for_the_seeds(mode, host, folder, more):
    scope = scope_of(f"http://{host}.org/{folder}/", scope=mode)
    assert admits(scope, f"https://{host}.org/{folder}/{more}")
    assert not admits(scope, f"http://{host}.org.{more}/{folder}/")
    assert not admits(scope, f"http://{more}{host}.org/{folder}/")
    assert admits(scope, f"http://{host}.org/{folder}{more}/") == (mode in ("host", "domain"))


@given(st.sampled_from(["host", "path", "domain", "surt", "broad"]), LABEL, LABEL, LABEL)
def test_another_seed_never_narrows_the_scope(mode, first, second, other):
    url = f"http://{other}.org/{first}/"
    before = admits(scope_of(f"{first}.org", scope=mode), url)
    assert admits(scope_of(f"{first}.org", f"{second}.org", scope=mode), url) >= before
