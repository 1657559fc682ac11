"""A run whose session has expired fails, and changes nothing."""

import pytest

from hivecrawl.core.pages import Link
from hivecrawl.core.policy.logins import offers_sign_out
from tests.support.simulated import Simulation
from tests.support.sites import Reply, page, redirect

NOTES = [f"/n{n}" for n in range(12)]
LOGIN = "<title>Sign in</title><h1>Sign in</h1><form method=post><input type=password></form>"
COOKIE = {"headers": "Cookie: sid=1"}
SIGN_OUT = '<nav><a href="/">Home</a> <a href="/bye">Log out</a></nav>'
PUBLIC = '<nav><a href="/">Home</a> <a href="/login">Log in</a></nav>'


def site(menu=SIGN_OUT, notes=NOTES):
    pages = {"/": page("Home", *notes, menu=menu), "/login": LOGIN}
    return pages | {path: page(path, menu=menu) for path in notes}


def ending_at(web, path, then):
    """The site as it is once `path` has been asked for."""

    def end():
        web.pages = then
        return then[path]

    return web.pages | {path: end}


@pytest.fixture
def known(web):
    web.pages = site()
    assert web.crawl(**COOKIE).failure is None
    return web


def assert_expired(web, **options):
    before = web.export()
    assert "the session has expired" in web.crawl(**COOKIE | options).failure
    assert (web.export(), web.changes()) == (before, {})


@pytest.mark.parametrize("cookie", ["sid=1", "sid=another"])
def test_public_pages_in_place_of_our_own(known, cookie):
    known.pages = site(PUBLIC, NOTES[1:])
    assert_expired(known, headers=f"Cookie: {cookie}")


def test_it_ends_before_the_last_request_which_is_only_refused(known):
    ended = dict.fromkeys(site(), LOGIN) | {"/n11": Reply(status=403)}
    known.pages = ending_at(known, "/n11", ended)
    assert_expired(known)


@pytest.mark.parametrize("answer", [LOGIN, redirect("/login"), Reply(status=401)])
def test_a_site_with_no_sign_out_link_asks_to_sign_in(web, answer):
    web.pages = site(menu="")
    web.crawl(**COOKIE)
    web.pages["/n11"] = answer
    assert_expired(web)


def test_it_ends_during_a_first_crawl():
    web = Simulation(None)
    web.pages = site()
    web.pages = ending_at(web, "/n9", site(PUBLIC))
    assert "the session has expired" in web.crawl(**COOKIE).failure


@pytest.mark.parametrize(
    ("change", "kinds"),
    [
        ({"/n3": Reply(status=403)}, {"/n3": "forbidden"}),
        ({"/n3": page("/n3", menu=PUBLIC)}, {}),  # from a cache in front of the site
        ({"/n3": LOGIN}, {}),  # it wants the password again
        ({"/": site(PUBLIC)["/"]}, {}),
    ],
)
def test_a_session_that_lasts_is_believed(known, change, kinds):
    known.pages |= change
    assert (known.crawl(**COOKIE).failure, known.kinds()) == (None, kinds)


def test_a_session_in_no_doubt_costs_no_request(known):
    assert known.crawl(**COOKIE).asked == ["/", *NOTES]


def test_a_redesign_without_the_link_is_accepted_once(known):
    known.pages = site(menu="")
    assert_expired(known)
    assert [known.crawl(max_loss=share, **COOKIE).failure for share in (1, 0.5)] == [None, None]


@pytest.mark.parametrize(
    ("url", "offers"),
    [
        ("http://a.test/accounts/logout/", True),
        ("http://a.test/wp-login.php?action=logout&_wpnonce=1f", True),
        ("http://a.test/index.php?title=Special:UserLogout", True),
        ("http://a.test/search?q=logout", False),
        ("http://a.test/docs/logout", False),
        ("http://b.test/logout", False),
    ],
)
def test_a_sign_out_link_is_known_by_its_url(url, offers):
    assert offers_sign_out("http://a.test/", [Link(url)]) == offers
