import pytest

from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.links import crawlable
from hivecrawl.core.policy.traps import is_calendar_step, trap_refusal
from hivecrawl.core.visits import Outlink, Visit
from hivecrawl.extraction.readers import format_of

PAGE = Visit("http://a.org/page", hops="L")


@pytest.mark.parametrize(("hops", "hop"), [("LN", Hop.NEXT_PAGE), ("L", Hop.LINK)])
def test_a_bare_number_is_a_page_only_after_a_further_page(hops, hop):
    source = Visit("http://a.org/story-2.html", hops=hops)
    (outlink,) = crawlable([Outlink("http://a.org/story-3.html", Hop.LINK, False)], source, ())
    assert outlink.hop == hop


@pytest.mark.parametrize(("names", "query"), [(("all",), ""), (("sort", "x"), "?id=1")])
def test_drop_query(names, query):
    outlinks = crawlable([Outlink("http://a.org/x?sort=a&id=1", Hop.LINK)], PAGE, names)
    assert [outlink.url for outlink in outlinks] == [f"http://a.org/x{query}"]


@pytest.mark.parametrize(
    ("path", "is_trap"),
    [
        ("/a/b/a/b/a/b/a/b/x", True),
        ("/x/x/x/x", True),
        ("/a/b/a/c/a/d/a/e/a/f/a/g/a", True),
        ("/" + "x" * 3000, True),
        ("/docs/api/api/api/index.html", False),
        ("/tiles/1/1/1/1/1", False),
    ],
)
def test_repeating_paths(path, is_trap):
    assert bool(trap_refusal(f"http://a.org{path}", "L")) == is_trap


@pytest.mark.parametrize(
    ("source", "target", "is_step"),
    [
        ("/events/2026/12", "/events/2027/01", True),
        ("/events/2026/12/", "/events/2026/12/03", True),
        ("/c?year=2026&month=1", "/c?year=2026&month=1&day=2", True),
        ("/calendar/7", "/calendar/8", True),
        ("/2026/12/first-post", "/2026/12/second-post", False),
        ("/docs/2024.1/ch1.html", "/docs/2024.1/ch2.html", False),
        ("/2026/12/1001", "/2026/12/1002", False),
        ("/calendar.php?m=1&y=2026", "/calendar.php?m=2&y=2026", True),
        ("/notes/2026", "/notes/2027", False),
    ],
)
def test_calendars(source, target, is_step):
    assert is_calendar_step(f"http://a.org{source}", f"http://a.org{target}") == is_step


@pytest.mark.parametrize(
    ("path", "content_type", "body", "expected"),
    [
        ("/x", "TEXT/HTML;Charset=x", b"", "html"),
        ("/x", None, b"<!DOCTYPE html><p>", "html"),
        ("/x.txt", None, b"<p> is a tag", "text"),
        ("/x.md", "text/plain", b"# A", "markdown"),
        ("/x", None, b"\x89PNG\r\n\x1a\n\0", None),
        ("/x", "text/plain", b"%PDF-1.7", None),
        ("/x", "text/plain", "text".encode("utf-16"), "text"),
        ("/x.html", "application/json", b"{}", None),
    ],
)
def test_formats(path, content_type, body, expected):
    assert format_of(f"http://a.org{path}", content_type, body) == expected
