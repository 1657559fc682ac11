"""A bad run changes nothing, and a good one tells each change."""

from itertools import count

import pytest

from hivecrawl.store import changes, pruning, responses
from hivecrawl.store.opening import open_store
from tests.support.simulated import ORIGIN, Simulation
from tests.support.sites import Reply, page, redirect

NOTES = [f"/n{n}" for n in range(12)]
LOGIN = "<title>Sign in</title><h1>Sign in</h1><form method=post><input type=password></form>"
UNKNOWN_NOTICE = "<title>Samahani</title><main><h1>Samahani</h1><p>Tutarudi hivi punde.</p></main>"


def small_site():
    return {"/": page("Home", *NOTES)} | {path: page(path) for path in NOTES}


def for_notes(reply, number=None):
    return dict.fromkeys(NOTES[:number], reply)


def blog(newest):
    posts = [f"/post{n}" for n in range(newest, 0, -1)]
    pages = {post: page(post) for post in posts}
    for n in range(3):
        more = f'<a rel=next href="/?page={n + 2}">Next</a>' if posts[5 * n + 5 :] else ""
        pages[f"/?page={n + 1}" if n else "/"] = page(f"L{n}", *posts[5 * n :][:5], extra=more)
    return pages


@pytest.fixture
def known(web):
    web.pages = small_site()
    assert web.crawl().failure is None
    return web


def stored(web):
    return web.export(), web.read(responses.every_response), web.read(changes.older_versions)


@pytest.mark.parametrize(
    ("outage", "cause"),
    [
        ({"/": Reply(status=404)}, "no documents"),
        ({"/": UNKNOWN_NOTICE}, "no longer linked"),
        ({"/": Reply(status=500)} | for_notes(Reply(status=500)), "stale: HTTP error"),
        (for_notes(Reply(status=401)), "401"),
        (for_notes(Reply(status=403)), "forbidden"),
        (for_notes(LOGIN), "sign-in form"),
        (for_notes(redirect("/login", 301)) | {"/login": LOGIN}, "sign-in form"),
        (for_notes(redirect("/", 301)), "moved"),
        (for_notes(redirect("http://login.test/")), "for now"),
        (for_notes(UNKNOWN_NOTICE), "one page for many URLs"),
        (for_notes(Reply("")), "it is blank now"),
        (
            {n: f"<title>Oho</title><p>Pyynnön {n} käsittely epäonnistui." for n in NOTES},
            "many URLs",
        ),
        ({n: Reply(page(n), headers={"X-Robots-Tag": "noindex"}) for n in NOTES}, "noindex"),
    ],
)
def test_an_outage_fails_the_run_and_changes_nothing(known, outage, cause):
    before = stored(known)
    known.pages |= outage
    assert cause in known.crawl().failure
    assert (stored(known), known.changes()) == (before, {})
    known.pages = small_site()
    assert known.crawl().failure is None
    assert (known.export().keys(), known.changes()) == (before[0].keys(), {})


def test_a_header_that_a_bad_run_got_with_a_304_does_not_stick(web):
    def tagged(**headers):
        return {p: Reply(b, headers={"ETag": '"1"', **headers}) for p, b in small_site().items()}

    for headers, fails in (({}, False), ({"X-Robots-Tag": "noindex"}, True), ({}, False)):
        web.pages = tagged(**headers)
        assert bool(web.crawl().failure) == fails


def test_a_real_cut_is_accepted_once(known):
    known.pages |= for_notes(Reply(status=403), 10)
    assert "10 of 13 documents" in known.crawl().failure
    assert known.crawl(max_loss=1).failure is None
    assert known.kinds() == for_notes("forbidden", 10)
    assert known.crawl().failure is None


@pytest.mark.parametrize(("lost", "fails"), [(4, False), (5, True)])
def test_fewer_than_five_pages_fail_no_run(known, lost, fails):
    known.pages |= for_notes(Reply(status=404), lost)
    assert bool(known.crawl(max_loss=0).failure) == fails


def test_a_refresh_of_one_page_that_gets_nothing_fails(web):
    web.pages = {"/": page("Home")}
    web.crawl()
    web.pages = {"/": Reply(status=500)}
    assert "failed on 1 of 1" in web.crawl().failure


@pytest.mark.parametrize(
    ("reply", "headers", "fails"),
    [
        (Reply(status=404), None, False),
        (Reply(status=500), None, True),
        (redirect("/login"), None, False),
        (redirect("/login"), "Cookie: sid=old", True),
        (UNKNOWN_NOTICE, None, True),
        (redirect("http://login.test/?next=1"), "Cookie: sid=old", True),
        (redirect("/"), None, True),
        (Reply(""), None, True),
    ],
)
def test_dead_links_fail_no_crawl_but_other_failures_do(reply, headers, fails):
    web = Simulation(None)
    web.pages = small_site() | for_notes(reply) | {"/login": LOGIN}
    result = web.crawl(headers=headers)
    assert (result.paths, bool(result.failure)) == (["/"], fails)


