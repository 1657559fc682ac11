import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import insert, update

from hivecrawl.core.pages import Document
from hivecrawl.exports.report import write_report
from hivecrawl.exports.report.data import parts_of
from hivecrawl.store import documents, schema
from hivecrawl.store.opening import open_store
from hivecrawl.store.publishing import Run
from tests.support.runs import COMMAND, finish, need
from tests.support.sites import MENU, Reply, Site, page, redirect

pytestmark = pytest.mark.slow

FLAGS = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
WIDE, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
HOSTILE = "</script><!--<img src=x onerror=\"document.title='taken'\">$name"
MILD = ("minor", "moderate")
HOME = "https://example.org/"
GUIDE = f"""# Guide

Call `open()` before [reading the file]({HOME}moved#last-part),
and it’s un**believ**ably “fast” here.

| {" | ".join(f"column{n}" for n in range(20))} |
|{"--:|" * 20}
| {" | ".join(["cell"] * 20)} |

```python
{"long_line = 1; " * 30}
```

3. ![A chart]({HOME}chart.png)
4. [elsewhere](https://example.net/hidden-address)

[script](javascript:alert(1)) [data](data:text/html,x) [file](file:///notes) <img src=x> <b>raw</b>
"""
CAFE = f"{HOME}caf%C3%A9"
PARAGRAPHS = [f"Step {n}: these are [words]({HOME}long#std-DEBUG) to read." for n in range(300)]
PARAGRAPHS[100] = PARAGRAPHS[250] = "Old **cookies** are sent again."
PARAGRAPHS[200] = "## `DEBUG`"
LONG = [
    (f"{HOME}apart", "Apart", "Sent are the cookies."),
    (f"{HOME}long", "Long", "\n\n".join(PARAGRAPHS)),
]
PAGES = [
    (HOME, "Guide", GUIDE),
    (f"{CAFE}-too", "Other", f"It names {HOME}café#top and {CAFE} too."),
    (CAFE, "Coffee", "Line.\n\n" * 100 + "## Last part\n\n" + "More.\n\n" * 100),
    *((f"{HOME}{n}", f"P{n}", "word " * 1000 + f"z{n}z") for n in range(250)),
]


@pytest.fixture(scope="module")
def browser():
    chromium = need(shutil.which("chromium"), "chromium")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        need(False, "playwright")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture(scope="module")
def watched_tab(browser):
    tab, events = browser.new_page(), []
    tab.set_default_timeout(15_000)
    tab.on("request", lambda request: events.append(request.url))
    tab.on("console", lambda message: events.append(message.text))
    tab.on("pageerror", lambda error: events.append(error))
    return tab, events


@pytest.fixture
def show(watched_tab):
    """Open a report, which must ask for nothing else and raise no error."""
    (tab, events), opened = watched_tab, set()

    def open_report(folder, fragment="", size=WIDE):
        opened.add(address := (folder / "report.html").as_uri())
        tab.goto("about:blank")
        tab.set_viewport_size(size)
        tab.goto(address + fragment)
        tab.wait_for_selector("#content > *", state="attached")
        return tab

    events.clear()
    yield open_report
    assert set(events) == opened


