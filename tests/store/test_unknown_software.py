"""preset=site and preset=docs on software that no platform's record describes."""

import pytest

from hivecrawl.core.reasons import Cause
from hivecrawl.store import status
from hivecrawl.store.frontier.claims import Bounds
from tests.support import simulated
from tests.support.simulated import ORIGIN, Simulation
from tests.support.sites import Reply, page

NAMES = [f"{first}{second}" for first in "bcdfgh" for second in ("ark", "ell", "int", "old", "ump")]
NAMES += [f"{name}s" for name in NAMES]
COAT = (
    "<p>This coat is cut from waxed cotton, and keeps out the spray on the longest crossing.</p>"
    "<p>Its pockets are lined with wool, and its hood folds away into the collar when dry.</p>"
)


def plain(name, *links, **more):
    return page(name, *links, menu="", **more)


def html(title, body, head=""):
    return f"<title>{title}</title>{head}<main><h1>{title}</h1>{body}</main>"


def crawl(pages, **options):
    web = Simulation(None)
    web.pages = pages
    return web.crawl(**{"preset": "site", "sitemaps": False} | options)


def table(*rows):
    cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return f"<table><tr><th>One</th><th>Two</th></tr><tr>{'</tr><tr>'.join(cells)}</tr></table>"


# A page's own tools


def wiki(form, make, rel="nofollow", label=lambda name: "More"):
    pages = {"/": plain("Home", *(f"/{name}" for name in NAMES))}
    for name in NAMES:
        link = f'<nav><a rel="{rel}" href="{form.format(name)}">{label(name)}</a></nav>'
        pages |= {f"/{name}": page(name, menu=link), form.format(name): make(name)}
    return pages


def log(name):
    rows = ((f"2024-03-0{n} 10:1{n}", f"{len(name) * n} bytes") for n in (1, 2))
    return html(f"Changes to {name}", table(*rows))


@pytest.mark.parametrize(
    ("form", "rel"), [("/~past/{}", "nofollow"), ("/{}?x=past", "nofollow"), ("/{}/history", "")]
)
def test_a_tool_is_sampled_and_given_up(form, rel):
    result = crawl(wiki(form, log, rel))
    assert result.paths == ["/", *(f"/{name}" for name in NAMES)]
    assert len(result.asked) < len(NAMES) + 25
    assert len(crawl(wiki(form, log, rel), views="follow").paths) == 2 * len(NAMES) + 1


@pytest.mark.parametrize(
    ("form", "make", "rel"),
    [
        ("/{}/history", lambda name: plain(f"The story of {name}"), ""),
        ("/deutsch/{}", lambda name: plain(f"Seite {name}"), "nofollow"),
        ("/{}/sizes", lambda name: html(name, table(("Chest", NAMES.index(name)))), "nofollow"),
        ("/{}/dates", log, ""),
        ("/{}/allergens", lambda name: html(f"In {name}", "<p>It contains nuts.</p>"), ""),
    ],
)
def test_real_pages_that_look_like_tools_stay(form, make, rel):
    assert {form.format(name) for name in NAMES} <= {*crawl(wiki(form, make, rel)).paths}


@pytest.mark.parametrize(
    ("label", "is_tool"),
    [(lambda name: f"{len(name)} changes to {name}", True), (lambda name: name[::-1], False)],
)
def test_a_tool_has_one_label(label, is_tool):
    paths = crawl(wiki("/{}/log", log, label=label)).paths
    assert len(paths) == 1 + len(NAMES) * (1 if is_tool else 2)


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_wide_window_does_not_widen_a_tools_sample(monkeypatch, is_listed):
    monkeypatch.setattr(simulated, "Bounds", lambda *given: Bounds(8, 512, 160, given[3]))
    pages = wiki("/~past/{}", log)
    if is_listed:
        pages["/"] = plain("Home", *(f"/{name}" for name in NAMES), "/changes")
        pages["/changes"] = plain("Changes", *(f"/~past/{name}" for name in NAMES))
    assert sum("past" in path for path in crawl(pages).asked) < len(NAMES) / 2


