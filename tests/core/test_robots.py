import pytest

from hivecrawl.core.policy.robots import page_directives, parse_robots, product_token, robots_from
from hivecrawl.core.urls.parts import resolve


def refusal(text, path):
    return parse_robots(text.encode(), "hivecrawl").refusal(f"http://a.org{path}")


@pytest.mark.parametrize(
    ("text", "path", "allowed"),
    [
        ("User-agent: *\nDisallow: /p\nAllow: /p/open", "/p/open/x", True),
        ("User-agent: *\nDisallow: /tie\nAllow: /tie", "/tie", True),
        ("User-agent: hive\nDisallow: /", "/x", True),
        ("User-agent: hivecrawler\nDisallow: /", "/x", True),
        ("User-agent: HiveCrawl/1.0\nDisallow: /", "/x", False),
        ("User-agent: *\nDisallow: /\n\nUser-agent: hivecrawl\nDisallow:", "/x", True),
        ("User-agent: hivecrawl\nCrawl-delay: 1\nUser-agent: b\nDisallow: /x", "/x", False),
        ("User-agent: hivecrawl\nAllow: /a\nUser-agent: hivecrawl\nDisallow: /x", "/x", False),
        ("User-agent: *\nDisallow: /\nAllow: /d/index.html", "/d/", False),
        ("User-agent: *\nDisallow: /\nAllow: /d/index.html", "/d/index.html", True),
        ("Disallow: /", "/x", True),
    ],
)
def test_rules(text, path, allowed):
    assert (refusal(text, path) is None) == allowed


def test_a_refusal_names_the_deciding_line():
    text = (
        "User-agent: *\nDisallow: /p\nDisallow: /other/long\nDisallow: /p/*.x # why\nDisallow: /q"
    )
    assert refusal(text, "/p/a.x").detail == "line 4, Disallow: /p/*.x"
    assert refusal(text, "/p/a").detail == "line 2, Disallow: /p"


def test_a_crawl_delay_is_for_the_agents_above_it():
    text = b"User-agent: *\nCrawl-delay: 2\nUser-agent: other\nCrawl-delay: 900"
    assert parse_robots(text, "hivecrawl").crawl_delay == 2


@pytest.mark.parametrize(
    ("status", "allowed"), [(404, True), (403, True), (429, False), (503, False)]
)
def test_the_status_decides_without_the_body(status, allowed):
    robots = robots_from(status, b"User-agent: *\nDisallow: /x", "hivecrawl")
    assert (robots.refusal("http://a.org/x") is None) == allowed


def test_product_token():
    assert product_token("My-Bot/2 (+http://a.org)") == "my-bot"
    assert product_token("Mozilla/5.0 (compatible; hivecrawl/1.0)") == "hivecrawl"


@pytest.mark.parametrize(
    ("headers", "tags", "directives"),
    [
        (["NOINDEX, nofollow"], [], {"noindex", "nofollow"}),
        (["otherbot: noindex, nofollow"], [], set()),
        (["otherbot: noindex", "hivecrawl: nofollow"], [], {"nofollow"}),
        (["unavailable_after: 25 Jun 2010 15:00:00 PST, noindex"], [], {"noindex"}),
        ([], [("robots", "none")], {"noindex", "nofollow"}),
        ([], [("robots", "max-image-preview:none"), ("otherbot", "noindex")], set()),
        ([], [("hivecrawl", "noindex")], {"noindex"}),
    ],
)
def test_page_directives(headers, tags, directives):
    assert page_directives(headers, tags, "hivecrawl") == directives


def refused(body, *paths):
    robots = parse_robots(body, "hivecrawl")
    return [path for path in paths if robots.refusal(resolve("http://a.org", path))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251", "koi8-r"])
def test_a_rule_keeps_its_letters_in_any_encoding(encoding):
    body = "User-agent: *\nDisallow: /поиск # страницы результатов\n".encode(encoding)
    assert refused(body, "/", "/a", "/поиск/1", "/книга") == ["/поиск/1"]


def test_a_legacy_rule_also_matches_by_its_octets():
    body = "User-agent: *\nDisallow: /поиск\nDisallow: /книга?я\n".encode("cp1251")
    shut = ["/%EF%EE%E8%F1%EA", "/%ef%ee%e8%f1%ea", "/книга?%FF"]
    assert refused(body, *shut, "/%EF%EE%E8%F1%EB", "/книга?%FE") == shut


def test_a_stray_byte_changes_no_other_rule():
    body = b"# caf\xe9\nUser-agent: *\n" + "Disallow: /é\nAllow: /é/a".encode()
    assert refused(body, "/", "/é", "/é/a") == ["/é"]
