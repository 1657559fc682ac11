"""preset=docs: one edition of a manual, and each of its pages once."""

import pytest

from hivecrawl import extract
from hivecrawl.store import status
from tests.support.simulated import ORIGIN, Simulation
from tests.support.sites import Reply, page, redirect, text

NAMES = ("intro", "heat", "dough", "crust", "salt", "water")


@pytest.fixture
def site(tmp_path):
    return Simulation(tmp_path / "project")


def doc(path, *menu, version="", lang="", head="", extra=""):
    """`menu` has paths, or markup."""
    items = (item if "<" in item else f'<a href="{item}">Go</a>' for item in menu)
    head += f'<meta name="docsearch:version" content="{version}">'
    html = page(f"Page {path}", head=head, extra=extra, menu=f"<nav>{' '.join(items)}</nav>")
    return html.replace("<html>", f'<html lang="{lang}">')


def link(href, label, more=""):
    return f'<a href="{href}" {more}>{label}</a>'


def sitemap(*paths):
    entries = "".join(f"<url><loc>{ORIGIN}{path}</loc></url>" for path in paths)
    return text(f"<urlset>{entries}</urlset>", "text/xml")


def versioned(folders, declares=True, switches=True):
    """`folders` has each version's name."""
    pages = {}
    for folder, version in folders.items():
        for name in NAMES:
            switcher = [link(f + name, v) for f, v in folders.items()] if switches else []
            declared = version if declares else ""
            pages[folder + name] = doc(folder + name, *NAMES, *switcher, version=declared)
    return pages


def crawl(site, seed="/", **options):
    result = site.crawl(url=ORIGIN + seed, preset="docs", **options)
    assert result.failure is None
    return result


def tally(site):
    return site.read(lambda connection: [status.count(connection)])[0]


def under(*folders):
    return {folder + name for folder in folders for name in NAMES}


THREE = {"/docs/": "2.0", "/docs/1.0/": "1.0", "/docs/next/": "next"}


@pytest.mark.parametrize("declares", [True, False])
@pytest.mark.parametrize("folder", THREE)
def test_it_stays_in_the_version_of_its_seed(site, folder, declares):
    site.pages = versioned(THREE, declares)
    result = crawl(site, f"{folder}intro", scope="host")
    assert {path for path in result.paths if declares or path in under(folder)} == under(folder)
    assert not set(result.asked) & under(*THREE.keys() - {folder, "/docs/"})
    assert {r["metadata"]["version"] for r in result.records} == {
        THREE[folder] if declares else None
    }


def test_the_summary_names_the_others_and_options_take_them(site):
    site.pages = versioned(THREE)
    crawl(site, "/docs/intro")
    assert tally(site).editions == ["version 1.0", "version next"]
    assert set(crawl(site, "/docs/intro", focus="/next/").paths) == under("/docs/", "/docs/next/")
    assert set(crawl(site, "/docs/intro", editions="all").paths) == under(*THREE)


def test_the_summary_names_an_edition_with_no_folder(site):
    site.pages = versioned(THREE)
    crawl(site, "/docs/1.0/intro")
    assert tally(site).editions == ["version 2.0", "version next"]


def test_a_list_that_redirects_keeps_no_unlinked_page(site):
    site.pages = {"/": doc("/", "/a"), "/a": doc("/a"), "/llms.txt": redirect("/")}
    crawl(site)
    site.pages["/"] = doc("/")
    crawl(site)
    assert set(site.export()) == {"/"}


def test_each_seed_brings_its_edition(site):
    site.pages = versioned(THREE)
    result = crawl(site, f"/docs/intro {ORIGIN}/docs/1.0/intro")
    assert set(result.paths) == under("/docs/", "/docs/1.0/")


