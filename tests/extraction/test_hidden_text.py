"""Text that is folded, in a control or out of its place, beside the like that must stay out."""

import json

import pytest

from tests.extraction.test_normalise import (
    HEAD,
    OPENING,
    PARAGRAPHS,
    article,
    middle_of,
    page_of,
    table,
)

SITE = "https://example.org"
NONE = 'style="display:none"'

HIDDEN = {
    "under a question": (
        f"<div><h3>Why?</h3><div {NONE}>Ice.</div><h3>When?</h3><div hidden>May.</div></div>",
        "### Why?\n\nIce.\n\n### When?\n\nMay.",
    ),
    "under a title": (
        f'<div><div class="proof-title">Proof</div><div {NONE}>By ice.</div></div>',
        "Proof\n\nBy ice.",
    ),
    "under a question in a plain box": (
        '<div><div>Why?</div><div style="visibility:hidden">Ice.</div></div>',
        "Why?\n\nIce.",
    ),
    "a question in the type of body copy": (
        '<h3><button class="copy-large">Why?</button></h3>',
        "### Why?",
    ),
    "a gallery's caption": ('<p class="gallery-caption" aria-hidden="true">Ice</p>', "Ice"),
    "for the eye and the ear, with a prefix": (
        '<p class="tw-sr-only">Ice</p><p aria-hidden="true">Ice</p>',
        "Ice",
    ),
    "an icon's label, with a prefix": (
        '<table><tr><th>A<th>B<tr><td>1<td><svg></svg><span class="tw-sr-only">Yes</span></table>',
        f"{HEAD}| 1 | Yes |",
    ),
    "for screen readers, with a prefix": (
        '<p>Ice<i class="tw-sr-only">Save</i> <span class="not-sr-only">melts</span>',
        "Ice melts",
    ),
    "under a toggle": (
        '<div><button aria-expanded="false">Frost</button><div hidden>It stops.</div></div>',
        "Frost\n\nIt stops.",
    ),
    "not all that is under a heading": (f"<h2>Fares</h2><p {NONE}>Thanks!</p>", "## Fares"),
    "a form under a heading": (
        "<div><h2>Fares</h2><div hidden>Your name <input></div></div>",
        "## Fares",
    ),
    "links under a heading": (
        '<div><h2>Fares</h2><div hidden><a href="/a">Sign in</a></div></div>',
        "## Fares",
    ),
    "slides, less their clones": (
        '<div class="slick-slide">One</div><div class="slick-slide" aria-hidden="true">Two</div>'
        '<div class="slick-slide slick-cloned" aria-hidden="true">One</div>',
        "One\n\nTwo",
    ),
    "a box that fades in": ('<p class="wow" style="visibility:hidden">Ice</p>', "Ice"),
    "a box that never does": ('<p style="visibility:hidden">Ice</p>', ""),
    "for the eye and the ear": ('<p class="sr-only">Ice</p><p aria-hidden="true">Ice</p>', "Ice"),
    "further rows": (
        f"<table><tr><th>A<th>B<tr {NONE}><td>1<td>2<tr {NONE}><td colspan=2>No results</table>",
        f"{HEAD}| 1 | 2 |",
    ),
    "hover text": ('<p>A <span class="tool-tip__content">Low dam</span>weir', "A weir"),
    "a hover box": (
        '<div>Sale<div class="tool-tip__content">No returns</div></div>',
        "Sale\n\nNo returns",
    ),
}

