"""What is pressed and what comes of it, on pages of plain JavaScript."""

import re

import pytest

from hivecrawl.core import limits
from hivecrawl.core.pages import ExtractOptions
from hivecrawl.extraction.html.read import read_html
from tests.support.sites import Reply, page, text

pytestmark = pytest.mark.slow

ROWS = """let count = 0;
const add = () => {
  for (let i = 0; i < 3; i++) list.insertAdjacentHTML("beforeend",
    `<li style="height: 300px">Item ${++count} is checked by the crew before each sailing.</li>`);
};
add();"""


@pytest.fixture
def read(serve, render):
    """Render a page with some text, then this markup, then this script."""

    def run(markup, script="", pages=None, head="", **options):
        html = page("Notes", extra=f"{markup}<script>{script}</script>", head=head)
        run.site = serve({"/": html, **(pages or {})})
        return render(f"{run.site.url}/", **options)

    return run


def items(page):
    return [int(number) for number in re.findall(r"Item (\d+)", page.markdown)]


def listed(label):
    return f'<ul id="list"></ul><button id="next">{label}</button>'


@pytest.mark.parametrize("signed_in", [False, True])
def test_a_button_that_only_stands_where_load_more_would_can_do_nothing(read, render, signed_in):
    script = """next.onclick = () => {
        document.cookie = "agreed=1";
        list.innerHTML = "<li>Thanks for your order, which is on its way to you now.</li>";
        fetch("/api/l"); fetch("/api/b?size=M"); fetch("/api/vote?page=2");
        fetch("/api/orders", {method: "POST", body: '{"page": 2, "sku": 7}'});
        fetch("/api/7", {method: "DELETE"}); navigator.sendBeacon("/api/seen");
        setTimeout(() => fetch("/api/late"), 500);
        confirm("Sure?");
    }"""
    result = read(listed("Ég vil þetta"), ROWS + script, signed_in=signed_in)
    assert render.sent == []
    assert render.jar.for_origin(read.site.url) == []
    assert items(result) == [1, 2, 3]
    assert "Thanks" not in result.markdown
    assert "incomplete" not in result.metadata


def test_a_post_after_a_press_must_be_known_to_read(read, render):
    script = """const post = body =>
        fetch("/api/feed", {method: "POST", body: JSON.stringify(body)});
    post({shop: 1, page: 1});
    next.onclick = () => post(count < 6 ? {shop: 1, page: 2} : {shop: 1, wish: 7}).then(add)"""
    result = read(listed("Load more"), ROWS + script, {"/api/feed": text("{}")})
    assert render.sent == ["POST /api/feed"] * 2
    assert items(result) == [1, 2, 3, 4, 5, 6]
    assert result.metadata["incomplete"].startswith(f'"Load more" needs {read.site.url}/api/feed')


def test_a_press_that_navigates_is_undone_and_becomes_a_link(read):
    names = ("Fares", "Routes", "Leave", "Popup", "Pets")
    markup = "".join(f'<h2><button aria-expanded="false">{name}</button></h2>' for name in names)
    script = """const main = document.querySelector("main"), html = main.innerHTML;
    onpopstate = () => main.innerHTML = html;
    onclick = ({target}) => ({
        Fares: () => location.href = "/fares",
        Routes() { history.pushState(null, "", "/routes"); main.innerHTML = "<p>Elsewhere</p>" },
        Leave: () => location.href = "/posts/7/delete",
        Popup: () => open("/popup"),
        Pets: () => target.parentNode.insertAdjacentHTML("afterend", "<p>Dogs travel free.</p>"),
    })[target.textContent]()"""
    result = read(markup, script)
    paths = {link.url.removeprefix(read.site.url) for link in result.links}
    assert paths == {"/menu-a", "/menu-b", "/fares", "/routes", "/popup"}
    assert result.markdown.endswith("## Pets\n\nDogs travel free.")
    assert "Elsewhere" not in result.markdown
    assert read.site.paths == ["/"]


def test_a_teaser_gives_way_to_its_whole_text(read):
    teaser = "The lift joins the car deck to the lounge"
    markup = f"""<div><p id="short">{teaser}…</p><button id="all" aria-expanded="false">Read on
    </button></div><details id="fold"><summary>Dogs</summary></details>"""
    script = f"""all.onclick = () => {{
        short.outerHTML = "<p>{teaser} on both boats.</p>"; all.remove() }};
    fold.ontoggle = () => fold.insertAdjacentHTML("beforeend", "<p>They travel free.</p>")"""
    markdown = read(markup, script).markdown
    assert re.findall("The lift.*", markdown) == [f"{teaser} on both boats."]
    assert "They travel free." in markdown


def test_a_list_that_uses_its_rows_again_is_read_in_order(read):
    markup = """<div id="box" style="height: 200px; overflow: auto">
    <div id="list" style="height: 1500px; position: relative"></div></div>"""
    script = """list.innerHTML =
        '<p style="position: absolute; margin: 0; height: 50px">'.repeat(6);
    (box.onscroll = () => {
        const first = Math.min(24, Math.floor(box.scrollTop / 50));
        for (let n = first; n < first + 6; n++) {
            list.children[n % 6].textContent = `Item ${n + 1} is checked before each sailing.`;
            list.children[n % 6].style.top = `${50 * n}px`;
        }
    })()"""
    assert items(read(markup, script)) == list(range(1, 31))


