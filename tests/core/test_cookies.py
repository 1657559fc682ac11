import time

import pytest

from hivecrawl.core.cookies import Cookie, Jar, PageCookies
from hivecrawl.core.options.model import make_options
from hivecrawl.core.policy.trust import Trust
from hivecrawl.core.urls.seeds import make_seed
from hivecrawl.crawling.cookie_jars import CookieJars

PAGE = "http://a.org/d/page"


def jar_with(*lines, url=PAGE):
    jar = Jar(time.time)
    jar.receive(lines, url)
    return jar


@pytest.mark.parametrize(
    ("lines", "header"),
    [
        (["a=wide; Path=/", "a=near; Path=/d"], "a=near; a=wide"),
        (["z=1", "a=2", "z=3"], "z=3; a=2"),
        (["a=1; Domain=", "b=2; Max-Age=", "c=3; Max-Age=1x; Expires=soon"], "a=1; b=2; c=3"),
        (["a=1; Version=1; Port=9", 'b="x y"', "c=", "bare"], 'a=1; b="x y"; c=; bare'),
        (["a=1; Path=d", "b=2; Path=/d/pa", "c=3; Path=/d/page/"], "a=1"),
        (["a=1; Domain=.A.org", "b=2; Domain=b.org", "c=3; Domain=w.a.org"], "a=1"),
        (["a=1", "b=2", "a=; Max-Age=0", "b=; max-age=-1"], ""),
        (["a=1", "a=; Expires=Thu, 01-Jan-70 00:00:00 GMT"], ""),
        (["a=1", "a=; Expires=Mon, 01 Jan 0001 00:00:00 GMT"], ""),
        (["a=1", "a=; Expires=Sun Nov  6 08:49:37 1994"], ""),
        (["a=1; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT"], "a=1"),
        (["a=1; Expires=Fri, 31 Dec 9999 23:59:59 GMT", f"b=2; Max-Age={'9' * 400}"], "a=1; b=2"),
        (["a=1; Secure", "b=\x01", f"c={'x' * 5000}", "=", "d=4; HttpOnly"], "d=4"),
    ],
)
def test_what_is_sent_back(lines, header):
    assert jar_with(*lines).header(PAGE) == header


def test_only_a_domain_cookie_reaches_a_subdomain():
    jar = jar_with("own=1; Path=/", "all=2; Path=/; Domain=a.org")
    assert (jar.header("http://www.a.org/"), jar.header("http://ba.org/")) == ("all=2", "")


def test_a_cookie_expires():
    now = [0]
    jar = Jar(lambda: now[0])
    jar.receive(["a=1; Max-Age=10", "b=2"], PAGE)
    assert jar.header(PAGE) == "a=1; b=2"
    now[0] = 10
    assert jar.header(PAGE) == "b=2"


def test_a_site_renews_the_users_cookie():
    assert jar_with("sid=new").header(PAGE, "a=1; a=2; sid=old") == "a=1; a=2; sid=new"


def test_a_jar_is_bounded():
    assert len(jar_with(*(f"c{n}=1" for n in range(300))).for_origin(PAGE)) == 180


def test_scripts_neither_see_nor_replace_secrets():
    jar = jar_with("open=1", "shut=2; HttpOnly", "sid=new", "echo=x.t0ps3cret")
    cookies = PageCookies(jar, PAGE, "sid=old", "Bearer t0ps3cret")
    assert [cookie.name for cookie in cookies.read()] == ["open"]
    for name in ("open", "shut", "sid", "echo"):
        cookies.write(Cookie(name, "9", "a.org", "/d"))
    assert jar.header(PAGE) == "open=9; shut=2; sid=new; echo=x.t0ps3cret"


def flood(start, stop, attributes=""):
    return [f"seen{n}=1{attributes}" for n in range(start, stop)]


@pytest.mark.parametrize(
    "lines",
    [
        ["sid=1", *flood(0, 400)],
        ["sid=1", *flood(0, 400, "; HttpOnly")],
        [*flood(0, 200), "sid=1; HttpOnly", *flood(200, 600)],
        [*flood(0, 200, "; HttpOnly"), "sid=1"],
    ],
)
def test_a_flood_of_cookies_does_not_end_the_session(lines):
    assert "sid=1" in jar_with(*lines).header(PAGE)


def test_the_cookie_that_was_sent_longest_ago_goes_first():
    jar = jar_with(*flood(0, 50, "; Path=/old"), "sid=1")
    for n in range(50, 400):
        assert jar.header(PAGE) == "sid=1"
        jar.receive(flood(n, n + 1, "; Path=/old"), PAGE)
    assert "seen40=" not in jar.header("http://a.org/old")


def test_many_other_hosts_do_not_end_the_session():
    trust = Trust(make_options({"headers": "Cookie: sid=old"}))
    trust.add_typed(make_seed(PAGE))
    jars = CookieJars(trust)
    jars.receive(["sid=new"], PAGE)
    for n in range(2000):
        jars.receive(["a=1"], f"http://host{n}.net/")
    assert jars.header(PAGE, "sid=old") == "sid=new"
