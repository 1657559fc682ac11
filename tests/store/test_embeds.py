"""What a saved page embeds comes before further pages, and max_pages does not stop it."""

from tests.support.sites import page, redirect, text

MIRROR = {"assets": "all", "learn": False}
PARTS = {"/s.css", "/more.css", "http://b.test/font", "/moved", "http://b.test/real", "/big"}
PARTS |= {"/frame", "/in-frame"}


def fill(web):
    embeds = '<img src="/moved"><img src="/big"><iframe src="/frame"></iframe>'
    web.pages = {
        "/": page("Home", "/a", "/b", "/c", "/big", "http://b.test/page"),
        "/a": page("A", head='<link rel="stylesheet" href="/s.css">', extra=embeds),
        "/b": page("B", extra='<img src="/of-b">'),
        "/c": page("C"),
        "/s.css": text('@import "more.css";', "text/css"),
        "/more.css": text("@font-face { src: url(http://b.test/font) }", "text/css"),
        "/moved": redirect("http://b.test/real"),
        "/frame": page("Frame", extra='<img src="/in-frame">'),
    }
    for url in ("http://b.test/font", "http://b.test/real", "/big", "/in-frame", "/of-b"):
        web.pages[url] = text("bytes", "image/png")


def test_the_last_page_under_the_cap_is_whole(web):
    fill(web)
    result = web.crawl(max_pages=2, **MIRROR)
    assert sorted(result.asked) == sorted({"/", "/a"} | PARTS)
    assert (result.failure, result.paths) == (None, ["/", "/a"])
    web.crawl(max_pages=20, **MIRROR)
    assert set(web.export()) == {"/", "/a", "/b", "/c", "/frame"}
    assert web.crawl(max_pages=2, **MIRROR).failure is None and "/frame" in web.export()


def test_a_run_that_was_killed_past_the_cap_goes_on_with_the_embeds(web):
    fill(web)
    assert web.crawl(kill_after=2, max_pages=2, **MIRROR) is None
    assert set(web.crawl(max_pages=2, **MIRROR).asked) == PARTS


def test_embeds_come_before_the_pages_that_were_found_earlier(web):
    names = [f"/p{number}" for number in range(40)]
    web.pages = {name: page(name, extra=f'<img src="{name}.png">') for name in names}
    web.pages |= {f"{name}.png": text("bytes", "image/png") for name in names}
    web.pages["/"] = page("Home", *names)
    result = web.crawl(assets="site", max_pages=36)
    assert result.asked.index("/p0.png") < result.asked.index("/p34")
    assert result.paths == ["/", *names[:35]]
    assert {f"{name}.png" for name in names[:35]} <= set(result.asked)
