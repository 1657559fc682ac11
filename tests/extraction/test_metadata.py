"""Bylines, headlines and schema.org items, and which of their changes count."""

import json
import time

import pytest
import yaml

import hivecrawl
from hivecrawl.core.fingerprint import is_same_version
from hivecrawl.exports.markdown import markdown_file
from hivecrawl.extraction.html.metadata.dates import date_of
from hivecrawl.extraction.html.metadata.schema_org import MAX_SIZE

URL = "https://example.org/guides/moths"
PROSE = "<p>Moths come to the lamp on warm nights, and most of them leave again before dawn.</p>"


def read(html, url=URL, **options):
    return hivecrawl.extract(html.encode(), url=url, **options)


def page(before="", after="", head=""):
    return f"<title>Moths</title>{head}<main><h1>Moths</h1>{before}{PROSE}{after}</main>"


def script(data):
    text = data if isinstance(data, str) else json.dumps(data)
    return f'<script type="application/ld+json">{text}</script>'


def signed(document):
    return tuple(document.metadata[key] for key in ("author", "published", "modified"))


@pytest.mark.parametrize(
    ("text", "language", "wanted"),
    [
        ("May 4th, 2021", "", "2021-05-04"),
        ("Tue, 04 May 2021 10:00:00 GMT", "", "2021-05-04"),
        ("4. Mai 2021", "", "2021-05-04"),
        ("4 de mayo de 2021", "", "2021-05-04"),
        ("4 мая 2021 г.", "", "2021-05-04"),
        ("2021年5月4日", "", "2021-05-04"),
        ("04.05.2021", "", "2021-05-04"),
        ("20210504", "", "2021-05-04"),
        ("04/05/2021", "fr", "2021-05-04"),
        ("04/05/2021", "en-US", "2021-04-05"),
        ("04/05/2021", "en", None),
        ("3 days ago", "", None),
        ("May 2021", "", None),
        ("2021-02-30", "", None),
        ("1970-01-01T00:00:00Z", "", None),
    ],
)
def test_dates(text, language, wanted):
    assert date_of(text, language) == wanted


@pytest.mark.parametrize(
    "byline",
    [
        "<p>By Ada Marsh | May 4, 2021</p>",
        "<p>By Ada Marsh on May 4, 2021</p>",
        "<p>Posted on May 4, 2021 by <a href='/ada'>Ada Marsh</a></p>",
        "<p>Posted by Ada Marsh, 4 May 2021</p>",
        "<div><span>Von</span> <span>Ada Marsh</span> · <span>4. Mai 2021</span></div>",
        "<p>Publié le 4 mai 2021 par Ada Marsh</p>",
        "<p>作者：Ada Marsh 发布时间：2021年5月4日</p>",
        "<div><a rel=author href=/a>Ada Marsh</a> <time datetime=2021-05-04>May 4</time></div>",
        """<div><p>Posted</p><div class=post-date><time>May 4, 2021</time></div><p>by</p>
        <p class=post-author>Ada Marsh</p><p>Tags:</p><a rel=tag href=/t>Lamps</a></div>""",
    ],
)
def test_a_byline_moves_to_the_metadata(byline):
    document = read(page(byline))
    assert signed(document) == ("Ada Marsh", "2021-05-04", None)
    assert document.markdown == read(page()).markdown


def test_several_authors_and_an_update():
    byline = """<p class=byline>By <a href=/a>Ada Marsh</a> and <a href=/b>Ben de Vries</a></p>
        <p>Published 4 May 2021, updated 6 June 2022</p>"""
    assert signed(read(page(byline))) == ("Ada Marsh; Ben de Vries", "2021-05-04", "2022-06-06")


def test_a_byline_that_says_more_stays():
    document = read(page("<p class=byline>By Ada Marsh, who has kept the lamp for years</p>"))
    assert document.metadata["author"] == "Ada Marsh"
    assert "By Ada Marsh, who has kept" in document.markdown


def test_a_chosen_box_keeps_its_byline():
    assert "Ada Marsh" in read(page("<p>By Ada Marsh</p>"), content_selector="main").markdown


@pytest.mark.parametrize(
    "text",
    [
        "<p>By default the lamp is off.</p>",
        "<p>By Friday the lamp was cold.</p>",
        "<p>By Christmas Eve the moths had gone.</p>",
        "<p>The lamp was lit on <time datetime=2021-05-04>4 May 2021</time> by the warden.</p>",
        "<p>Support ends on May 4, 2021.</p>",
        "<h2>1.1.0</h2><p>May 4, 2021</p>",
        "<p class=date>3 days ago</p>",
        "<pre><span class=date>2021-05-04</span></pre>",
        "<blockquote>Light.<p class=author>Ada Marsh</p></blockquote>",
        "<div><h2><a href=/bats>Bats</a></h2><time>May 4, 2021</time><p class=author>Ada</p></div>",
        "<div class=comments><p class=author>Ada Marsh</p><time>May 4, 2021</time></div>",
        "<table><tr><th>Release<th>Date<tr><td>1.0<td>2021-05-04<tr><td>1.1<td>2021-06-04</table>",
        "<ul><li>2021-05-04</li><li>2021-06-04</li><li>2021-07-04</li></ul>",
    ],
)
def test_what_is_no_byline(text):
    assert signed(read(page(text))) == (None, None, None)


