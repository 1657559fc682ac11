import shutil

import pytest
from sqlalchemy import insert

from hivecrawl.core.pages import Document
from hivecrawl.exports.report import write_report
from hivecrawl.store import documents, schema
from hivecrawl.store.opening import open_store
from hivecrawl.store.publishing import Run
from tests.support.runs import need
from tests.support.sites import page, redirect

FLAGS = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
HOSTILE = "</script><!--<img src=x onerror=\"document.title='taken'\">$name"


@pytest.fixture(scope="module")
def browser():
    chromium = need(shutil.which("chromium"), "chromium")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        need(False, "playwright")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def show(browser, tmp_path):
    """Open report.html, which must ask for nothing else and raise no error."""
    tab, events, address = browser.new_page(), [], (tmp_path / "report.html").as_uri()
    tab.on("request", lambda request: events.append(request.url))
    tab.on("console", lambda message: events.append(message.text))
    tab.on("pageerror", lambda error: events.append(error))

    def open_report():
        tab.goto(address)
        tab.wait_for_selector("main")
        return tab

    yield open_report
    tab.close()
    assert events == [address]


def make_report(folder, rows, pages=(), name="site"):
    usual = {"queue": "", "level": 0, "depth": 0, "hops": "", "returned": False}
    usual |= {"state": "written", "via": None, "cause": None, "detail": None}
    with open_store(str(folder / "site"), write=True) as store, store.transaction() as connection:
        for rank, row in enumerate(rows):
            connection.execute(insert(schema.urls), usual | row | {"rank": rank})
        placed = {
            n: Document(*parts, "html", "html", "page").record() for n, parts in enumerate(pages)
        }
        documents.save(connection, Run(0, 0, True), placed, durable=True)
        with (folder / "report.html").open("wb") as out:
            write_report(connection, name, out)


def texts(tab, selector):
    return [" ".join(text.split()) for text in tab.locator(selector).all_inner_texts()]


def search(tab, words, caption):
    tab.fill("#search", words)
    tab.wait_for_selector(f"#showing:text-is('{caption}')")


def test_a_crawl_is_explained(serve, cli, show):
    home = page("Home", "/gone", "/moved", "/a")
    site = serve({"/": home, "/a": page("Apple", "/deep"), "/moved": redirect("/b")})
    site.pages["/b"] = page("Berry", extra="<p>A Quince (ripe).</p>")
    cli("crawl", site.url, "--delay-ms", "0", "--max-depth", "1", "-p", "site", "-o", "out.jsonl")
    assert cli("report", "-p", "site").stderr == "Wrote report.html\n"
    tab = show()
    assert texts(tab, "#depths tr") == [
        "Depth Documents Other Waiting Skipped Failed",
        "0 1 0 0 0 0",
        "1 2 1 0 2 1",
        "2 0 0 1 0 0",
    ]
    assert texts(tab, "#reasons tbody tr") == [
        "Failed not found 1 no option",
        "Waiting max_depth 1 --max-depth none lifts the limit",
        "Skipped not in content 2 --links all follows menus too",
    ]

    tab.get_by_label(f"URLs found on {site.url}/moved").click()
    assert texts(tab, "#tree ul ul .entry") == ["Berry"]

    tab.click("#reasons button:text('not found')")
    tab.click("#list .entry")
    assert texts(tab, "#page dd") == [
        f"{site.url}/gone",
        "failed, not found: HTTP 404 Not Found",
        "1",
        "Home",
    ]

    search(tab, "quince (RIPE", "Found pages: 1, other URLs: 0")
    tab.click("#list .entry")
    tab.wait_for_selector("#page mark")
    assert texts(tab, "#page mark") == ["Quince", "(ripe"]
    assert tab.text_content("#page pre").startswith("# Berry\n\nBerry is about")
    search(tab, "menu-", "Found pages: 0, other URLs: 2")
    tab.click("#back")
    assert tab.is_visible("#tree")


def test_crawled_text_stays_text(tmp_path, show):
    url, script = f"https://example.org/{HOSTILE}", "javascript:alert(1)"
    failed = {"url": script, "via": url, "state": "failed", "cause": HOSTILE, "detail": HOSTILE}
    make_report(tmp_path, [{"url": url}, failed], [(url, HOSTILE, f"{HOSTILE}\n\n 東京")], HOSTILE)
    tab = show()
    assert tab.text_content("#page pre") == f"{HOSTILE}\n\n 東京"
    assert texts(tab, "#page h2") == texts(tab, "#reasons button") == [HOSTILE]
    search(tab, "<img", "Found pages: 1, other URLs: 1")
    tab.click("#list .entry >> nth=1")
    assert texts(tab, "#page dd")[:2] == [script, f"failed, {HOSTILE}: {HOSTILE}"]
    assert tab.locator("img, #page a").count() == 0
    assert tab.title() == f"{HOSTILE}: crawl report"
    assert tab.get_attribute("meta[content*=script-src]", "content").startswith(
        "default-src 'none'"
    )


def test_long_lists_come_in_parts_and_every_text_is_searched(tmp_path, show):
    pages = [(f"https://example.org/{n}", f"P{n}", "word " * 2000 + f"z{n}z") for n in range(250)]
    make_report(tmp_path, [{"url": url} for url, *_ in pages], pages)
    tab = show()
    assert tab.locator("#tree .entry").count() == 100
    tab.click("text=Show more (150 left)")
    tab.click("text=Show more (50 left)")
    assert texts(tab, "#tree .entry") == [title for _, title, _ in pages]
    search(tab, "word", "Found pages: 250, other URLs: 0")
    assert texts(tab, "#list .more") == ["Show more (150 left)"]
    search(tab, "z249z", "Found pages: 1, other URLs: 0")
    tab.click("#list .entry")
    tab.wait_for_selector("#page mark")
    assert tab.text_content("#page pre") == pages[-1][2]


def test_loops_and_pages_of_earlier_runs_are_in_the_tree(tmp_path, show):
    loop = [{"url": a, "via": b, "state": "redirected"} for a, b in ("ab", "ba")]
    make_report(tmp_path, loop, [("https://example.org/old", "Old", "Text")])
    tab = show()
    assert sorted(texts(tab, "#tree bdi")) == ["Old", "a", "b"]
    assert texts(tab, "#reasons button") == ["kept from an earlier run"]


def test_a_crawl_that_has_not_begun(tmp_path, show):
    make_report(tmp_path, [])
    assert texts(show(), "#totals b") == ["0"] * 4
