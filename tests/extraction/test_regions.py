"""A box's name is a hint. Where it stands in the text decides."""

import pytest

import hivecrawl
from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.parse import parse
from hivecrawl.extraction.html.select.outline import outline_of
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.select.rules import judge
from hivecrawl.extraction.html.select.verdicts import Evidence, Method

FIRST = "<p>The valve opens for five minutes whenever the probe reports that the bed has dried out."
LAST = "<p>In a wet month the controller may do nothing for days, which is just as it should be."
NOTE = "White crusts make a probe read wet, so wipe it with vinegar in spring."
MENU = '<ul><li><a href="/tides">Tide tables</a><li><a href="/fares">Fares</a></ul>'
PAGES = {
    "plain": "<div>{}</div>",
    "landmark": "<main>{}</main>",
    "many boxes": "<div>" * 30 + "{}" + "</div>" * 30,
}


def markdown(html):
    return hivecrawl.extract(html.encode(), url="https://example.org/guide").markdown


def by_scores(regions, scores, declared):
    return judge(Evidence(Method.MODEL, regions, declared, scores=scores)).kept


@pytest.fixture(params=PAGES.values(), ids=PAGES)
def page(request):
    return lambda body: markdown("<title>Valves</title>" + request.param.format(body))


@pytest.mark.parametrize("name", ["related-objects", "comments", "cookie-age", "footer", "ads"])
def test_a_section_stays_whatever_its_id(page, name):
    text = page(f"""<h1>Valves</h1>{FIRST}<div class=section id=setup><h2>Setup</h2>{LAST}</div>
        <div class=section id=s-{name}><h2>Next</h2><p>{NOTE}<pre>valve.open()</pre></div>""")
    assert NOTE in text
    assert "valve.open()" in text


@pytest.mark.parametrize(
    "note",
    [
        f"<div class=sidebar><p><b>Tip</b><p>{NOTE}</div>",
        f'<aside class=x-aside><div class="x-aside__content"><p>{NOTE}</div></aside>',
        f"<p id=cookie-jar>{NOTE}</p>",
    ],
)
def test_a_note_among_paragraphs_stays(page, note):
    assert NOTE in page(f"<h1>Valves</h1>{FIRST}{note}{LAST}")


def test_a_wrapper_is_not_its_sidebar(page):
    text = page(f"""<h1>Valves</h1><div class=layout-with-sidebar>
        <div>{FIRST}<p>{NOTE}{LAST}</div><div class=sidebar>{MENU}</div></div>""")
    assert NOTE in text
    assert "Tide tables" not in text


@pytest.mark.parametrize(
    "boilerplate",
    [
        f"<div class=sidebar><h2>About me</h2><p>{NOTE}</div>",
        f"<section id=comments><h2>Comments</h2><div class=comment><p>{NOTE}</div></section>",
    ],
)
def test_prose_beside_the_text_is_still_boilerplate(boilerplate):
    story = f"<section><h1>Valves</h1>{FIRST}{LAST}</section>"
    assert NOTE not in markdown(f"<main>{story}{boilerplate}</main>")


def test_a_list_of_links_under_the_text_is_content(page):
    assert "Tide tables" in page(f"<h1>Valves</h1><div>{FIRST}{LAST}</p>{MENU}</div>")


def test_the_prose_is_kept_where_the_model_keeps_none_of_it():
    html = "<div>" * 30 + f"<h1>Valves</h1><div>{FIRST}<p>Short.{LAST}</div><nav>{NOTE}</nav>"
    regions = Regions(outline_of(parse(html).body, set()), "Valves")
    assert by_scores(regions, [0.9, 0, 0, 0, 0], Declared()) == [True, True, True, True, False]


@pytest.mark.parametrize(
    "container",
    [
        "<main><article class=md-content__inner></article></main>",
        "<main><article class=md-content__inner><h1>Home</h1></article></main>",
        "<div class=vp-doc><div></div></div>",
    ],
)
def test_a_front_page_has_its_text_outside_the_container(container):
    text = markdown(f"<nav>{MENU}</nav><section><h1>Valves</h1><p>{NOTE}</section>{container}")
    assert text.startswith(f"# Valves\n\n{NOTE}")


def test_a_heading_above_a_greater_one_stays_with_the_text_around_it():
    html = "<div>" * 30 + f"<div>{FIRST}</div><div><h4>open()</h4><h3>Types</h3></div><div>{LAST}"
    regions = Regions(outline_of(parse(html).body, set()), "Valves")
    assert by_scores(regions, [0.9, 0.1, 0.9, 0.9], Declared()) == [True] * 4


@pytest.mark.parametrize("term", ["sameSiteCookies", "related_name", "footerHeight"])
def test_a_row_stays_if_its_id_is_its_term(page, term):
    row = f"<tr id=option-{term}><td><code>{term}</code><td>{NOTE}"
    assert NOTE in page(f"<h1>Valves</h1>{FIRST}{LAST}<table><tr><th>Name<th>Use{row}</table>")


def test_a_long_legal_footer_is_not_the_text_of_a_short_page():
    legal = "© 2020 The Valve Company. " + "All names are the marks of their owners. " * 9
    text = markdown(f"<h1>Members</h1><ul><li>open()<li>shut()</ul><div class=footer><p>{legal}")
    assert text == "# Members\n\n- open()\n- shut()"


@pytest.mark.parametrize(
    "twice",
    [
        f'<ul><li><a href="#a">{NOTE}</a></ul><h2 id="a">{NOTE}</h2>',
        f"<table><tr><td>a<td><p>{NOTE}<tr><td>b<td><p>{NOTE}</table>",
        f"<div class=prop><h3>a</h3><p>{NOTE}</div><div class=func><h3>b</h3><p>{NOTE}</div>",
    ],
    ids=["contents", "cells", "sections"],
)
def test_a_reference_may_say_a_thing_twice(twice):
    html = "<div>" * 30 + f"<h1>Valves</h1>{FIRST}{twice}{LAST}"
    regions = Regions(outline_of(parse(html).body, set()), "Valves")
    assert all(by_scores(regions, [0.9] * len(regions.sizes), Declared()))


def test_a_manual_keeps_definitions_that_stand_before_most_of_its_text():
    rest = "".join(f"<pre>open({bed})</pre>{LAST} Bed {bed}." for bed in range(30))
    html = "<div>" * 30 + f"<div>{FIRST}</div><div><dl><dt>bed<dd>A plot.</dl></div><div>{rest}"
    regions = Regions(outline_of(parse(html).body, set()), "Valves")
    assert all(by_scores(regions, [0.9, 0.1, 0.1, *[0.9] * 60], Declared()))


def test_linked_teasers_after_a_story_go_however_well_they_read():
    story = "".join(f"{FIRST} Bed {bed}." for bed in range(8))
    teasers = "".join(f'<div><a href="/{day}">{NOTE} Day {day}.</a></div>' for day in range(8))
    html = "<div>" * 30 + f"<article><h1>Valves</h1>{story}</article><div>{teasers}</div>"
    regions = Regions(outline_of(parse(html).body, set()), "Valves")
    declared = Declared(things=[{"@type": "NewsArticle"}])
    assert by_scores(regions, [0.99] * 9 + [0.95] * 8, declared) == [True] * 9 + [False] * 8