def test_a_first_crawl_that_fails_keeps_what_it_got_and_the_feed_tells_it_later(web):
    web.pages = small_site() | for_notes(Reply(status=500), 10)
    assert web.crawl().failure
    assert list(web.export()) == ["/", *NOTES[10:]]
    web.pages = small_site()
    web.crawl()
    assert web.kinds() == dict.fromkeys(small_site(), "added")


def test_a_site_that_moves_all_its_pages_loses_none(known):
    known.pages |= {n: redirect(f"/new{n}", 301) for n in NOTES}
    known.pages |= {f"/new{n}": page(n, extra="<p>It has moved.</p>") for n in NOTES}
    assert known.crawl().failure is None
    assert known.changes()["/n3"] == {
        "change": "removed",
        "url": f"{ORIGIN}/n3",
        "reason": "moved",
        "moved_to": f"{ORIGIN}/new/n3",
    }


@pytest.mark.parametrize(
    ("reply", "options", "reason"),
    [
        (Reply(status=410), {}, "not found"),
        (Reply(status=403), {}, "forbidden"),
        (page("/n1", head="<meta name=robots content=noindex>"), {}, "noindex"),
        (page("/n0"), {}, "duplicate"),
        (Reply("%PDF-", type="application/pdf"), {}, "not text"),
        (page("/n1"), {"exclude": "n1$"}, "excluded"),
        (redirect("http://elsewhere.test/", 301), {}, "moved"),
        (page("/n1", head='<meta name=author content="A. Writer">'), {}, "changed"),
    ],
)
def test_each_change_has_its_reason_and_a_page_that_returns_is_added(known, reply, options, reason):
    known.pages["/n1"] = reply
    known.crawl(**options)
    assert known.kinds() == {"/n1": reason}
    known.pages = small_site()
    known.crawl(exclude=[])
    assert known.kinds() == {"/n1": "changed" if reason == "changed" else "added"}


def test_a_temporary_redirect_to_another_page_is_believed_the_second_time(known):
    known.pages["/n1"] = redirect("/")
    known.crawl()
    assert known.kinds() == {}
    known.crawl()
    assert known.kinds() == {"/n1": "moved"}


@pytest.mark.parametrize(
    ("second_page", "options"),
    [
        (Reply(status=500), {}),
        (Reply(status=404), {}),
        (Reply(""), {}),
        (redirect("/"), {}),
        (UNKNOWN_NOTICE, {}),
        (None, {"max_pagination": 0}),
        (None, {"max_pages": 1}),
    ],
)
def test_a_post_that_moved_to_an_unread_page_stays(web, second_page, options):
    web.pages = blog(10)
    web.crawl()
    web.pages = blog(13) | ({"/?page=2": second_page} if second_page else {})
    assert web.crawl(max_loss=1, **options).failure is None
    assert {f"/post{n}" for n in range(1, 11)} <= web.export().keys()


def test_a_failure_that_can_hide_no_link_delays_no_removal(known):
    known.pages |= {"/": page("Home", *NOTES[1:]), "/n5": Reply(status=500)}
    known.crawl()
    assert known.kinds() == {"/": "changed", "/n0": "no longer linked"}


def test_pages_that_are_rewritten_under_one_title_are_changes(known):
    for n in NOTES[:4]:
        known.pages[n] = f"<title>Event cancelled</title><p>Refunds for {n} start in May."
    assert known.crawl().failure is None
    assert known.kinds() == for_notes("changed", 4)


def test_one_page_for_many_documents_is_stale_once_and_then_believed(known):
    known.pages |= for_notes(UNKNOWN_NOTICE, 4)
    known.crawl()
    assert [path for path, r in known.export().items() if r["metadata"].get("stale")] == NOTES[:4]
    known.crawl()
    assert known.kinds() == for_notes("one page for many URLs", 4)


def test_a_page_that_many_urls_give_is_no_document_however_far_apart_they_are(web):
    web.pages = small_site() | {f"/n{n}": page(n, f"/old{n}") for n in range(3)}
    web.pages |= {"/": page("Home", "/old", *NOTES), "/old": UNKNOWN_NOTICE}
    web.pages |= {f"/old{n}": UNKNOWN_NOTICE for n in range(3)}
    for _ in range(2):
        assert web.crawl().failure is None
        assert list(web.export()) == ["/", *NOTES]


@pytest.mark.parametrize(
    "paths",
    [[f"/v{n}/faq" for n in range(6)], [f"/faq?from={n}" for n in range(6)], ["/a", "/b", "/c"]],
)
def test_a_short_page_under_several_addresses_is_a_document(paths):
    web = Simulation(None)
    web.pages = {"/": page("Home", *paths)} | dict.fromkeys(paths, UNKNOWN_NOTICE)
    assert web.crawl().paths == ["/", paths[0]]