@pytest.mark.parametrize(
    ("limit", "script", "why"),
    [
        ("BROWSER_PRESSES", "next.onclick = add", "limit of 5 presses"),
        ("BROWSER_SCROLLS", "next.remove(); onscroll = add", "limit of 5 scrolls"),
        (
            "BROWSER_REQUESTS",
            "next.onclick = () => fetch('/?page=' + count).then(add)",
            "5 requests",
        ),
        ("BROWSER_PRESSES", "next.onclick = () => fetch('/down').then(a => a.json())", "HTTP 503"),
    ],
)
def test_a_page_that_was_cut_short_says_so(read, monkeypatch, limit, script, why):
    monkeypatch.setattr(limits, limit, 5)
    result = read(listed("Show more"), ROWS + script, {"/down": Reply(status=503)})
    assert why in result.metadata["incomplete"]
    assert items(result)[:3] == [1, 2, 3]


def test_time_ends_an_endless_list(read):
    script = "next.onclick = () => setTimeout(add, 200)"
    result = read(listed("Show more"), ROWS + script, seconds=3)
    assert "timeout=3 s" in result.metadata["incomplete"]
    assert len(items(result)) > 3


def test_a_page_that_a_press_makes_too_large_is_kept_as_it_was(read):
    script = "next.onclick = () => { for (let i = 0; i < 50; i++) add(); next.remove() }"
    result = read(listed("Show more"), ROWS + script, max_bytes=5000)
    assert items(result) == [1, 2, 3]
    assert "max_mb" in result.metadata["incomplete"]


def test_a_page_that_cannot_be_opened_is_read_as_it_stands(read):
    result = read(listed("Show more"), ROWS + "PointerEvent = null")
    assert items(result) == [1, 2, 3]
    assert result.metadata["incomplete"].startswith("scrolling or opening it failed")


def test_a_page_with_nothing_to_open_costs_no_request(read, render):
    markup = """<h2><button aria-expanded="false" aria-controls="a" onclick="fetch('/a')">Dogs?
    </button></h2><p id="a" hidden>They travel free on the open deck, on a short lead, on both of
    our boats.</p><p style="margin-top: 3000px"><a id="far" href="/far">Fares</a></p>"""
    script = """new IntersectionObserver(([{isIntersecting}]) => isIntersecting &&
        fetch("/far", {headers: {"Next-Router-Prefetch": "1"}})).observe(far)"""
    result = read(markup, script, head='<link rel="stylesheet" href="/site.css">')
    assert render.sent == []
    assert "They travel free" in result.markdown
    assert result.title == "Notes"


def test_wait_for_waits_for_a_slow_page(read):
    script = "setTimeout(() => slot.innerHTML = '<p class=late>The boat is late.</p>', 1500)"
    assert "The boat is late." in read('<div id="slot"></div>', script, wait_for=".late").markdown
    result = read("", wait_for=".late", seconds=1)
    assert result.metadata["incomplete"] == "nothing matched wait_for=.late within 1 s"


def test_an_empty_pages_reason_quotes_its_scripts_error(serve, render):
    site = serve({"/": '<div id="root"></div><script>start("<b>")</script>'})
    reason = (
        "it is empty even after its scripts ran; one failed: ReferenceError: start is not defined"
    )
    assert render(f"{site.url}/").reason == reason
    assert read_html(render.result.html, site.url, None, ExtractOptions()).reason == reason


@pytest.mark.parametrize(
    ("script", "title"), [("", "Fares"), ("document.title = 'Prices'", "Prices")]
)
def test_a_route_takes_its_heading_unless_it_sets_a_title(serve, render, script, title):
    body = page("Fares").partition("</header>")[2]
    shell = (
        f"<title>Harbour</title><body><script>document.body.innerHTML = `{body}`; {script}</script>"
    )
    assert render(f"{serve({'/': shell}).url}/#/fares").title == title


@pytest.mark.usefixtures("browser")
def test_a_stored_rendering_stays_incomplete_and_depends_on_wait_for(serve, crawl, tmp_path):
    script = ROWS + "next.onclick = () => fetch('/down?page=2')"
    site = serve({"/": page("Notes", extra=f"{listed('Load more')}<script>{script}</script>")})
    site.pages["/down?page=2"] = Reply(status=400)
    options = {"project": tmp_path / "p", "render": "always", "expire": "1d", "max_depth": 0}
    for more, renderings in (({}, 1), ({"learn": "no"}, 1), ({"wait_for": "li"}, 2)):
        run = crawl(site.url, **options, **more)
        assert "HTTP 400" in run["/"]["metadata"]["incomplete"]
        assert f"1 page incomplete.\n  {site.url}/: it needs" in run.stderr
        assert site.paths.count("/") == renderings
