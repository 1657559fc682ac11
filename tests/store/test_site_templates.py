"""A site's template, learnt in whole crawls."""

from string import ascii_uppercase
from zlib import crc32

import pytest

import hivecrawl
from hivecrawl.cli.status_text import status_lines
from hivecrawl.crawling import template_sampling
from hivecrawl.extraction import jobs
from hivecrawl.store import status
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


def test_new_markup_around_the_same_words_is_no_change(web):
    web.crawl()
    web.pages = site(frame="band")
    web.crawl()
    assert web.kinds() == {}


def test_a_failed_run_teaches_nothing(web):
    def lines():
        with open_store(web.project, None, write=False) as store, store.snapshot() as connection:
            return status_lines(status.status(connection))

    web.crawl()
    web.pages = site(count=7, pitch="Closed.")
    assert web.crawl().failure
    assert lines()[-3:] == [
        "Template of http://a.test, from 10 pages:",
        "  left out above the text: summary help",
        "  left out above the text: Harbour Tools has made gauges on the same quay since 1921, …",
    ]


def test_variants_of_one_page_keep_the_text_that_they_share(web):
    links = "".join(f'<a href="/{n}">size {n}</a> ' for n in range(8))
    for n in range(8):
        web.pages[f"/{n}"] = (
            f'<main><div class="top"><h1>Gauge</h1><p>Size {n}, €{n}0</p></div>'
            f'<div class="about">{story(0)}</div><p>{links}</p></main>'
        )
    assert all("reads the depth" in record["markdown"] for record in web.crawl().records)


def shop(*boxes, product=lambda n: n):
    """A page for each box, which stands below its text. A server gives each an ETag."""
    pages, listed = {}, "".join(f'<p>See <a href="/{n}">it</a>.</p>' for n in range(1, len(boxes)))
    for n, box in enumerate(boxes):
        box = box if box.startswith("<") or not box else f"<div><p>{box}</p></div>"
        text = f"<div><h1>Product {product(n)}</h1>{story(product(n))}{listed * (n == 0)}</div>"
        body = f"<main>{text}{box}</main>"
        pages[f"/{n}" if n else "/"] = Reply(body, headers={"ETag": f'"{crc32(body.encode())}"'})
    return pages


def having(line, records):
    return [number for number, record in enumerate(records) if line in record["markdown"]]


def assert_is_as_a_fresh_crawl(web):
    def content(record):
        return [record[name] for name in ("url", "title", "markdown", "links", "content_hash")]

    fresh = Simulation(None)
    fresh.pages = web.pages
    assert list(map(content, web.export().values())) == list(map(content, fresh.crawl().records))


NO_NUTS = "This loaf is free of nuts, and is made in a kitchen that handles none."
PEANUTS = "This loaf contains peanuts, and is not safe for people with a nut allergy."
RECALL = "Recalled: this batch may contain glass. Do not eat it, and bring it back to the shop."


@pytest.mark.parametrize(
    "boxes",
    [
        [NO_NUTS, PEANUTS] * 6,
        [NO_NUTS] * 9 + [PEANUTS] * 3,
        [NO_NUTS] * 9 + [f"<blockquote>{PEANUTS}</blockquote>"],
        [NO_NUTS] * 8 + [""] * 4,
        [NO_NUTS] * 3 + [""],
        [f"<section><h2>Allergens</h2><p>{NO_NUTS}</p></section>"] * 12,
        [f"<blockquote>{NO_NUTS}</blockquote>"] * 12,
        [f"<table><tr><th>Loaf<th>Nuts<tr><td>Rye<td>{NO_NUTS}</table>"] * 12,
    ],
    ids=["half", "one other", "a warning", "two lack it", "few pages", "heading", "quote", "table"],
)
def test_a_fact_below_the_text_stays(web, boxes):
    web.pages = shop(*boxes)
    records = web.crawl().records
    for line in (NO_NUTS, PEANUTS):
        assert having(line, records) == [n for n, box in enumerate(boxes) if line in box]


def test_a_box_within_the_text_stays_though_every_page_has_it(web):
    web.pages = {
        path: reply.body.replace("</div><div><p>", "<div><p>").replace("</main>", "</div></main>")
        for path, reply in shop(*[NO_NUTS] * 12).items()
    }
    assert having(NO_NUTS, web.crawl().records) == list(range(12))