def test_content_on_two_hosts_keeps_its_url_until_that_is_gone(web):
    seeds, other = f"{ORIGIN}/ http://b.test/", "http://b.test/same"
    web.pages = {"/": page("A"), "http://b.test/": page("B", "/far")}
    web.pages |= {"http://b.test/far": page("Far", other), other: page("Same")}
    web.crawl(url=seeds)
    web.pages |= {"/": page("A", "/same"), "/same": page("Same")}
    web.crawl(url=seeds)
    assert web.kinds() == {"/": "changed"}
    del web.pages[other]
    assert "/same" in web.crawl(url=seeds).paths
    assert web.kinds() == {"/same": "added", other: "moved"}


def test_a_busy_page_is_tried_again_after_the_rest_of_its_level(web):
    tries = count()
    web.pages = small_site() | {"/deep": page("Deep"), "/n1": page("N1", "/deep")}
    web.pages |= {"/n0": lambda: page("N0") if next(tries) > 1 else Reply(status=503)}
    web.pages["/n2"] = Reply(status=503)
    result = web.crawl()
    assert result.paths == ["/", "/n1", *NOTES[3:], "/n0", "/deep"]
    assert result.asked.count("/n2") == 3


def test_a_stored_response_is_not_for_other_credentials(web):
    web.pages = small_site()
    web.crawl(headers="Cookie: sid=ann")
    web.pages["/n0"] = Reply(status=500)
    assert "/n0" in web.crawl(headers="Cookie: sid=ann").paths
    assert "/n0" not in web.crawl(headers="Cookie: sid=bob").paths
    assert "/n0" in web.export()


def test_pruning_drops_old_versions_and_keeps_the_feed(known):
    for path in NOTES[:3]:
        known.pages[path] = page(f"New {path}")
        known.crawl()
    feed = known.changes(1)
    store = open_store(known.project, known.database, write=True)
    with store, store.transaction() as connection:
        assert pruning.prune(connection, 1).versions == 2
    assert [record["title"] for record in known.read(changes.older_versions)] == ["/n2"]
    assert known.changes(1) == feed


def test_pages_that_fail_for_good_are_accepted_once(known):
    known.pages |= for_notes(Reply(status=401), 10)
    assert [bool(known.crawl(max_loss=share).failure) for share in (0.5, 1, 0.5, 0.5)] == [
        True,
        False,
        False,
        False,
    ]
    assert len(known.export()) == 13


def test_a_seed_that_is_down_takes_no_pages_with_it(web):
    others = {f"http://b.test/{n}": page(f"B{n}") for n in range(5)}
    web.pages = small_site() | others | {"http://b.test/": page("B", *others)}
    seeds = f"{ORIGIN}/ http://b.test/"
    web.crawl(url=seeds)
    del web.pages["http://b.test/"]
    for expected in ({"http://b.test/": "not found"}, {}):
        assert (web.crawl(url=seeds).failure, web.kinds()) == (None, expected)
    web.crawl(url=seeds, max_loss=1)
    assert web.kinds() == dict.fromkeys(others, "no longer linked")


@pytest.mark.parametrize(
    "outage",
    [
        Reply(status=404),
        Reply(status=500),
        Reply(""),
        UNKNOWN_NOTICE,
        redirect("http://status.test/"),
        Reply(page("Down"), headers={"X-Robots-Tag": "noindex"}),
    ],
)
def test_what_an_outage_gave_before_an_interruption_is_asked_for_again(web, outage):
    site = small_site() | {"/n0": page("/n0", "/deep"), "/deep": page("Deep")}
    web.pages = site
    web.crawl(learn=False)
    web.pages = site | dict.fromkeys(NOTES[1:], outage)
    assert web.crawl(kill_after=13, max_pages=14) is None
    web.pages = site
    resumed = web.crawl()
    assert (resumed.failure, web.changes(), "/" in resumed.asked) == (None, {}, False)
    assert sorted(resumed.paths) == sorted(site)
    assert not any(record["metadata"].get("stale") for record in web.export().values())


def test_a_mirrors_files_count_and_stay(web):
    files = {f"/{n}.pdf": Reply("%PDF-", type="application/pdf") for n in range(9)}
    image = '<img src="/i.png" alt="A weir">'
    site = {
        "/": page("Home", *files, extra=image),
        "/i.png": Reply("\0PNG", type="image/png"),
    } | files
    web.pages = site
    web.crawl(assets="site")
    before = web.read(responses.every_response)
    web.pages = dict.fromkeys(site, UNKNOWN_NOTICE)
    assert "9 of 10" in web.crawl(assets="site").failure
    web.pages = site | {"/i.png": UNKNOWN_NOTICE, "/0.pdf": Reply("", type="application/pdf")}
    assert web.crawl(assets="site").failure is None
    bodies = {
        (url, c.body) for url, kind, c in web.read(responses.every_response) if kind == "good"
    }
    assert bodies == {(url, response.body) for url, _, response in before}


def test_expire_does_not_vouch_for_a_first_crawl_that_failed(web):
    web.pages = {"/": redirect("/login", 301), "/login": LOGIN}
    assert web.crawl().failure
    assert web.read(lambda c: responses.load(c, [f"{ORIGIN}/"], None).values())[0].checked_at == 0