def off_the_loop(work, *arguments):
    """Playwright keeps an event loop running in this thread, and a report starts its own."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work, *arguments).result()


def make_report(folder, rows, pages=(), name="site", anchors=(), **crawl):
    usual = {"queue": "", "level": 0, "depth": 0, "hops": "", "returned": False}
    usual |= {"state": "written", "via": None, "cause": None, "detail": None}
    placed = {
        n: Document(*parts, "text", "markdown", "page", content_hash=str(n)).record()
        for n, parts in enumerate(pages)
    }

    for record in placed.values():
        record["metadata"] = {"anchors": list(anchors)}

    def write():
        with open_store(str(folder / "site"), write=True) as store, store.transaction() as saved:
            for rank, row in enumerate(rows):
                saved.execute(insert(schema.urls), usual | row | {"rank": rank})
            documents.save(saved, Run(0, 0, True), placed, durable=True)
            saved.execute(update(schema.crawl).values(seeds_done=True, **crawl))
            with (folder / "report.html").open("wb") as out:
                write_report(saved, name, out)

    off_the_loop(write)
    return folder


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    rows = [{"url": url, "via": None if url == HOME else HOME} for url, *_ in PAGES]
    rows.append({"url": f"{HOME}moved", "via": HOME, "state": "redirected", "detail": CAFE})
    return make_report(tmp_path_factory.mktemp("made"), rows, PAGES, finished_at=1)


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("long"), [{"url": url} for url, *_ in LONG]
    return make_report(folder, rows, LONG, anchors=[["DEBUG", "std-DEBUG"]], finished_at=1)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """A site's second run, with a lower limit than its first."""
    folder = tmp_path_factory.mktemp("crawled")
    menu = MENU.replace("</nav>", '<a href="https://example.net/">Friend</a></nav>')
    notes = f"<div class=notes><p>{'The harbour master kept a long record. ' * 9}</p></div>"
    site = Site(
        {
            "/": page("Home", "/gone", "/shut", "/moved", "/a", "/c", "/d", "/e", menu=menu),
            "/gone": page("Gone", menu=menu),
            "/shut": Reply(status=401),
            "/moved": redirect("/b"),
            "/a": page("Apple", "/deep", extra="<p hidden>A secret.</p>", menu=menu),
            "/b": page("Berry", menu=menu),
            "/c": f"<title>Cherry</title>{menu}<main><h1>Cherry</h1>{notes}</main>",
            "/d": page("Date", menu=menu),
            "/e": page("Elder", menu=menu),
        }
    )
    crawl = [*COMMAND, "crawl", site.url, "--delay-ms", "0", "--max-depth", "1", "-p", "site"]
    crawl += ["--drop-selector", ".notes"]
    try:
        finish(crawl, cwd=folder)
        del site.pages["/gone"]
        site.pages["/a"] = site.pages["/a"].replace("is about", "is now about")
        finish([*crawl, "--max-pages", "4"], cwd=folder)
    finally:
        site.stop()
    assert finish([*COMMAND, "report", "-p", "site"], cwd=folder).stderr == "Wrote report.html\n"
    return folder


def texts(tab, selector):
    return [" ".join(text.split()) for text in tab.locator(selector).all_inner_texts()]


def search(tab, words):
    tab.fill("#search", words)
    tab.press("#search", "Enter")
    tab.wait_for_selector("#showing:has-text('Found')")
    return texts(tab, "#list bdi")


def wait_for_page(tab, title):
    tab.wait_for_selector(f"#page h2:text-is('{title}')")


def wait_for_focus(tab, selector):
    tab.wait_for_selector(f"{selector}:focus")


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def is_in_view(tab, selector):
    return 0 <= tab.locator(selector).first.bounding_box()["y"] < tab.viewport_size["height"]


def overflows(tab, selector):
    return tab.eval_on_selector_all(selector, "all => all.map(e => e.scrollWidth > e.clientWidth)")


SCROLLED = "document.getElementById('page').scrollTop + scrollY"
at_both_widths = pytest.mark.parametrize("size", [WIDE, PHONE], ids=["desktop", "phone"])


def scrolled_by(tab, key):
    """The scroll position after the key, once it has moved and come to rest."""
    tab.evaluate(
        "() => { window.rested = new Promise(done => addEventListener('scrollend', done, true)) }"
    )
    tab.keyboard.press(key)
    tab.evaluate(
        "Promise.race([rested, new Promise(done => setTimeout(done, 10000))]).then(() => 0)"
    )
    return tab.evaluate(SCROLLED)


def first_words(tab):
    """The first block of text that shows below the toolbar."""
    return tab.eval_on_selector_all(
        "#page [data-line]",
        """blocks => {
            const edge = document.getElementById('toolbar').getBoundingClientRect().bottom;
            const shows = b => b.textContent.trim() && b.getBoundingClientRect().bottom > edge + 2;
            return blocks.find(shows).textContent.trim();
        }""",
    )


def switch_to(tab, view):
    tab.click(f"#views :text('{view}')")
    wait_for_focus(tab, f"#views [aria-current=true]:text('{view}')")


