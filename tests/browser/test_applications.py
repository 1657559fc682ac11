"""Applications built with Radix, MUI, TanStack Virtual and react-window are read whole."""

import json
import re

import pytest

from tests.support.sites import Reply, text

pytestmark = pytest.mark.slow

STYLES = """.box { height: 400px; overflow: auto } .tall { height: 200px }
.notice { position: fixed; bottom: 0 }"""
ROUTES = {
    "radix": ("help", "shop"),
    "mui": ("guide",),
    "lists": ("boxed", "whole", "windowed", "feed", "lazy"),
}
ITEMS = [f"Item {number}" for number in range(1, 13)]


@pytest.fixture
def site(serve, bundles):
    pages = {"/site.css": text(STYLES, "text/css")}
    for name, routes in ROUTES.items():
        pages[f"/{name}.js"] = text(bundles[name], "text/javascript; charset=utf-8")
        head = '<title>Harbour Ferries</title><link rel="stylesheet" href="/site.css">'
        shell = f'<!doctype html>{head}<div id="root"></div><script src="/{name}.js"></script>'
        pages |= {f"/{route}": shell for route in routes}
    for number in range(3):
        part = {"items": ITEMS[4 * number : 4 * number + 4], "more": number < 2}
        pages[f"/api/items?page={number + 1}"] = text(json.dumps(part), "application/json")
    pages["/api/note"] = Reply("The log is checked by the crew every evening.", seconds=0.5)
    return serve(pages)


def checked(markdown):
    return re.findall(r"(The \w+|Item \d+) is checked", markdown)


def test_radix_accordions_and_tabs_within_each_other(site, render):
    page = render(f"{site.url}/help")
    said = re.findall(r"the (\w+)\?|The (\w+) is checked|\*\*(\w+)\*\*", page.markdown)
    assert " ".join(map("".join, said)) == (
        "ramp ramp radio radio Deck rail rail Lounge lift lift kettle kettle Notes log ticket"
    )
    assert page.title == "Help"
    assert "incomplete" not in page.metadata


def test_mui_panels_are_known_by_their_effect(site, render):
    page = render(f"{site.url}/guide")
    things = [f"The {name}" for name in ("ramp", "radio", "rail", "hatch", "lift")]
    assert checked(page.markdown) == [*things, *ITEMS, "The gangway"]
    assert "**Lounge**\n\nThe lift" in page.markdown


@pytest.mark.parametrize("route", ["boxed", "whole", "windowed"])
def test_a_virtual_list_gives_each_row_once(site, render, route):
    page = render(f"{site.url}/{route}")
    rows = ["No sailing" if n % 40 == 8 else f"Item {n}" for n in range(1, 121)]
    assert re.findall(r"No sailing|Item \d+", page.markdown) == rows
    assert "incomplete" not in page.metadata


@pytest.mark.parametrize("route", ["feed", "lazy"])
def test_what_scrolling_loads_is_read(site, render, route):
    markdown = render(f"{site.url}/{route}").markdown
    assert checked(markdown) == ITEMS
    assert "Loading" not in markdown


@pytest.mark.parametrize("account", [{}, {"headers": "Cookie: sid=t0ps3cret"}])
def test_a_crawl_loads_more_and_presses_no_other_button(site, browser, crawl, account):
    run = crawl(f"{site.url}/shop", render="auto", delay_ms=100, **account)
    assert checked(run["/shop"]["markdown"]) == ITEMS
    assert [path for path in site.paths if "api" in path] == [
        f"/api/items?page={number}" for number in (1, 2, 3)
    ]
    assert min(site.gaps) >= 0.1