CONTROLS = {
    "a clause's end": ("<p>Then press <button>Run</button></p>", "Then press Run"),
    "a teaser's end": ("<p>It floods in <button>Read more</button></p>", "It floods in"),
    "a command to copy": ('<button class="copy"><code>npx ferry</code></button>', "`npx ferry`"),
    "cells, but no actions": (
        "<table><tr><th><button>A</button><i></i><th>B"
        "<tr><td><button>wait</button><td><button>Edit</button>"
        "<tr><td><button>flow</button><td><button>Edit</button></table>",
        f"{HEAD}| wait |  |\n| flow |  |",
    ),
    "a heading": ('<h2><button>Ice</button><a href="#e">#</a></h2><p>a</p>', "## Ice\n\na"),
    "a drawing, but no icon": (
        '<figure><button title="Zoom"><img src="/a.svg" alt="Plan"></button>'
        '<button title="Zoom"><img src="/b.svg" alt="Zoom in"></button></figure>',
        f"![Plan]({SITE}/a.svg)",
    ),
    "fields to read": (
        table('<input readonly value="host">', '<input value="draft">')
        + "<textarea readonly>a\n  b</textarea><textarea readonly><iframe src=a></textarea>",
        f"{HEAD}| host |  |\n\n```\na\n  b\n```",
    ),
    "a heading that is its permalink": (
        '<h2><a class="headerlink" href="#a">Ice</a></h2><p>a</p>'
        '<h2>Fog<a class="headerlink" href="#b">link</a></h2><p>b</p>',
        "## Ice\n\na\n\n## Fog\n\nb",
    ),
    "line numbers that are cited": (
        '<p>See line <span class="lineno">17</span>.</p>'
        '<table><tr><th>A<th>B<tr><td class="line-number">42<td>Leak</table>',
        f"See line 17.\n\n{HEAD}| 42 | Leak |",
    ),
}

PICTURES = {
    "lazy images": (
        '<p><img src="/placeholder.png" data-srcset="/a.jpg 1x">'
        '<img src="data:," nitro-lazy-src="/b"><img src="/lazy.gif" data-url="c.png"></p>',
        f"![]({SITE}/a.jpg)![]({SITE}/b)![]({SITE}/c.png)",
    ),
    "no lazy images": (
        '<p><img data-wp-bind--src="state.src"><img src="/pixel-9.jpg" data-fallback="/a.png"></p>',
        f"![]({SITE}/pixel-9.jpg)",
    ),
    "a blurred preview": (
        '<div><img aria-hidden="true" src="/b.jpg"><picture><img src="/a.jpg"></picture></div>',
        f"![]({SITE}/a.jpg)",
    ),
    "an object": ('<object data="/a.svg" title="Plan"></object>', f"![Plan]({SITE}/a.svg)"),
    "two screenshots": (
        '<p><img class="desktop" src="/a.png" alt="Map">'
        '<img class="mobile" src="/b.png" alt="List"></p>',
        f"![Map]({SITE}/a.png)![List]({SITE}/b.png)",
    ),
    "one in two sizes": (
        '<p><img class="desktop" src="/a.png" alt="Desktop map">'
        '<img class="mobile" src="/b.png" alt="Mobile map"></p>',
        f"![Desktop map]({SITE}/a.png)",
    ),
    "Bulma's copies": (
        '<p class="is-hidden-tablet">Open</p><p class="is-hidden-mobile">Open</p>',
        "Open",
    ),
    "signs": (
        table('<svg><use href="/s.svg#check"></use></svg>', '<svg data-testid="CloseIcon"></svg>'),
        f"{HEAD}| ✓ | ✗ |",
    ),
    "Asciidoctor's tasks": (
        '<ul class="checklist"><li><p><i class="fa fa-check-square-o"></i> Paint</p>'
        '<li><p><i class="fa fa-square-o"></i> Oil</p></ul>',
        "- [x] Paint\n- [ ] Oil",
    ),
    "a player's placeholder": (
        '<div class="youtube-player" data-id="k3"></div>',
        "[Video](https://www.youtube.com/watch?v=k3)",
    ),
}
SAMPLES = HIDDEN | CONTROLS | PICTURES


@pytest.mark.parametrize("name", SAMPLES)
def test_markup_reads_as_in_a_browser(name):
    middle, expected = SAMPLES[name]
    assert middle_of(middle) == expected


def test_an_empty_check_box_is_no_tick():
    drawn = '<input type="checkbox"><span class="checkmark"></span>'
    assert "✓" not in middle_of(table(drawn, '<svg data-testid="CheckBoxOutlineBlankIcon"></svg>'))