def test_a_thread_keeps_its_authors():
    post = "<div class=post><p class=author>{}</p>" + PROSE + "</div>"
    document = read(page(post.format("ada") + post.format("ben") + post.format("ada")))
    assert document.metadata["author"] == "ada"
    assert (document.markdown.count("ada"), document.markdown.count("ben")) == (2, 1)


@pytest.mark.parametrize(
    "footer",
    [
        "<div class=docInfo>moths.txt · Last modified: 2021/05/04 10:00 by clerk</div>",
        "<ul><li id=footer-info-lastmod>This page was last edited on 4 May 2021, at 10:00.</ul>",
    ],
)
def test_a_wiki_s_last_edit(footer):
    assert signed(read(page() + footer)) == (None, None, "2021-05-04")


@pytest.mark.parametrize(
    ("head", "url", "wanted"),
    [
        ("<title>Larkfield</title>", URL, "Night moths"),
        ("<title>Larkfield</title>", "https://example.org/", "Larkfield"),
        ("<title>Untitled Document</title>", URL, "Night moths"),
        ("<title>night:moths [Larkfield]</title>", URL, "Night moths"),
        ("<title>Page 4711 | Larkfield</title>", URL, "Night moths"),
        ("<title>Night moths - Insects - Larkfield</title>", URL, "Night moths"),
        ("<title>Top 10</title><meta property=og:title content='Night moths'>", URL, "Night moths"),
        ("<title>Lamps</title>", URL, "Lamps"),
    ],
)
def test_headline(head, url, wanted):
    body = f"<header><h1><a href=/>Larkfield</a></h1></header><h1>Night moths</h1>{PROSE}"
    assert read(head + body, url).title == wanted


def test_a_wiki_s_logo_is_no_headline():
    header = "<header><a href=#text>Skip</a><h1><a href=?id=start>Larkfield</a></h1></header>"
    assert read(f"<title>a:b [Larkfield]</title>{header}<h1>Moths</h1>{PROSE}").title == "Moths"


def test_microdata_and_json_ld():
    product = """<div itemscope itemtype="https://schema.org/Product"><b itemprop=name>Lamp</b>
        <img itemprop=image src=/lamp.png><p itemprop=offers itemscope
        itemtype="https://schema.org/Offer"><span itemprop=price content=9.50>€9,50</span></div>"""
    graph = {"@context": "https://schema.org", "@graph": [{"@type": "Event", "name": "A &amp; B"}]}
    assert read(page(product, head=script(graph))).metadata["data"] == [
        {"@type": "Event", "name": "A & B"},
        {
            "@type": "Product",
            "name": "Lamp",
            "image": "https://example.org/lamp.png",
            "offers": {"@type": "Offer", "price": "9.50"},
        },
    ]


def test_reviews_do_not_crowd_out_the_price():
    reviews = [{"reviewBody": f"{number} " * 400} for number in range(1000)]
    item = {"@type": "Product", "review": reviews, "offers": {"price": 9.5}}
    data = read(page(head=script(item))).metadata["data"]
    assert data[0]["offers"] == {"price": 9.5}
    assert len(json.dumps(data)) <= MAX_SIZE


@pytest.mark.parametrize(
    "value",
    ["NaN", "1e999", '"\\ud800\\u0000"', "9" * 400, '{"a":' * 500 + "1" + "}" * 500, '"\\n---\\n"'],
    ids=["nan", "infinite", "unwritable", "huge", "deep", "fence"],
)
def test_data_is_plain_json(value):
    item = f'{{"@type": "Thing", "name": "Lamp", "\\ud800": {value}, "author": {value}}}'
    record = read(page(head=script(item))).record()
    data = record["metadata"]["data"]
    assert b"\\u0000" not in json.dumps(record, allow_nan=False, ensure_ascii=False).encode()
    assert data[0]["name"] == "Lamp"
    assert yaml.safe_load(markdown_file(record).split("\n---\n")[0])["metadata"]["data"] == data


@pytest.mark.parametrize(
    "html",
    [
        "<div class=author itemscope itemprop='a b' itemtype=//schema.org/Thing>x" * 3000,
        "<time class=date>May 4, 2021</time>" * 20_000,
    ],
    ids=["deep", "wide"],
)
def test_hostile_markup_is_quick(html):
    started = time.process_time()
    assert len(json.dumps(read(page(html)).metadata["data"])) <= MAX_SIZE
    assert time.process_time() - started < 10


def product(day, price=9.5, **more):
    item = {"@type": "Product", "dateModified": day, "offers": {"price": price}, **more}
    return read(page(head=script(item))).record() | {"fetched_at": f"{day}T03:00:00Z"}


def test_a_new_price_or_date_is_a_change():
    assert not is_same_version(product("2021-05-04"), product("2021-05-05", price=8))
    old, new = (product("2021-05-04", datePublished=day) for day in ("2020-01-01", "2020-02-02"))
    assert not is_same_version(old, new)