@at_both_widths
def test_keys_scroll_an_open_page_and_the_browser_keeps_its_own(long, show, size):
    tab = show(long, f"#page={HOME}long", size)
    wait_for_focus(tab, "#page")
    start = tab.evaluate(SCROLLED)
    one = scrolled_by(tab, "PageDown")
    assert size["height"] / 2 < one - start < size["height"]
    assert one < scrolled_by(tab, "ArrowDown") < (two := scrolled_by(tab, "Space"))
    assert (back := scrolled_by(tab, "PageUp")) < two
    assert scrolled_by(tab, "End") > back and is_in_view(tab, "article p:last-child")
    assert scrolled_by(tab, "Home") <= start
    press(tab, "Tab")
    wait_for_focus(tab, "#page :is(a, button)")

    # Headless Chromium has no find bar and no key for reloading, so see that none is cancelled.
    tab.evaluate(
        "window.seen = []; addEventListener('keydown', e => seen.push([e.key, e.defaultPrevented]))"
    )
    press(tab, "Control+c", "Control+f", "F5")
    assert dict(tab.evaluate("seen")) == {"Control": False, "c": False, "f": False, "F5": False}


@at_both_widths
def test_reload_views_and_back_keep_the_reading_place(long, show, size):
    tab = show(long, f"#page={HOME}long", size)
    wait_for_focus(tab, "#page")
    scrolled_by(tab, "PageDown")
    place, step = scrolled_by(tab, "PageDown"), first_words(tab).partition(":")[0]
    assert step.startswith("Step") and step != "Step 0"
    tab.reload()
    wait_for_focus(tab, "#page")
    assert tab.evaluate(SCROLLED) == pytest.approx(place, abs=2)

    switch_to(tab, "Markdown")
    assert first_words(tab).startswith(f"{step}: these are [words]")
    switch_to(tab, "Left out")
    assert is_in_view(tab, "#omitted")
    switch_to(tab, "Page")
    assert tab.evaluate(SCROLLED) == pytest.approx(place, abs=2)

    tab.click(f"article p:has-text('Step {int(step.split()[1]) + 3}:') a")
    wait_for_focus(tab, "#page")
    assert first_words(tab) == "DEBUG"
    tab.go_back()
    tab.wait_for_function(f"() => Math.abs({SCROLLED} - {place}) <= 2")


@at_both_widths
def test_a_search_opens_at_the_phrase_and_steps_through_its_matches(long, show, size):
    tab = show(long, size=size)
    assert search(tab, "cookies are sent") == ["Long", "Apart"]
    assert tab.locator("#search").bounding_box()["y"] < 50
    tab.click("#list .entry")
    wait_for_focus(tab, "#page")
    assert texts(tab, "mark.current") == ["cookies", "are sent"]
    assert is_in_view(tab, "mark.current") and tab.inner_text("#match") == "Match 1 of 2"
    first = tab.evaluate(SCROLLED)
    press(tab, "n")
    assert is_in_view(tab, "mark.current") and tab.evaluate(SCROLLED) > first
    tab.click("[aria-label='Previous match']")
    assert is_in_view(tab, "mark.current") and tab.inner_text("#match") == "Match 1 of 2"

    tab = show(long, f"#q=are+again&page={HOME}long", size)
    assert texts(tab, "mark.current") == ["again"] and is_in_view(tab, "mark.current")


@at_both_widths
def test_a_fragment_wins_over_the_search_and_a_missing_one_is_named(long, show, size):
    tab = show(long, size=size)
    search(tab, f"{HOME}long#std-DEBUG")
    tab.click("#list .entry")
    wait_for_focus(tab, "#page")
    assert first_words(tab) == "DEBUG"
    assert first_words(show(long, f"#q=cookies&page={HOME}long&at=std-DEBUG", size)) == "DEBUG"
    tab = show(long, f"#q=cookies&page={HOME}long&at=gone", size)
    assert is_in_view(tab, "#page p:text('#gone was not found')")