@pytest.mark.parametrize(
    ("folders", "taken"),
    [
        (THREE, "/docs/"),
        ({"/1.10/": "1.10", "/1.9/": "1.9"}, "/1.10/"),
        ({"/stable/": "stable", "/latest/": "latest", "/3.0/": "3.0"}, "/stable/"),
    ],
)
def test_a_front_page_leads_to_the_present_version(site, folders, taken):
    site.pages = versioned(folders) | {"/": doc("/", *(f"{f}intro" for f in reversed(folders)))}
    assert set(crawl(site).paths) == {"/"} | under(taken)


def test_a_version_that_only_the_sitemap_names_costs_few_requests(site):
    site.pages = versioned(THREE, switches=False)
    old = [f"/docs/1.0/{n}" for n in range(100)]
    site.pages |= {path: doc(path, version="1.0") for path in old}
    site.pages["/sitemap.xml"] = sitemap(*old)
    result = crawl(site, "/docs/intro")
    assert set(result.paths) == under("/docs/")
    assert len(set(result.asked) & set(old)) < 50


@pytest.mark.parametrize("version", ["", "2.0"])
def test_chapters_that_look_like_editions_stay(site, version):
    labels = {
        "/api/v1/users": "v1",
        "/api/v2/users": "v2",
        "/changelog/1.0/": "1.0",
        "/changelog/2.0/": "2.0",
        "/notes/1.0/": "1.0",
        "/notes/2.0/": "2.0",
        "/go/intro": "Go",
        "/id/intro": "ID",
        "/dev/intro": "Dev",
        "/next/steps": "Next",
        "/tutorial/1/start": "1",
        "/tutorial/2/start": "2",
        "/intro": "Intro",
        "/print.html": "print",
        "/": "Home",
    }
    menu = [link(*pair) for pair in labels.items()]
    site.pages = {path: doc(path, *menu, version=version, lang="en") for path in labels}
    assert set(crawl(site).paths) == set(labels)


def test_a_second_manual_has_versions_of_its_own(site):
    site.pages = versioned(THREE) | versioned({"/sdk/5.1/": "5.1", "/sdk/4.0/": "4.0"})
    site.pages["/team"] = doc("/team", version="current")
    site.pages["/"] = doc("/", "/docs/intro", "/sdk/4.0/intro", "/team")
    assert set(crawl(site).paths) == {"/", "/team"} | under("/docs/", "/sdk/5.1/")


@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize("seed", ["/", "/fr/"])
def test_it_stays_in_the_language_of_its_seed(site, seed, marked):
    folders = {"/": "en", "/fr/": "fr", "/zh/": "zh-Hans"}
    for folder, lang in folders.items():
        for name in ("", *NAMES):
            marks = {f: f'rel="alternate" hreflang="{tag}"' * marked for f, tag in folders.items()}
            switcher = [link(f + name, "Other", marks[f]) for f in folders]
            site.pages[folder + name] = doc(folder + name, *NAMES, *switcher, lang=lang)
    scope = "host" if marked else "manual"
    assert set(crawl(site, seed, scope=scope).paths) == {seed} | under(seed)


def test_a_translation_needs_no_folder(site):
    head = (
        '<link rel=alternate hreflang=en href="/a"><link rel=alternate hreflang=de href="/a?l=de">'
    )
    site.pages = {
        "/": doc("/", "/a?l=de", "/a", "/latin", lang="en"),
        "/a": doc("/a", lang="en", head=head),
        "/a?l=de": doc("/a?l=de", lang="de", head=head),
        "/latin": doc("/latin", lang="la"),
    }
    assert crawl(site).paths == ["/", "/a", "/latin"]


def source_of(name):
    """The page that `doc` makes, as its author wrote it."""
    words = extract(doc(name).encode(), "http://a.test/").markdown.replace(" the ", "\nthe ")
    return text(f"{words}\n\n:::", "text/markdown")


def test_a_markdown_file_with_other_text_than_its_page_is_no_twin(site):
    rules = text("# Rules for tools\n\nRun the linter before each commit.", "text/markdown")
    site.pages = {
        "/": doc("/", "/agents/", "/agents.md"),
        "/agents/": doc("a"),
        "/agents.md": rules,
    }
    assert crawl(site).paths == ["/", "/agents/", "/agents.md"]


