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


def omissions_of(html, **options):
    return explain_html(html.encode(), URL, "text/html", ExtractOptions(**options))[1]


def markdown_with(flags, html, **options):
    words = shlex.split(flags)
    given = zip(words[::2], words[1::2], strict=True)
    options |= {flag[2:].replace("-", "_"): value or None for flag, value in given}
    return read_html(html.encode(), URL, "text/html", ExtractOptions(**options)).markdown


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


@pytest.mark.parametrize(("why", "html", "options"), CASES, ids=[case[0].name for case in CASES])
def test_each_cause_is_told_and_its_advice_brings_the_text_back(why, html, options):
    before = markdown_with("", html, **options)
    (omission,) = [o for o in omissions_of(html, **options).omissions if "Zebra" in o.text]
    after = markdown_with(omission.advice, html, **options)
    assert omission.cause == why and "Zebra" not in before and "Zebra" in after
    assert set(before.split()) <= set(after.split())
    assert "Zebra" in markdown_with(f"--content-selector {shlex.quote(omission.place)}", html)


def test_omissions_are_few_and_short_and_their_sizes_add_up():
    boxes = "".join(f"<div class={name}>{name * 1000}</div>" for name in "abcdefghijkl")
    report = omissions_of(SPHINX + boxes)
    *largest, rest = report.omissions
    assert [(len(o.text), o.size) for o in largest] == [(LONGEST_TEXT, 1000)] * MOST_OMISSIONS
    assert (rest.cause, rest.size) == (Why.REST, 4000)
    assert (report.kept, report.shown) == (24, 12_024)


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
    report = json.loads(run.stdout)
    assert (report["kept"], report["omissions"][0]["cause"]) == (0, Why.SELECTOR)
    assert "It gives no document" in run.stderr


def test_a_rule_is_named_for_what_it_dropped():
    posts = "".join(
        f"<div class=post><div class=author><a href=/u/{name}>{name}</a></div>"
        f"<div class=body><p>{name} says: {SENTENCE}</p>{more}</div></div>"
        for name, more in (("ada", "<div class=signature>Zebra</div>"), ("ben", ""), ("cy", ""))
    )
    for around in ("<main>{}</main>", "<div></div>" * 30 + "{}"):
        html = around.format(f"<h1>Tides</h1>{posts}")
        (omission,) = omissions_of(html).omissions
        assert (omission.cause, omission.text) == ("the rule drop_signatures_and_quotes", "Zebra")
        assert "Zebra" in markdown_with(omission.advice, html)


def test_a_platforms_boilerplate_is_told_from_what_lies_outside_its_container():
    html = "<p>Yak</p><article class=doc><p>Tides.</p><aside class=toc>Zebra</aside></article>"
    causes = {omission.text: omission.cause for omission in omissions_of(html).omissions}
    assert causes == {"Yak": Why.OUTSIDE_CONTAINER, "Zebra": Why.BOILERPLATE}