def test_comments_are_read_though_most_pages_have_none():
    none = "<p>Nobody has written about this page so far, so you could be the very first one.</p>"
    pages = wiki("/{}/comments", lambda name: html(f"On {name}", none))
    pages[last := f"/{NAMES[-1]}/comments"] = html("On it", "<p>Lovely, thank you.</p>")
    written = [path for path in crawl(pages).paths if "comments" in path]
    assert len(written) == 4 and last in written


def test_a_tool_that_may_act_is_refused_also_where_its_link_is_plain():
    pages = wiki("/~open/{}", log)
    pages[f"/{NAMES[-1]}"] = plain("Index", "/~open/new-page")
    assert "/~open/new-page" in crawl(pages).asked
    assert not [path for path in crawl(pages, headers="Cookie: a=1").asked if "open" in path]


def test_one_page_is_no_evidence_of_a_tool():
    pages = {"/": plain("Home", "/firm"), "/firm": plain("Firm", "/firm/history")}
    assert "/firm/history" in crawl(pages | {"/firm/history": log("the firm")}).paths


def test_tools_depend_on_neither_the_window_nor_a_kill_nor_the_run(tmp_path, monkeypatch):
    results = []
    for size, kill_after in ((1, None), (64, None), (16, 70)):
        monkeypatch.setattr(simulated, "Bounds", lambda *given, n=size: Bounds(8, 64, n, given[3]))
        web = Simulation(tmp_path / str(size))
        web.pages = wiki("/~past/{}", log) | {f"/~past/{NAMES[5]}": plain("A real one")}
        if kill_after:
            web.crawl(kill_after, preset="site")
        results.append(web.crawl(preset="site").paths)
    assert results[1:] == results[:1] * 2
    assert web.crawl(preset="site").paths == results[0] and not web.changes()
    assert web.read(status.way_to, f"{ORIGIN}/~past/{NAMES[0]}")[-1].cause == Cause.VIEW


# A page that adds nothing


def coat(price="£120", more="", head=""):
    return html("Deck coat", f"<p>{price}</p>{COAT}{more}", head)


@pytest.mark.parametrize("links", [["/sale/items/coat"], ["/sale/items/coat", "/items/coat"]])
def test_the_canonical_product_wins_though_it_comes_later(links):
    head, back = '<link rel="canonical" href="/items/coat">', '<p><a href="/">Back to Sale</a></p>'
    pages = {"/sale/items/coat": coat(more=back, head=head), "/items/coat": coat(head=head)}
    assert crawl(pages | {"/": plain("Home", *links)}).paths == ["/", "/items/coat"]


@pytest.mark.parametrize(
    "variant",
    [
        coat("£95", "<h2>Also</h2><p>£95</p>"),
        coat(more="<p>Sold out</p>"),
        coat(more='<p><img src="/red.jpg" alt="" width="600" height="400"></p>'),
        coat(more='<p><a href="/care.pdf">How to wash it</a></p>'),
        html("Deck coat, red", f"<p>£120</p>{COAT}"),
    ],
)
def test_a_page_that_differs_in_a_fact_stays(variant):
    pages = {"/coat": coat(more="<h2>Also</h2><p>£95</p>"), "/coat?v=red": variant}
    assert len(crawl(pages | {"/": plain("Home", *pages)}).paths) == 3


def test_an_issue_holds_its_message_whichever_is_linked_first(web):
    said = "<p>The ramp sticks when the tide is low, and has to be freed with a crowbar.</p>"
    replies = "".join(f"<p>On try {n} the crew oiled it, and it stuck again.</p>" for n in range(5))
    web.pages = {
        "/issues/7/notes/1": html("Note 1", said),
        "/issues/7": html("Ramp", said + replies),
    }
    web.pages["/"] = plain("Home", *web.pages)
    assert web.crawl(preset="site").paths == ["/", "/issues/7"]
    assert "/issues/7/notes/1" in web.crawl(preset="site", focus="notes").paths