def test_a_run_is_explained(crawled, show):
    tab = show(crawled)
    assert tab.inner_text("#ending").startswith("Ended by max_pages=4, with 2 URLs not fetched")
    assert texts(tab, "#depths tr") == [
        "Depth Documents Earlier Other Over a limit Skipped Failed",
        "0 1 0 0 0 0 0",
        "1 3 2 1 0 3 2",
        "2 0 0 0 1 0 0",
    ]
    reasons = "\n".join(texts(tab, "#reasons tbody tr"))
    assert "Failed not found 1 No option changes this." in reasons
    assert "Earlier kept from an earlier run 2 --max-pages none" in reasons
    assert "--headers" in reasons
    assert "waiting" not in tab.inner_text("body").lower()
    assert tab.eval_on_selector("#reasons", "t => t.parentNode.clientHeight > t.offsetHeight")
    tab.click("#totals .earlier")
    assert texts(tab, "#list bdi") == ["Date", "Elder"]

    assert tab.inner_text("#changes") == "Since run 1: 0 added, 1 changed, 1 removed."
    tab.click("#changes :text('changed')")
    assert texts(tab, "#list bdi") == ["Apple"]
    tab.click("#list .entry")
    tab.wait_for_selector("#difference")
    assert set(texts(tab, "#difference pre :is(ins, del)")) == {"now"}
    tab.click("#changes :text('removed')")
    assert texts(tab, "#list .note") == ["failed, not found: HTTP 404 Not Found"]


def test_every_rule_in_the_way_is_named(crawled, show):
    tab = show(crawled, "#page=https://example.net/")
    assert texts(tab, "#page dd")[1] == "skipped, linked only outside the main text"
    assert "--accept" not in tab.inner_text("#reasons")
    advice = texts(tab, "#page dd ul li")
    assert "https://example.net" in advice[1]
    assert advice[0] == "--links all follows menus too"
    assert advice[1].startswith("Also in the way (outside the crawl's scope): --accept")


def test_advice_for_one_url_names_it(tmp_path, show):
    trap = {"url": f"{HOME}a/a/a", "state": "passed", "cause": "trap", "hops": "L"}
    tab = show(make_report(tmp_path, [trap], finished_at=1), f"#page={HOME}a/a/a")
    assert texts(tab, "#page dd li")[0] == f"make it a seed too: '{HOME}a/a/a'"
    assert "Open one of these URLs" in tab.inner_text("#reasons")


def test_what_was_left_out_is_shown_and_stored_once(crawled, show):
    tab = show(crawled)
    tab.click("#totals .little")
    assert texts(tab, "#list bdi") == ["Cherry"]
    tab.click("#list .entry")
    tab.click("#views :text('Left out')")
    tab.wait_for_selector("#omitted")
    assert "unusually little" in tab.inner_text("#page dl")
    for words in (
        "Left out by --content",
        "The harbour master",
        "To keep it: --drop-selector",
        "Menu A",
    ):
        assert words in tab.inner_text("#omitted")
    tab.click("#list .entry")
    tab.wait_for_selector("#views [aria-current=true]:text('Page')")

    with open_store(str(crawled / "site"), write=False) as store, store.snapshot() as connection:
        parts = off_the_loop(dict, parts_of(connection))
    berry, date = (row[-1] for row in parts["left-out"] if row[0].endswith(("/b", "/d")))
    assert berry == date
    assert [parts["omissions"][number].text for number in date] == ["Menu A Menu B Friend"]


def test_a_failed_run_and_a_complete_one_read_differently(made, tmp_path, show):
    assert texts(show(made), "#ending.document") == ["Complete: no limit cut the crawl short."]
    why = "the site is down"
    tab = show(make_report(tmp_path, [], run=2, published=1, finished_at=1, failure=why))
    assert texts(tab, "#ending.failed") == [
        "Failed: the site is down. The pages' texts are from before this run."
    ]
    assert texts(tab, "#totals b") == ["0"] * 4


def test_a_page_is_rendered_with_its_source_a_click_away(made, show):
    tab = show(made)
    assert texts(tab, "article h3") == ["Guide"]
    assert texts(tab, "article td") == ["cell"] * 20
    assert overflows(tab, "#page, article .wide") == [False, True, True]
    assert texts(tab, "article ol[start='3'] .image") == ["A chart"]
    assert texts(tab, "article a") == ["reading the file", "elsewhere"]
    assert texts(tab, "article > p")[-1] == "script data file <img src=x> <b>raw</b>"
    tab.click("#views :text('Markdown')")
    assert tab.text_content("#source") == GUIDE
    wait_for_focus(tab, "#views a:text('Markdown')")