def test_one_page_may_lack_the_boilerplate(web):
    web.pages = shop("", *[PITCH] * 11)
    assert having(PITCH, web.crawl().records) == []


@pytest.mark.parametrize("other", ["This model runs on 110 volts, and on no other supply.", ""])
@pytest.mark.parametrize("usual", [1, 10])
def test_kettles_that_differ_only_in_a_box_are_no_duplicates(web, other, usual):
    boxes = (["This model runs on 230 volts, and on no other supply."] * usual + [other]) * 2
    web.pages = shop("", *boxes, product=lambda n: n and n - (boxes[n - 1] == other))
    assert len(web.crawl().records) == 1 + len(boxes)


def test_two_shops_that_differ_only_in_their_boilerplate_are_no_duplicates(web):
    american = shop(*["All our kettles run on 110 volts, and on no other supply."] * 4)
    web.pages = shop(*["All our kettles run on 230 volts, and on no other supply."] * 4)
    web.pages |= {f"http://b.test{path}": reply for path, reply in american.items()}
    records = web.crawl(url="http://a.test/,http://b.test/").records
    assert (len(records), having("volts", records)) == (8, [])


def test_a_recall_on_three_pages_is_three_changes(web):
    web.pages = shop(*[PITCH] * 16)
    web.crawl()
    web.pages = shop(*[PITCH] * 12, *[RECALL] * 3, PITCH)
    assert having(RECALL, web.crawl().records) == [12, 13, 14]
    assert web.kinds() == dict.fromkeys(["/12", "/13", "/14"], "changed")
    assert_is_as_a_fresh_crawl(web)


def test_an_edit_of_one_section_leaves_the_other_as_it_was(web):
    boxes = [PITCH] * 12 + ["Thank you for reading this post, which you can also get by mail."] * 10
    for edited in ((), range(12, 22), (3, *range(12, 22))):
        web.pages = shop(*boxes, product=lambda n, edited=edited: n + 100 * (n in edited))
        assert having(PITCH, web.crawl().records) == []
    assert web.kinds() == {"/3": "changed"}


def test_a_refresh_equals_a_fresh_crawl_while_the_template_comes_and_goes(web):
    for fifth, count in ((NO_NUTS, 0), (PEANUTS, 13), (NO_NUTS, 0)):
        web.pages = shop(*[NO_NUTS] * 4, fifth, *[NO_NUTS] * 9)
        assert len(having(NO_NUTS, web.crawl().records)) == count
        assert_is_as_a_fresh_crawl(web)


def test_a_page_is_read_once_and_not_again_while_it_is_unchanged(web, monkeypatch):
    read, run = [], jobs.run
    monkeypatch.setattr(jobs, "run", lambda job: read.append(job.url) or run(job))
    web.pages = shop(*[PITCH] * 12)
    for _ in range(2):
        assert having(PITCH, web.crawl().records) == []
        assert len(read) == 12
    assert web.kinds() == {}


def test_large_pages_give_a_refresh_the_same_short_sample(web, monkeypatch):
    web.pages = shop(*[NO_NUTS] * 6, *[PEANUTS] * 6)
    monkeypatch.setattr(template_sampling, "SAMPLE_BYTES", 8 * len(web.pages["/"].body))
    web.crawl()
    web.crawl()
    assert web.kinds() == {}


def test_a_page_that_hangs_holds_back_no_record_for_long(serve):
    site = serve({"/": page(0), "/1": Reply(seconds=600)})
    with hivecrawl.Crawler(url=site.url, delay_ms=0, timeout=600).crawl() as documents:
        assert next(documents).url == f"{site.url}/"


def test_a_page_comes_before_those_that_it_cites_on_other_hosts(web):
    web.pages["/0"] = page(0, extra='<p>See <a href="http://b.test/">the tables</a> too.</p>')
    web.pages["http://b.test/"] = "<main><h1>Tables</h1><p>High water is at noon.</p></main>"
    paths = web.crawl(accept="b.test").paths
    assert (paths[0], "http://b.test/" in paths) == ("/0", True)
