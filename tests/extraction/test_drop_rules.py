"""For each rule that drops or equates text, an ordinary page whose text must survive it."""

import pytest

import hivecrawl

ONE = "The crew checks the ramp, the lights and the radio before any vehicle comes aboard."
TWO = "In a strong wind the master may hold the boat for an hour, and the office calls drivers."
THREE = "Bicycles travel free, but must be tied to the rail because of the swell off the point."
WARNING = (
    "Never open the bow door while the boat is moving, whatever the passengers may ask of you."
)
TEXT = f"<p>{ONE}</p><p>{TWO}</p>"
MENU = "".join(f'<div class="item"><a href="/{n}">Page {n}</a></div>' for n in range(30))
LINKS = "".join(f'<li><a href="/mod_{n}">mod_{n}</a></li>' for n in range(8))


def plain(content):
    """Its landmark decides."""
    return f"<title>Ferry</title><main><h1>Ferry</h1>{content}</main>"


def themed(content):
    """The model decides."""
    page = f'<div class="menu">{MENU}</div><div class="page"><h1>Ferry</h1>{content}</div>'
    return f'<title>Ferry</title>{page}<div class="footer"><a href="/legal">Legal</a></div>'


def section(title, content):
    return f'<div class="section"><h2>{title}</h2>{content}</div>'


def thread(*posts):
    boxes = (
        f'<div class="post"><div class="author"><a href="/u/{name}">{name}</a></div>'
        f'<div class="post-body">{said}</div></div>'
        for name, said in posts
    )
    return themed("".join(boxes))


def markdown(html):
    return hivecrawl.extract(html.encode(), "https://example.org/t", "text/html").markdown


KEPT = {
    "an article that a script makes visible": (
        f'<div style="visibility: hidden; opacity: 0">{TEXT}</div>',
        TWO,
    ),
    "a paragraph that fades in": (f'{TEXT}<p style="visibility:hidden">{THREE}</p>', THREE),
    "an article that a script displays": (
        f'<p>By the crew</p><div id="text" style="display:none">{TEXT}<p>{THREE}</p></div><p>End',
        THREE,
    ),
    "a figure named like a line number": (
        f'{TEXT}<div>The result is <span class="ln">42</span> units.</div>',
        "The result is 42 units.",
    ),
    "a bus line": (
        f'{TEXT}<ul><li><span class="line-number">42</span> to the airport</li></ul>',
        "42 to the airport",
    ),
    "bus lines in a table": (
        f'{TEXT}<table><tr><td class="line-no">42<td>Airport<tr><td class="line-no">7<td>Quay'
        "</table>",
        "| 42 | Airport |",
    ),
    "status codes beside a code block": (
        f"{TEXT}<table><tr><td>401 403<td><pre>denied\nask again</pre></table>",
        "401 403",
    ),
    "a table of related pages in a section": (
        section("Modules", f'<table class="related"><tr><th>A<th>B<tr><td><ul>{LINKS}</ul></table>')
        + section("Ramp", f"{TEXT}<pre>ramp --down</pre>")
        + section("Bicycles", f"<p>{THREE}</p>"),
        "mod_7",
    ),
    "a table of links between paragraphs": (
        f"{TEXT}<table><tr><th>A<th>B<tr><td><ul>{LINKS}</ul></table><p>{THREE}</p>",
        "mod_7",
    ),
    "equal cells for phone and desktop": (
        f'{TEXT}<table><tr><th>Feature<th>Phone<th>Desktop<tr><td>Sync<td class="mobile">Yes'
        '<td class="desktop">Yes</table>',
        "| Sync | Yes | Yes |",
    ),
    "what holds for phones alone": (
        f'{TEXT}<p class="mobile">Tickets are shown offline.</p>'
        '<p class="desktop">Tickets are not shown offline.</p>',
        "Tickets are shown offline.",
    ),
    "the hour of an event": (f'<p class="date">4 March 2026, 7:30 pm</p>{TEXT}', "7:30 pm"),
    "the time that a recipe takes": (
        f'<p class="entry-meta">By Ann Lee | 45 min</p>{TEXT}',
        "45 min",
    ),
    "a code block's title that opens with a verb": (
        f'{TEXT}<pre><div class="title">Run as root</div><code>ramp --down</code></pre>',
        "Run as root",
    ),
    "a correction in the article's footer": (
        f"<article>{TEXT}<footer><p>Correction: {THREE}</p></footer></article>",
        THREE,
    ),
    "related work": (
        f'<section class="intro"><h2>Aim</h2>{TEXT}</section>'
        f'<section class="related-work"><h2>Earlier studies</h2><p>{THREE}</p></section>',
        THREE,
    ),
    "a last section about cookies": (
        f'{TEXT}<div class="cookies"><h2>Cookies</h2><p>{THREE}</p></div>',
        THREE,
    ),
    "a warning for the eye": (f'{TEXT}<p aria-hidden="true">{THREE}</p><p>{WARNING}</p>', THREE),
    "a column that says the same in each row": (
        f"{TEXT}<table><tr><th>Day<th>Seats<tr><td>Monday<td><button disabled>Sold out</button>"
        "<tr><td>Friday<td><button disabled>Sold out</button></table>",
        "| Friday | Sold out |",
    ),
    "a sign that links to its meaning": (
        f'{TEXT}<table><tr><th>Sign<th>Use<tr><td><a href="/signs#hash">#</a><td>Comment</table>',
        "#](https://example.org/signs#hash)",
    ),
    "a table of cookies": (
        f'{TEXT}<table class="cookie-table"><tr><th>Name<th>Life<tr><td>sid<td>1 day</table>',
        "| sid | 1 day |",
    ),
    "cells and rows named like boilerplate": (
        f'{TEXT}<table><tr><th>Map<th>Owner<tr><td>Bay<td class="copyright">Ann Lee'
        '<tr class="footer"><td>Total<td>1</table>',
        "| Bay | Ann Lee |\n| Total | 1 |",
    ),
    "a rating that is drawn as stars": (
        f'{TEXT}<p>Rated <i class="stars" aria-hidden="true"></i><i class="sr-only">4 of 5</i></p>',
        "4 of 5",
    ),
    "a countdown": (f"{TEXT}<ol reversed><li>Bronze<li>Silver<li>Gold</ol>", "2. Silver\n1. Gold"),
    "a term with a tooltip": (
        f'{TEXT}<p>Bring <span class="tooltip-text" title="Any kind">a passport</span> along.</p>',
        "Bring a passport along.",
    ),
}