def test_sources_and_print_pages_are_skipped(site):
    views = ["/_sources/a.rst.txt", "/_modules/oven.html", "/_print/", "/a.md"]
    button = link("print.html", '<i class="fa fa-print"></i>', 'title="Print this book"')
    site.pages = {path: doc(path) for path in (*views, "/print.html", "/a")}
    site.pages |= {"/": doc("/", *views, button, "/a"), "/a.md": source_of("/a")}
    assert crawl(site).paths == ["/", "/a"]
    assert crawl(site, focus="_modules").paths == ["/", "/_modules/oven.html", "/a"]


def test_unlinked_pages_come_from_the_lists_of_the_manual(site):
    listed = "".join(f"- [Page](/m/{name}.md)\n" for name in "acd")
    site.pages = {f"/m/{name}.html": doc(name) for name in "abc"}
    site.pages |= {f"/m/{name}.md": source_of(name) for name in "acd"}
    site.pages |= {"/m/": doc("/m/", "a.html"), "/m/llms.txt": text(f"# Manual\n\n{listed}")}
    site.pages["/m/sitemap.xml"] = sitemap("/m/a.html", "/m/b.html", "/shop")
    result = crawl(site, "/m/")
    assert result.paths == ["/m/", "/m/a.html", "/m/b.html", "/m/c.html", "/m/d.md"]
    assert result.records[1]["depth"] == 1
    assert crawl(site, "/m/", sitemaps=False, max_loss=1).paths == ["/m/", "/m/a.html"]


@pytest.mark.parametrize("answer", [Reply(status=404), Reply(status=500), page("Any URL")])
def test_a_missing_list_is_no_failure(site, answer):
    lists = (f"{folder}/{n}" for folder in ("", "/a", "/a/b") for n in ("sitemap.xml", "llms.txt"))
    site.pages = dict.fromkeys(lists, answer) | {"/a/b/": doc("/a/b/")}
    assert crawl(site, "/a/b/").paths == ["/a/b/"]
    assert not tally(site).failures


def test_other_editions_leave_a_project_without_failing_it(web):
    web.pages = versioned(THREE)
    web.pages["/docs/1.0/salt"] = doc("old salt", "deep", version="1.0")
    web.pages["/docs/1.0/deep"] = doc("deep", version="1.0")
    crawl(web, "/docs/intro", editions="all")
    crawl(web, "/docs/intro", editions="one")
    assert set(web.export()) == under("/docs/")
    assert list(web.kinds().values()) == ["other edition"] * 13


def test_editions_that_leave_hide_no_real_loss(site):
    site.pages = versioned(THREE)
    crawl(site, "/docs/intro", editions="all")
    site.pages = {path: site.pages[path] for path in ["/docs/intro"]}
    assert "5 of 6" in site.crawl(url=f"{ORIGIN}/docs/intro", editions="one").failure


@pytest.mark.parametrize("kill_after", [2, 5, 9])
def test_a_kill_changes_no_choice(site, kill_after):
    site.pages = versioned(THREE) | {"/": doc("/", "/docs/next/intro", "/docs/intro")}
    assert site.crawl(kill_after, preset="docs") is None
    crawl(site)
    assert set(site.export()) == {"/"} | under("/docs/")


def test_a_front_page_in_the_same_language_is_no_edition(site):
    head = '<link rel=alternate hreflang=fr href="/fr/">'
    site.pages = {
        "/index.html": doc("/", "/en/a", "/fr/a", lang="en-US", head=head),
        "/en/a": doc("/en/a", lang="en-US"),
        "/fr/a": doc("/fr/a", lang="fr"),
    }
    assert crawl(site, "/index.html").paths == ["/index.html", "/en/a"]


def test_a_number_on_a_link_makes_no_edition(site):
    menu = link("/changelog", "v2.0.1"), link("/notes", "1")
    site.pages = {"/": doc("/", "/latest/a"), "/latest/a": doc("a", *menu, version="2.0")}
    assert crawl(site).paths == ["/", "/latest/a"]
