"""A site's template, learnt in whole crawls."""

from string import ascii_uppercase

import pytest

import hivecrawl
from hivecrawl.cli.wording import status_lines
from hivecrawl.store import queries
from hivecrawl.store.opening import open_store
from tests.support.simulated import Simulation
from tests.support.sites import Reply

PITCH = "Harbour Tools has made gauges on the same quay since 1921, and repairs all it ever sold."
WARNING = "Switch the supply off and wait for a minute before you open the case of any gauge."


def story(number):
    pier = ascii_uppercase[number % 26]
    return "".join(
        f"<p>Gauge {number} reads the depth at pier {pier * part}, and reports it to the duty"
        " officer every ten minutes.</p>"
        for part in (1, 2, 3)
    )


def page(number, frame="strip", pitch=PITCH, extra="", count=25):
    links = "".join(f'<a href="/{n}">gauge {n}</a> ' for n in (2 * number + 1, 2 * number + 2))
    links = links if 2 * number + 2 < count else ""
    return (
        f"<title>Gauge no. {number} ~ Quayside</title><main>"
        f'<div class="{frame}"><a href="/0">summary</a> <a href="/help">help</a></div>'
        f'<div class="{frame}-text">{pitch}</div>'
        f'<div class="text"><h1>The gauge {number}</h1>{story(number)}<h2>Parameters</h2>'
        f"<p>{WARNING}</p><p>It weighs {number} kg, and comes with {links}a bracket.</p>{extra}"
        f"<p>{WARNING}</p></div></main>"
    )


def site(count=25, **how):
    pages = {f"/{n}": page(n, count=count, **how) for n in range(count)}
    return pages | {"/": Reply(status=301, headers={"Location": "/0"})}


@pytest.fixture
def web(tmp_path):
    simulation = Simulation(tmp_path / "project")
    simulation.pages = site()
    return simulation


def texts(records):
    return [(record["url"], record["title"], record["markdown"]) for record in records]


def test_the_frame_leaves_every_page_and_what_repeats_in_the_text_stays(web):
    result = web.crawl()
    assert result.paths == [f"/{n}" for n in range(25)]
    assert len(result.asked) == len(set(result.asked))
    for number, record in enumerate(result.records):
        assert record["title"] == f"Gauge no. {number}"
        assert record["markdown"].startswith(f"# The gauge {number}")
        assert "## Parameters" in record["markdown"]
        assert record["markdown"].count(WARNING) == 2
        assert "http://a.test/help" not in record["links"]


def test_learning_changes_no_request(web):
    alone = Simulation(None)
    alone.pages = web.pages
    unlearnt = alone.crawl(learn=False)
    assert PITCH in unlearnt.records[0]["markdown"]
    assert unlearnt.asked == web.crawl().asked


@pytest.mark.parametrize("most", [1, 2])
def test_one_or_two_pages_are_read_alone(web, most):
    result = web.crawl(max_pages=most)
    assert [PITCH in record["markdown"] for record in result.records] == [True] * most


def test_nothing_is_fetched_only_to_learn(web):
    result = web.crawl(max_pages=4)
    assert result.asked == ["/", "/0", "/help", "/1", "/2", "/3"]
    assert not any(PITCH in record["markdown"] for record in result.records)


def test_a_page_of_another_layout_is_read_alone(web):
    web.pages["/help"] = f"<main><h1>Help</h1><div>{PITCH}</div>{story(99)}</main>"
    assert PITCH in {r["url"]: r["markdown"] for r in web.crawl().records}["http://a.test/help"]


def test_the_user_s_selector_wins(web):
    assert all(PITCH in r["markdown"] for r in web.crawl(content_selector="main").records)


@pytest.mark.parametrize("kill_after", [2, 7, 12, 13, 20])
def test_a_kill_changes_no_record(web, tmp_path, kill_after):
    other = Simulation(tmp_path / "other")
    other.pages = web.pages
    other.crawl(kill_after=kill_after)
    assert texts(other.crawl().records) == texts(web.crawl().records)


def test_a_refresh_keeps_the_template_though_a_notice_in_the_frame_changes(web):
    web.crawl()
    web.pages = site(
        pitch="The shop is closed for the whole of next week, while the quay is tarred."
    )
    web.pages["/20"] = web.pages["/20"].replace("bracket", "clamp")
    web.crawl()
    assert web.kinds() == {"/20": "changed"}


def test_a_redesign_is_learnt_again(web):
    web.crawl()
    web.pages = site(frame="band")
    web.crawl()
    assert web.kinds() == {}


def test_a_failed_run_teaches_nothing(web):
    def status():
        with open_store(web.project, None, write=False) as store, store.snapshot() as connection:
            return status_lines(queries.status(connection))

    web.crawl()
    web.pages = site(count=7, frame="band")
    assert web.crawl().failure
    assert status()[-4:] == [
        "Template of http://a.test, from 10 pages:",
        "  content: main > div.text",
        "  left out where it repeats: main > div.strip, main > div.strip-text",
        '  cut from titles: " ~ Quayside"',
    ]


def test_text_that_one_page_alone_would_lose_is_rescued(web):
    remark = "<p>Unlike the others, gauge {0} must be drained by hand before each winter {0}.</p>"
    for n in range(25):
        web.pages[f"/{n}"] += f'<aside class="sidebar">{remark.format(ascii_uppercase[n])}</aside>'
    assert all("drained by hand" in record["markdown"] for record in web.crawl().records)
    assert not any("drained" in record["markdown"] for record in web.crawl(learn=False).records)


def test_variants_of_one_page_keep_the_text_that_they_share(web):
    links = "".join(f'<a href="/{n}">size {n}</a> ' for n in range(8))
    for n in range(8):
        web.pages[f"/{n}"] = (
            f'<main><div class="top"><h1>Gauge</h1><p>Size {n}, €{n}0</p></div>'
            f'<div class="about">{story(0)}</div><p>{links}</p></main>'
        )
    assert all("reads the depth" in record["markdown"] for record in web.crawl().records)


def test_an_age_alone_leaves_the_stored_version(web):
    web.pages = site(extra="<p>The last reading came 3 minutes ago, at €5.</p>")
    before = texts(web.crawl().records)
    web.pages = site(extra="<p>The last reading came 2 days ago, at €5.</p>")
    web.pages["/3"] = web.pages["/3"].replace("€5", "€6")
    after = texts(web.crawl().records)
    assert web.kinds() == {"/3": "changed"}
    assert after[:3] == before[:3]


def test_a_page_that_hangs_holds_back_no_record_for_long(serve):
    site = serve({"/": page(0), "/1": Reply(seconds=600)})
    with hivecrawl.Crawler(url=site.url, delay_ms=0, timeout=600).crawl() as documents:
        assert next(documents).url == f"{site.url}/"


def test_a_page_comes_before_those_that_it_cites_on_other_hosts(web):
    web.pages["/0"] = page(0, extra='<p>See <a href="http://b.test/">the tables</a> too.</p>')
    web.pages["http://b.test/"] = "<main><h1>Tables</h1><p>High water is at noon.</p></main>"
    paths = web.crawl(accept="b.test").paths
    assert (paths[0], "http://b.test/" in paths) == ("/0", True)