def test_a_link_to_a_crawled_page_opens_it_at_its_heading(made, show):
    tab = show(made)
    tab.click("article a")
    wait_for_page(tab, "Coffee")
    assert is_in_view(tab, "article h4")
    assert texts(tab, "[aria-selected=true] bdi") == ["Coffee"]
    tab.go_back()
    wait_for_page(tab, "Guide")


def test_crawled_text_stays_text(tmp_path, show):
    url, script = f"https://example.org/{HOSTILE}", "javascript:alert(1)"
    failed = {"url": script, "via": url, "state": "failed", "cause": "not found", "detail": HOSTILE}
    pages = [(url, HOSTILE, f"{HOSTILE}\n\n 東京")]
    tab = show(make_report(tmp_path, [{"url": url}, failed], pages, HOSTILE))
    assert texts(tab, "article p") == [HOSTILE, "東京"]
    assert texts(tab, "#page h2") == [HOSTILE]
    assert tab.title() == f"{HOSTILE}: crawl report"
    assert search(tab, "<img") == [HOSTILE, script]
    tab.click("#list .entry >> nth=1")
    assert texts(tab, "#page dd")[:2] == [script, f"failed, not found: {HOSTILE}"]
    assert tab.locator("img, #page a:not([href^='#'])").count() == 0
    policy = tab.get_attribute("meta[content*=script-src]", "content")
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy


def test_search_reads_the_text_as_it_is_shown(made, show):
    tab = show(made)
    for words in ("“it's unbelievably fast here”", "UNBELIEVABLY (", '"open() before reading"'):
        assert search(tab, words) == ["Guide"], words
    tab.click("#list .entry")
    tab.wait_for_selector("article mark")
    assert texts(tab, "article mark") == ["open()", "before", "reading"]
    assert search(tab, "hidden-address") == []
    assert search(tab, "z249z") == ["P249"]


def test_a_pasted_url_comes_first(made, show):
    tab = show(made)
    for url in (CAFE, f"{HOME}café#top", " EXAMPLE.org/café?utm_source=mail"):
        assert search(tab, url)[0] == "Coffee", url
    assert search(tab, f"{HOME}moved")[0] == f"{HOME}moved"


def test_a_pasted_url_that_the_crawl_never_saw_gets_an_answer(made, crawled, show):
    tab = show(made)
    assert search(tab, "example.org/café/") == [f"{CAFE}/"]
    tab.click("#list .entry")
    wait_for_page(tab, f"{CAFE}/")
    assert texts(tab, "#page dd")[1:4] == [
        "the crawl never saw this URL",
        "No page that the crawl read links to it.",
        CAFE,
    ]
    tab = show(crawled, "#page=https://example.net/it's")
    assert "It left 1 URL unfetched" in tab.inner_text("#page dl")
    assert texts(tab, "#page kbd")[-1] == "hivecrawl why 'https://example.net/it%27s' -p site"


def test_back_forward_and_reload_keep_the_state(made, show):
    tab = show(made)
    search(tab, "z20")
    search(tab, "z200z")
    tab.click("#list .entry")
    tab.click("#views :text('Markdown')")
    tab.reload()
    tab.wait_for_selector("#source mark")
    tab.wait_for_selector("#list [aria-selected=true]:has-text('P200')")
    assert tab.input_value("#search") == "z200z"
    tab.go_back()
    tab.wait_for_selector("article mark")
    tab.go_back()
    wait_for_focus(tab, "#list .entry")
    tab.go_back()
    wait_for_page(tab, "Guide")
    assert tab.is_visible("#tree")
    assert tab.input_value("#search") == ""
    tab.go_forward()
    tab.wait_for_selector("#list .entry:has-text('P200')")


def test_an_address_that_names_nothing_says_so(made, show):
    tab = show(made, "#list=none&view=none&page=nowhere")
    assert tab.inner_text("#content") == "nowhere is not in this report."
    assert tab.is_visible("#tree")