def tracker(issues):
    """Only each issue's first message links to it."""
    pages = {"/": plain("Home", *(f"/issues/{n}/notes/1" for n in issues))}
    for n in issues:
        said = f"<p>Ramp {n} sticks when the tide is low, and has to be freed with a crowbar.</p>"
        replies = "".join(f"<p>On try {k} the crew oiled it, and it stuck.</p>" for k in range(5))
        back = f'<nav><a href="/issues/{n}">Back</a></nav>'
        pages[f"/issues/{n}/notes/1"] = html("Note 1", said) + back
        pages[f"/issues/{n}"] = html(f"Ramp {n}", said + replies)
    return pages


@pytest.mark.parametrize("traversal", ["BREADTH_FIRST", "DEPTH_FIRST_PREORDER"])
def test_the_fuller_page_wins_though_only_its_part_leads_to_it(web, traversal):
    web.pages = tracker(range(30))
    for _ in range(2):
        result = web.crawl(preset="site", sitemaps=False, traversal=traversal)
        assert result.paths == ["/", *(f"/issues/{n}" for n in range(30))]
        assert sorted(result.asked) == sorted(web.pages)
    assert not web.changes()


@pytest.mark.parametrize("kill_after", [3, 8])
def test_a_page_that_waits_outlives_a_kill(web, kill_after):
    web.pages = tracker(range(5)) | {"/issues/2": plain("Another matter")}
    web.crawl(kill_after, preset="site", sitemaps=False)
    web.crawl(preset="site", sitemaps=False)
    assert set(web.export()) == {"/", "/issues/2/notes/1", *(f"/issues/{n}" for n in range(5))}


@pytest.mark.parametrize("section", [plain("Guides", "/guides/tides"), Reply(status=500), None])
def test_a_page_that_waited_for_its_section_is_written(section):
    pages = {"/": plain("Home", "/guides/tides"), "/guides": section, "/next": plain("Next")}
    result = crawl(pages | {"/guides/tides": plain("Tides", "/guides", "/next")})
    depths = {path: r["depth"] for path, r in zip(result.paths, result.records, strict=True)}
    assert (depths["/guides/tides"], depths["/next"]) == (1, 2)
    assert result.asked.count("/guides/tides") == 1


def test_a_page_that_is_asked_for_again_at_the_end_leads_nowhere(web):
    web.pages = {"/": plain("Home", "/guides/tides"), "/guides/tides": plain("Tides")}
    web.crawl(preset="site", sitemaps=False)
    web.pages = {"/": plain("Home"), "/guides/tides": plain("Tides", "/guides")}
    assert web.crawl(preset="site", sitemaps=False, max_loss=1).asked == ["/", "/guides/tides"]


def test_under_a_cap_no_page_is_requested_only_to_wait():
    result = crawl(tracker(range(30)), max_pages=5)
    assert len(result.asked) == len(result.paths) == 5


def test_a_post_stays_though_another_page_gives_it_whole():
    posts = f'<h2><a href="/news/coat">Coats are in</a></h2>{COAT}'
    pages = {"/news": plain("News", extra=COAT.replace("is", "was") * 4 + posts)}
    pages |= {"/": plain("Home", "/news"), "/news/coat": html("Coats are in", COAT)}
    assert "/news/coat" in crawl(pages).paths


@pytest.mark.parametrize(
    ("title", "shown", "stays"),
    [
        ("Coats are in", '<p><a href="/news/coat">Coats are in</a></p>', True),
        ("Coats are in", "", True),
        ("Coats", "", True),
        ("Day 3", '<p><a href="/news/coat">Day 3</a></p>', True),
        ("Message 3", "<p>3</p>", False),
    ],
)
def test_a_page_with_a_title_of_its_own_stays_though_it_has_no_heading(title, shown, stays):
    others = "".join(
        f"<p>In week {n} the yard was swept and the boats moved.</p>" for n in range(9)
    )
    pages = {
        "/": plain("Home", "/news", "/news/coat"),
        "/news": html("News", others + shown + COAT),
    }
    pages["/news/coat"] = f"<title>{title}</title><main>{COAT}</main>"
    assert ("/news/coat" in crawl(pages).paths) == stays


