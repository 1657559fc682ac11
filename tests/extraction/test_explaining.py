import json
import shlex

import pytest

from hivecrawl.core.omissions import Why
from hivecrawl.core.pages import ExtractOptions
from hivecrawl.extraction.html.explain.omissions import LONGEST_TEXT, MOST_OMISSIONS, explain_html
from hivecrawl.extraction.html.read import read_html
from tests.support.runs import in_this_process
from tests.support.sites import page

URL = "http://a.test/"
SENTENCE = "The tide comes in twice a day, and the harbour fills slowly from the western channel. "
SPHINX = '<div class="body" role="main"><h1>Tides</h1><p>It is about water.</p></div>'
STORY = "".join(f"<p>Part {n}. {SENTENCE * 3}</p>" for n in range(6))


def omissions_of(html, **choice):
    return explain_html(html.encode(), URL, "text/html", ExtractOptions(**choice))[1]


def markdown_with(flags, html, **choice):
    words = shlex.split(flags)
    given = zip(words[::2], words[1::2], strict=True)
    choice |= {flag[2:].replace("-", "_"): value or None for flag, value in given}
    return read_html(html.encode(), URL, "text/html", ExtractOptions(**choice)).markdown


CASES = [
    (Why.BOILERPLATE, page("Tides", menu='<nav><a href="/z">Zebra</a></nav>'), {}),
    (Why.HIDDEN, page("Tides", extra="<p hidden>Zebra</p>"), {}),
    (Why.HIDDEN, page("Tides", extra="<div hidden><p style='display:none'>Zebra</p></div>"), {}),
    (Why.CONTROL, page("Tides", extra="<p>A word. <button class=copy>Zebra</button></p>"), {}),
    (Why.SELECTOR, page("Tides", extra="<p class=ad>Zebra</p>"), {"drop_selector": ".ad"}),
    (Why.SELECTOR, page("Tides", extra="<ul><li>Zebra</ul>"), {"content_selector": "h1, p"}),
    (Why.OUTSIDE_CONTAINER, f'{SPHINX}<div class="it\'s" id=post-123>Zebra</div>', {}),
    (Why.OUTSIDE_MAIN, page("Tides") + "<div class=after>Zebra</div>", {}),
    (
        Why.MODEL,
        f"<div><a href=/z>Zebra</a> <a href=/y>Yak</a></div><div><h1>Tides</h1>{STORY}",
        {},
    ),
    (Why.METADATA, f"<article><h1>Tides</h1><p class=byline>By Ada Zebra</p>{STORY}</article>", {}),
]


@pytest.mark.parametrize(("why", "html", "choice"), CASES, ids=[case[0].name for case in CASES])
def test_each_cause_is_told_and_its_advice_brings_the_text_back(why, html, choice):
    before = markdown_with("", html, **choice)
    (omission,) = [o for o in omissions_of(html, **choice).omissions if "Zebra" in o.text]
    after = markdown_with(omission.advice, html, **choice)
    assert omission.cause == why and "Zebra" not in before and "Zebra" in after
    assert set(before.split()) <= set(after.split())
    assert "Zebra" in markdown_with(f"--content-selector {shlex.quote(omission.place)}", html)


def test_omissions_are_few_and_short_and_their_sizes_add_up():
    boxes = "".join(f"<div class={name}>{name * 1000}</div>" for name in "abcdefghijkl")
    account = omissions_of(SPHINX + boxes)
    *largest, rest = account.omissions
    assert [(len(o.text), o.size) for o in largest] == [(LONGEST_TEXT, 1000)] * MOST_OMISSIONS
    assert (rest.cause, rest.size) == (Why.REST, 4000)
    assert (account.kept, account.shown) == (24, 12_024)


def test_a_page_is_thin_if_it_lost_its_prose_but_not_if_it_is_short():
    menu = "".join(f"<a href=/{n}>{SENTENCE}</a>" for n in range(50))
    assert not omissions_of(f"<nav>{menu}</nav>{SPHINX}").is_thin
    assert omissions_of(f"<p class=lead>Water.</p>{STORY}", content_selector=".lead").is_thin
    assert omissions_of("<main><h1>Tides</h1></main>").is_thin


def test_the_command_explains_a_file_safely(tmp_path):
    (tmp_path / "p.html").write_text(page("Tides", extra="<p hidden>Ze\x1b[2Jb\u202era</p>"))
    words = ["extract", "p.html", "--url", URL, "--explain"]
    run = in_this_process(words, tmp_path / "none", cwd=tmp_path)
    assert "5 characters: hidden text\n  where:   main > p\n  text:    Zebra\n" in run.stdout


def test_the_command_explains_a_url_that_gives_no_document(serve, cli):
    site = serve({"/": page("Tides")})
    run = cli("extract", site.url, "--explain", "--json", "--drop-selector", "main")
    account = json.loads(run.stdout)
    assert (account["kept"], account["omissions"][0]["cause"]) == (0, Why.SELECTOR)
    assert "It gives no document" in run.stderr