def test_the_keyboard_reaches_everything_and_focus_is_never_lost(made, show):
    tab = show(made)
    press(tab, "Tab", "ArrowRight")
    wait_for_focus(tab, "#totals .other")
    press(tab, "Tab", "Tab")
    wait_for_focus(tab, "#search")
    press(tab, "Tab", "ArrowLeft")
    assert texts(tab, "#tree bdi") == ["Guide"]
    press(tab, "ArrowRight", "ArrowRight", "ArrowDown", "Enter")
    wait_for_page(tab, "Coffee")
    wait_for_focus(tab, "#page")
    press(tab, "Escape")
    wait_for_focus(tab, "#tree .entry:has-text('Coffee')")
    press(tab, "Tab")
    wait_for_focus(tab, "#page")
    tab.go_back()
    wait_for_focus(tab, "#tree .entry:has-text('Coffee')")
    press(tab, "End")
    assert texts(tab, ":focus") == ["Show more (153 left)"]
    press(tab, "Enter")
    assert texts(tab, ":focus") == ["P98"]
    press(tab, "End", "Enter", "ArrowLeft")
    assert texts(tab, ":focus bdi") == ["Guide"]
    assert texts(tab, "#tree bdi")[:-1] == [title for _, title, _ in PAGES]

    tab.press("#totals .failed", "Enter")
    wait_for_focus(tab, "#search")
    tab.press("#back", "Enter")
    wait_for_focus(tab, "#tree .entry")


def test_a_new_list_starts_at_its_top(made, show):
    tab = show(made)
    assert len(search(tab, "word")) == 100
    assert texts(tab, "#list .more") == ["Show more (150 left)"]
    tab.locator("#list .more").scroll_into_view_if_needed()
    tab.click("#totals .document")
    assert tab.eval_on_selector("#list", "list => list.scrollTop") == 0


def test_on_a_phone_the_page_is_in_view_and_nothing_is_clipped(made, crawled, show):
    tab = show(crawled, size=PHONE)
    assert not any(overflows(tab, "html, section, .scrolls, #reasons td"))
    tab = show(made, size=PHONE)
    tab.click("#tree .entry >> nth=0")
    wait_for_focus(tab, "#page")
    assert is_in_view(tab, "#page h2")
    assert overflows(tab, "html, #page") == [False, False]
    tab.click("#close")
    tab.click("#tree .entry:has-text('P60')")
    wait_for_page(tab, "P60")
    assert is_in_view(tab, "#page h2")
    tab.go_back()
    wait_for_focus(tab, "#tree .entry:has-text('P60')")
    assert is_in_view(tab, ":focus")


@pytest.mark.parametrize(("scheme", "size"), [("light", PHONE), ("dark", WIDE)])
def test_an_accessibility_checker_finds_no_serious_fault(made, crawled, show, scheme, size):
    from axe_playwright_python.sync_playwright import Axe

    def faults(tab):
        tab.emulate_media(color_scheme=scheme)
        found = Axe().run(tab, options={"resultTypes": ["violations"], "preload": False})
        serious = (v for v in found.response["violations"] if v["impact"] not in MILD)
        return [(fault["id"], node["html"]) for fault in serious for node in fault["nodes"]]

    assert faults(show(made, f"#q=fast&page={HOME}")) == []
    tab = show(crawled, size=size)
    tab.click("#tree .entry:has-text('Cherry')")
    tab.click("#views :text('Left out')")
    tab.wait_for_selector("#omitted")
    assert faults(tab) == []


def test_loops_and_pages_of_earlier_runs_are_in_the_tree(tmp_path, show):
    loop = [{"url": a, "via": b, "state": "redirected"} for a, b in ("ab", "ba")]
    tab = show(make_report(tmp_path, loop, [("https://example.org/old", "Old", "Text")]))
    assert sorted(texts(tab, "#tree bdi")) == ["Old", "a", "b"]
    assert texts(tab, "#reasons a") == ["kept from an earlier run"]
    assert tab.inner_text("#ending").startswith("Interrupted")