@pytest.mark.parametrize(
    ("title", "stays"), [("Re: Ramp", False), ("Ramp rules for the winter months", True)]
)
def test_a_reply_is_named_after_its_thread(title, stays):
    others = "".join(f"<p>On try {n} the crew oiled it, and it stuck again.</p>" for n in range(9))
    pages = {"/ramp": html("Ramp", others + COAT), "/ramp/last": html(title, COAT)}
    assert ("/ramp/last" in crawl(pages | {"/": plain("Home", *pages)}).paths) == stays


def test_a_review_under_its_products_name_is_a_part():
    review = "<p>It kept me dry for the whole of the crossing to the outer islands.</p>"
    care = "".join(f"<p>After wash {n}, wax the seams again and hang it up.</p>" for n in range(9))
    pages = {"/coat": coat(more=care + review)}
    head = "<title>All reviews | Deck coat | Shop</title>"
    back = '<h2><a href="/coat">Deck coat</a></h2>'
    pages["/coat/reviews"] = f"{head}<main><h1>Reviews</h1>{back}{review}</main>"
    assert crawl(pages | {"/": plain("Home", *pages)}).paths == ["/", "/coat"]


def test_a_dated_message_is_a_part_though_it_is_most_of_its_issue():
    said = f"<p>Sent 2024-03-01 10:15</p>{COAT}"
    pages = {"/ramp": html("Ramp", f"{said}<p>Closed after 1 day.</p>")}
    pages["/ramp/1"] = html("Message 1", said)
    assert crawl(pages | {"/": plain("Home", *pages)}).paths == ["/", "/ramp"]


def test_a_dated_variant_of_a_page_keeps_its_one_word():
    when = f"<p>Leaves 2024-03-01 10:15</p>{COAT}"
    pages = {"/sailing": html("Sailing", f"{when}<p>Pier 2</p>")}
    pages["/sailing/2"] = html("Sailing 2", f"{when}<p>Cancelled</p>")
    assert "/sailing/2" in crawl(pages | {"/": plain("Home", *pages)}).paths


def test_a_further_index_of_teasers_is_a_listing_and_one_of_prose_is_not():
    teasers = "".join(f'<h2><a href="/{name}">{name}</a></h2><p>It opens.</p>' for name in "ab")
    pages = {"/index2.html": html("Blog", teasers), "/index3.html": plain("Chapter", "/a", "/b")}
    assert crawl(pages | {"/": plain("Home", *pages)}).paths == ["/", "/index3.html"]


def test_the_plain_url_wins_though_it_lies_deeper():
    pages = {"/": plain("Home", "/topics/1?r=3", "/board"), "/board": plain("Board", "/topics/1")}
    pages |= dict.fromkeys(["/topics/1", "/topics/1?r=3"], plain("Thread"))
    assert crawl(pages).paths == ["/", "/board", "/topics/1"]


FORM = '<form><label>Name <input name="a"></label><label>Town <input name="b"></label></form>'


@pytest.mark.parametrize(
    ("body", "is_written"),
    [
        ("<p>Your basket is empty.</p>", False),
        ("<p>No open orders found.</p>", False),
        (FORM, False),
        ("<p>No dogs on deck.</p>", True),
        ("<p>There are no sailings on Sundays.</p>", True),
        (f"<p>Ring 01632 960 001.</p>{FORM}", True),
        (f'<p>Or write: <a href="mailto:a@a.test">the office</a></p>{FORM}', True),
    ],
)
def test_forms_and_empty_lists(body, is_written):
    pages = {"/": plain("Home", "/a"), "/a": html("Office", body)}
    assert ("/a" in crawl(pages).paths) == is_written
    assert "/a" in crawl(pages, listings="write").paths


# Lists that lead to nothing new