@pytest.mark.parametrize(
    ("mark", "after"),
    [
        ('<sup><a href="/#fn1">1</a></sup>', '<footer><p id="fn1">In spring.</p></footer>'),
        ('<sup><a href="#n1">1</a></sup>', '<footer><p><a name="n1">1</a> In spring.</footer>'),
        ('<sup><a href="#ref1">1</a></sup>', '<footer><p id="ref1">In spring.</p></footer>'),
        (
            '<sup id="ref1"><a href="#n1">1</a></sup>',
            '<footer><p id="n1"><sup><a href="#ref1">1</a></sup> In spring.</p></footer>',
        ),
        ('<button aria-controls="n">1</button>', '<div id="n" hidden>In spring.</div>'),
        ("<d-footnote>In spring.</d-footnote>", ""),
        ('<span class="Sidenote_note__a1">In spring.</span>', ""),
    ],
)
def test_a_note_follows_its_sentence(mark, after):
    sentence, note = middle_of(f"<p>It floods{mark} often.</p>", after).split("\n\n")
    assert sentence.endswith(" often.")
    assert note.endswith("In spring.")


@pytest.mark.parametrize(
    ("head", "attribute", "is_kept"),
    [
        ('<meta property="og:type" content="product">', "", False),
        ("", "data-nosnippet", False),
        ('<meta property="og:type" content="article">', "", True),
    ],
)
def test_small_print_stays_in_the_footer_of_a_shop(head, attribute, is_kept):
    footer = f'<footer><ol {attribute}><li id="fn1">Terms apply.</ol></footer>'
    html = head + article('<p>Half price<sup><a href="#fn1">1</a></sup></p>', footer)
    assert ("Terms apply." in page_of(html).markdown) == is_kept


def test_a_quote_keeps_its_footer_and_the_site_does_not():
    quote = "<blockquote><p>Cross early.</p><footer>Ada Marsh</footer></blockquote>"
    text = f"<div><h1>Ferry</h1><p>{PARAGRAPHS[0]}</p>{quote}<p>{PARAGRAPHS[2]}</p></div>"
    markdown = page_of(f'<section>{text}<footer><a href="/t">Terms</a></footer></section>').markdown
    assert "> Ada Marsh" in markdown
    assert "Terms" not in markdown


TEXT = "".join(f"<p>{text}</p>" for text in PARAGRAPHS)


def declaring(thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script><div id="root"></div>'


WHOLE_PAGES = {
    "behind a dialog": f'<div aria-hidden="true">{TEXT}</div><div role="dialog"></div>',
    "Flarum": f"<main><noscript><div>Best with JavaScript.</div><article>{TEXT}</article></main>",
    "a main entity": declaring({"mainEntity": {"articleBody": PARAGRAPHS}}),
    "a post's text": declaring({"@type": "BlogPosting", "text": TEXT}),
    "Solid's streams": (
        f'<main><p>{OPENING}</p><template id="pl-1"></template>Loading<!--pl-1--></main>'
        f'<template id="1"><p>{PARAGRAPHS[1]}</p><template id="pl-2"></template>Wait<!--pl-2-->'
        f'</template><template id="2"><p>{PARAGRAPHS[2]}</p></template>'
    ),
    "TypeDoc": (
        '<header class="tsd-page-toolbar">Search</header><div><div class="col-content">'
        f'<ul class="tsd-breadcrumb"><li>Up</ul><div class="tsd-comment">{TEXT}</div></div></div>'
    ),
    "Haddock": (
        '<div id="package-header">ferry-1.0</div><div id="content"><div id="synopsis">cross</div>'
        f'{TEXT}<a class="link" href="src/A.html">Source</a></div>'
    ),
}


@pytest.mark.parametrize("name", WHOLE_PAGES)
def test_the_text_of_a_page_is_found(name):
    assert page_of(WHOLE_PAGES[name]).markdown == "\n\n".join(PARAGRAPHS)


def test_a_post_does_not_replace_its_thread():
    post = {"@type": "DiscussionForumPosting", "text": TEXT, "commentCount": 4}
    assert page_of(f'<script src="a.js"></script>{declaring(post)}').needs_scripts
