"""The rules for presses, and the "load more" of a page that is not rendered."""

import json

import pytest

from hivecrawl.browser.acting import request_refusal
from hivecrawl.browser.presses import Control, PressRules, press_verdict
from hivecrawl.browser.resources import Asked
from hivecrawl.core.errors import OptionError
from hivecrawl.core.options.model import make_options
from hivecrawl.core.pages import ExtractOptions
from hivecrawl.extraction.html.read import read_html
from tests.support.sites import page

VERDICTS = {
    (
        "more",
        "known",
    ): "Load more|Show 12 more|More posts|Mehr laden|Voir plus|加载更多|Показать ещё",
    ("more", "guess"): "Sýna fleiri|Keep going|Learn more",
    (
        "more",
        None,
    ): "Buy more|Delete more|Add more|Like|Your privacy|In den Warenkorb|Show less|购买",
    ("disclosure", "known"): "Shipping|How to delete your account for good|Read more",
    ("disclosure", "guess"): "Order details|Install on Linux",
    ("disclosure", None): "Add to basket|Menu|Delete|Log out|Subscribe|",
    ("tab", "known"): "Install|DELETE",
    ("tab", None): "Sign out",
}


@pytest.mark.parametrize(("kind", "verdict"), VERDICTS)
def test_which_labels_are_pressed(kind, verdict):
    labels = VERDICTS[kind, verdict].split("|")
    assert {label: press_verdict(Control(kind, label)) for label in labels} == dict.fromkeys(
        labels, verdict
    )


def test_a_heading_is_a_topic_whatever_it_says():
    assert press_verdict(Control("disclosure", "Delete", is_title=True)) == "known"


def asked(path, body=None):
    method, data = ("GET", b"") if body is None else ("POST", json.dumps(body).encode())
    return Asked(f"http://a.org{path}", method, {}, data, False)


@pytest.mark.parametrize(
    ("path", "body", "after_known", "after_guess"),
    [
        ("/api/items?cursor=abc", None, True, True),
        ("/parts/2.json", None, True, True),
        ("/api/feed", {"kind": "news", "page": 2}, True, True),
        ("/api/other", {"offset": 20, "count": 10}, True, True),
        ("/graphql", {"query": "{ a }", "variables": {"after": "x"}}, True, True),
        ("/api/answers/7", None, True, False),
        ("/api/x?size=M", None, True, False),
        ("/api/feed", {"kind": "wish", "page": 2}, False, False),
        ("/api/feed", {"kind": "news"}, False, False),
        ("/api/other", {"count": 1}, False, False),
        ("/api/like?page=2", None, False, False),
        ("/api/posts/7/publish?page=2", None, False, False),
        ("/graphql", {"query": "mutation { a }", "variables": {"page": 1}}, False, False),
    ],
)
def test_which_requests_may_follow_a_press(path, body, after_known, after_guess):
    for verdict, is_sent in (("known", after_known), ("guess", after_guess)):
        rules = PressRules()
        rules.judged(asked("/parts/1.json"))
        rules.judged(asked("/api/feed", {"kind": "news", "page": 1}))
        rules.verdict = verdict
        judged = rules.judged(asked(path, body))
        assert (isinstance(judged, Asked) and not request_refusal(judged, False)) == is_sent


LIST = "<ul>" + "".join(f"<li>Notice {n} tells of the ramp.</li>" for n in range(5)) + "</ul>"


@pytest.mark.parametrize(
    ("markup", "is_incomplete"),
    [
        (f"{LIST}<button>Load more</button>", True),
        (f"{LIST}<p>5 of 30</p><div><a href='#'>Weitere anzeigen</a></div>", True),
        (f"{LIST}<button data-url='/notices?page=2'>Load more</button>", False),
        (f"{LIST}<button>Load more</button><a href='/?page=2'>Next</a>", False),
        (f"{LIST}<button aria-expanded=false>Show more</button>", False),
        (f"{LIST}<button hidden>Load more</button>", False),
        (f"{LIST}<button>Learn more</button>", False),
        ("<p>One.</p><p>Two.</p><p>Three.</p><button>Show more</button>", False),
        (f"</main><nav>{LIST}<button>Load more</button></nav>", False),
    ],
)
def test_an_unrendered_load_more_is_noted(markup, is_incomplete):
    html = page("Notices", extra=markup).encode()
    metadata = read_html(html, "http://a.org/", None, ExtractOptions()).metadata
    assert ("incomplete" in metadata) == is_incomplete


def test_the_summary_names_the_way_to_get_the_rest(serve, crawl):
    site = serve({"/": page("Notices", extra=f"{LIST}<button>Load more</button>")})
    run = crawl(site.url, max_depth=0)
    assert run["/"]["metadata"]["incomplete"] == 'its button "Load more" needs a browser'
    assert "1 page incomplete; -a render=always" in run.stderr


def test_wait_for_needs_a_browser():
    with pytest.raises(OptionError, match="set render to auto or always"):
        make_options({"wait_for": "main"})