@pytest.mark.parametrize("layout", [plain, themed])
@pytest.mark.parametrize(("content", "text"), KEPT.values(), ids=KEPT)
def test_the_text_is_kept(layout, content, text):
    assert text in markdown(layout(content))


REPEATS = {
    "under headings of the same name": section("Mates", f"<h3>Duty</h3><p>{ONE}</p><p>{WARNING}")
    + section("Masters", f"<h3>Duty</h3><p>{TWO}</p><p>{WARNING}"),
    "in a reference without headings": f"<p><b>open()</b><p>{ONE}<p>{WARNING}"
    f"<p><b>close()</b><p>{TWO}<p>{WARNING}",
}


@pytest.mark.parametrize("content", REPEATS.values(), ids=REPEATS)
def test_a_paragraph_is_kept_each_time_that_it_is_said(content):
    assert markdown(themed(content)).count(WARNING) == 2


def test_an_aside_without_links_in_the_main_landmark_is_kept():
    assert "9 to 17" in markdown(plain(f"{TEXT}<aside><h3>Hours</h3><p>9 to 17</p></aside>"))


def test_a_last_paragraph_about_copyright_is_no_footer():
    last = "You may print the timetable for your guests, as long as it keeps the © sign."
    assert last in markdown(f"<title>Ferry</title><h1>Ferry</h1>{TEXT}<p>{last}</p>")


def test_one_answer_given_to_two_people_is_kept_twice():
    html = thread(("ann", ONE), ("mod", WARNING), ("bob", TWO), ("mod", WARNING), ("cy", THREE))
    assert markdown(html).count(WARNING) == 2


def test_a_quotation_that_differs_from_an_earlier_post_is_kept():
    old, new = (f"The timetable says that the last boat leaves the quay at {n}." for n in (9, 11))
    html = thread(("ann", old), ("bob", f"<blockquote>{new}</blockquote>{ONE}"), ("cy", TWO))
    assert new in markdown(html)


def test_an_editors_review_of_a_product_is_its_text():
    data = '<script type="application/ld+json">{"@type": "Product", "name": "Ferry"}</script>'
    review = f'<div class="review-body"><p>{THREE}</p><p>{WARNING}</p></div>'
    assert WARNING in markdown(data + themed(TEXT + review))


def test_a_short_page_that_needs_no_javascript_is_no_shell():
    line = "This site works without JavaScript."
    assert line in markdown(plain(f'<p>{line}</p><script src="a.js"></script>'))


def test_a_reply_written_within_a_quotation_is_kept():
    reply = "Only on Sundays, as far as I know, and never during the winter."
    said = f"<p>{ONE}<p>{TWO}<p>{WARNING}"
    html = thread(
        ("ann", said), ("bob", f"<blockquote>{said}<p>{reply}</blockquote>No."), ("cy", THREE)
    )
    assert reply in markdown(html)


def test_the_discussion_under_a_link_is_the_page():
    links = "".join(f'<a href="/{n}">Another copy of this story</a> ' for n in range(5))
    posts = [("ann", ONE), ("bob", "Agreed."), ("cy", TWO)]
    comments = "".join(
        f'<div class="comment"><div class="byline"><a href="/u/{name}">{name}</a></div>'
        f'<div class="text"><p>{said}</p></div></div>'
        for name, said in posts
    )
    assert "Agreed." in markdown(
        themed(f'<div>{links}</div><div class="comments">{comments}</div>')
    )
