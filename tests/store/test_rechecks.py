"""A run asks for each earlier document that it did not reach, and judges it by the answer."""

import pytest

from hivecrawl.store import status
from tests.support.simulated import ORIGIN
from tests.support.sites import Reply, page, redirect, text

LOGIN = "<title>Sign in</title><h1>Sign in</h1><form method=post><input type=password></form>"
POSTS = [f"/post{n}" for n in range(8)]


def blog(posts):
    """A list of two pages, of which only the first is read."""
    further = '<a rel=next href="/?page=2">Next</a>'
    pages = {"/": page("Posts", *posts, extra=further), "/?page=2": page("Older", *POSTS)}
    return pages | {post: page(post) for post in POSTS} | {"/login": LOGIN}


@pytest.fixture
def hidden(web):
    """/post0 has moved to the page that is not read."""
    web.pages = blog(POSTS)
    web.crawl(max_pagination=0)
    web.pages = blog(POSTS[1:])
    return web


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply(status=404), "not found"),
        (Reply(status=403), "forbidden"),
        (Reply(status=401), "sign-in form"),
        (LOGIN, "sign-in form"),
        (redirect("/login"), "sign-in form"),
        (redirect("/post1", 301), "moved"),
        (redirect("/nowhere"), "not found"),
        (redirect("http://elsewhere.test/", 301), "moved"),
        (page("/post1"), "moved"),
        (page("/post0", head="<meta name=robots content=noindex>"), "noindex"),
    ],
)
def test_a_page_behind_a_limit_goes_if_its_answer_says_so(hidden, reply, reason):
    hidden.pages["/post0"] = reply
    result = hidden.crawl()
    assert (result.failure, hidden.kinds()) == (None, {"/": "changed", "/post0": reason})
    assert "http://elsewhere.test/" not in result.asked


def test_a_live_page_behind_a_limit_stays_with_what_it_says_now(hidden):
    hidden.pages["/post0"] = page("/post0", "/unseen", extra="<p>It now costs $9.</p>")
    result = hidden.crawl()
    assert result.paths == ["/", *POSTS[1:]]
    assert "/unseen" not in result.asked
    assert "$9" in hidden.changes()["/post0"]["markdown"]
    assert hidden.export()["/post0"]["referrer"] == f"{ORIGIN}/"
    hidden.crawl()
    assert hidden.changes() == {}


def test_one_that_fails_is_stale_until_it_answers(hidden):
    good = hidden.pages["/post0"]
    for reply, is_stale in ((Reply(status=500), True), (good, None)):
        hidden.pages["/post0"] = reply
        hidden.crawl()
        assert hidden.export()["/post0"]["metadata"].get("stale") is is_stale


def test_two_kept_pages_may_trade_their_text(hidden):
    hidden.pages = blog(POSTS[2:]) | {"/post0": page("/post1"), "/post1": page("/post0")}
    hidden.crawl()
    assert [hidden.export()[post]["title"] for post in POSTS[:2]] == ["/post1", "/post0"]


def test_a_page_that_has_left_the_scope_is_not_asked_for(hidden):
    assert "/post0" not in hidden.crawl(exclude="post0").asked
    assert hidden.kinds()["/post0"] == "excluded"


@pytest.mark.parametrize("lasting", [redirect("/login"), Reply(status=500)])
def test_a_link_that_always_fails_keeps_no_unlinked_page(web, lasting):
    site = {post: page(post) for post in POSTS} | {"/new": lasting, "/login": LOGIN}
    for posts in (POSTS, POSTS[1:]):
        web.pages = site | {"/": page("Home", "/new", *posts)}
        web.crawl()
    assert web.kinds() == {"/": "changed", "/post0": "no longer linked"}


def test_a_raised_limit_still_finds_what_was_only_rechecked(web):
    web.pages = {"/": page("Home", *POSTS)} | {post: page(post) for post in POSTS}
    web.crawl()
    assert web.crawl(max_pages=2).paths == ["/", "/post0"]
    [why] = web.read(lambda connection: [status.explain(connection, f"{ORIGIN}/post5")])
    assert why.reason.cause == "max_pages"
    extended = web.crawl(max_pages=None)
    assert (extended.paths, extended.asked) == (["/", *POSTS], POSTS[1:])


def test_a_run_that_is_killed_while_it_asks_carries_on(hidden):
    hidden.pages = blog(POSTS[3:]) | {"/post2": Reply(status=404)}
    assert hidden.crawl(kill_after=7) is None
    assert hidden.crawl().asked == POSTS[:3]
    assert hidden.kinds() == {"/": "changed", "/post2": "not found"}


def test_the_request_obeys_robots_and_is_conditional(serve, folder_project):
    site = serve(blog(POSTS))
    site.pages["/post1"] = Reply(page("/post1"), headers={"ETag": '"1"'})
    folder_project.crawl(site.url, "--max-pagination", 0)
    site.pages["/"] = blog(POSTS[2:])["/"]
    site.pages["/robots.txt"] = text("User-agent: *\nDisallow: /post0")
    site.requests.clear()
    folder_project.crawl()
    assert "/post0" not in site.paths
    assert site.requests[-1].headers["If-None-Match"] == '"1"'
    assert folder_project.changes() == {"": "changed", "post0": "removed"}