class Shop(dict):
    """Each filter can be added to any others. One of them alone leads to /rare."""

    def get(self, path):
        if not path.startswith("/shop"):
            return plain(path, "/shop")
        chosen = path.partition("?")[2]
        goods = ["/rare", "/a"] if chosen == "f=z" else ["/a", "/b"]
        cards = "".join(f'<h2><a href="{url}">Item {url}</a></h2><p>£5</p>' for url in goods)
        more = (f"/shop?{chosen}&f={f}".replace("?&", "?") for f in "abcdefghijklmnoz")
        return html("Shop", cards) + "".join(f'<nav><a href="{url}">Only</a></nav>' for url in more)


def test_combined_filters_are_given_up_but_each_filter_is_read():
    result = crawl(Shop())
    assert result.paths == ["/", "/shop", "/a", "/b", "/rare"]
    assert len(result.asked) < 60


def test_reordered_and_repeated_pairs_are_one_url_unless_their_order_may_matter():
    same = ["/w.php?a=1&b=2", "/w.php?b=2&a=1", "/w.php?a=1&b=2&b=2"]
    ways = ["/way.php?stop=Oban&stop=Mull", "/way.php?stop=Mull&stop=Oban"]
    pages = {path: plain(path) for path in same + ways} | {"/": plain("Home", *same, *ways)}
    assert crawl(pages).paths == ["/", same[0], *ways]


# Pages that only markup names


def test_buttons_lead_to_pages_unless_they_act():
    buttons = (
        "<button onclick=\"location.href='/freight'\">More</button>"
        "<button onclick=\"if (confirm('Sure?')) location='/wipe'\">Go</button>"
        "<button onclick=\"location='/logout'\">Leave</button>"
        '<button data-url="/?page=2">Load more</button><button data-url="/basket/7">Buy</button>'
    )
    pages = {"/": plain("Home", extra=buttons)}
    assert sorted(crawl(pages).asked) == ["/", "/?page=2", "/freight"]
    assert crawl(pages, preset=None).asked == ["/"]


def test_a_sitemap_names_translations():
    sitemap = (
        '<urlset xmlns:x="http://www.w3.org/1999/xhtml"><url><loc>/fares</loc>'
        '<x:link rel="alternate" hreflang="de" href="/preise"/></url></urlset>'
    )
    pages = {path: plain(path) for path in ("/", "/fares", "/preise")}
    pages["/robots.txt"] = Reply("User-agent: *", type="text/plain")
    pages["/sitemap.xml"] = Reply(sitemap, type="text/xml")
    assert crawl(pages, sitemaps=True).paths == ["/", "/fares", "/preise"]
    assert "/preise" not in crawl(pages, preset="docs", sitemaps=True).asked


# Manuals


def test_a_manuals_source_listings_and_member_indexes_are_skipped():
    code = "<pre><code>int open(int limit);\nint scan(int limit);</code></pre>"
    members = '<ul><li><a href="/ramp.html#open">open</a></li></ul>'
    skipped = {"/src/ramp.html": html("ramp.h", code), "/ramp-members.html": html("Ramp", members)}
    skipped["/api/class-use/Ramp.html"] = plain("Uses of Ramp")
    kept = {
        "/package-use.html": plain("Using the package"),
        "/package-tree.html": plain("The layout of a package"),
        "/class-use/in-schools.html": plain("In schools"),
        "/build-from-source.html": plain("Building", extra=code),
        "/example.html": html("Example", code),
        "/members.html": html("Team", '<ul><li><a href="/example.html">Pilots</a></li></ul>'),
    }
    pages = skipped | kept | {"/": plain("Home", *skipped, *kept)}
    assert crawl(pages, preset="docs").paths == ["/", *kept]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("menu", "told"),
    [('<script src="/m.js"></script><div id="nav"></div>', "--render auto"), ("", "its seed")],
)
def test_a_crawl_that_cannot_have_seen_the_site_says_so(folder_project, serve, menu, told):
    site = serve({"/": page("Home", *["/list"] * bool(menu), menu=menu)})
    site.pages |= {f"/{name}": plain(name) for name in NAMES} | {"/list": plain("List", *NAMES)}
    assert told in folder_project.crawl(site.url, "--preset", "site").stderr
