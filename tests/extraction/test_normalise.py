"""Markup of real platforms, each in the middle of an article, and the Markdown that it gives."""

import json
import time

import pytest

from hivecrawl.core.pages import ExtractOptions, Hop
from hivecrawl.extraction.html.read import read_html

OPENING = "The ferry has crossed the river at this bend since the old bridge was washed away."
CLOSING = "When the gauge stands above the red mark, the service stops for the rest of the day."


def page_of(html, **options):
    return read_html(html.encode(), "https://example.org/", None, ExtractOptions(**options))


def article(middle, after=""):
    text = f"<h1>Ferry</h1><p>{OPENING}</p>{middle}<p>{CLOSING}</p>"
    return f"<title>Ferry</title><main><article>{text}</article></main>{after}"


def middle_of(middle, after=""):
    markdown = page_of(article(middle, after)).markdown
    return markdown.removeprefix(f"# Ferry\n\n{OPENING}").replace(f"\n\n{CLOSING}", "").strip()


def masked(text, key=0x4B):
    return bytes([key, *(byte ^ key for byte in text.encode())]).hex()


def table(*cells):
    row = "".join(f"<td>{cell}</td>" for cell in cells)
    return f"<table><tr><th>A</th><th>B</th></tr><tr>{row}</tr></table>"


def katex(inner):
    return f'<span class="katex"><span class="katex-html" aria-hidden="true">{inner}</span></span>'


def stack(kind, *layers, lowered=False):
    spans = "".join(f'<span><span class="pstrut"></span>{layer}</span>' for layer in layers)
    return (
        f'<span class="{kind}"><span class="vlist-t {"vlist-t2" * lowered}"><span class="vlist-r">'
        f'<span class="vlist">{spans}</span><span class="vlist-s">\u200b</span>'
        "</span></span></span>"
    )


HEAD = "| A | B |\n| --- | --- |\n"

OUT_OF_PLACE = {
    "nested boundaries": (
        '<!--$?--><template id="B:0"></template><!--$--><p>Wait</p><!--/$--><p>On</p><!--/$-->',
        '<div hidden id="S:0"><p>One</p><!--$?--><template id="B:1"></template>Wait<!--/$--></div>'
        '<div hidden id="S:1"><p>Two</p></div>',
        "One\n\nTwo",
    ),
    "a segment that a script names": (
        '<p>One</p><template id="P:1"></template><p>Three</p>',
        '<div hidden id="S:a"><p>Two</p></div><script>$RS("S:a","P:1")</script>',
        "One\n\nTwo\n\nThree",
    ),
    "streamed rows": (
        '<table><tr><th>A<th>B</tr><template id="P:2"></template></table>',
        '<table hidden><tbody id="S:2"><tr><td>1<td>2</table>',
        f"{HEAD}| 1 | 2 |",
    ),
    "a boundary that never arrives": (
        '<!--$!--><template id="B:0"></template><p>Fallback</p><!--/$-->',
        "",
        "Fallback",
    ),
    "slots": (
        '<x-card><template shadowrootmode="open"><h2><slot name="t">Untitled</slot></h2><slot>'
        '</slot><p><slot name="end">Default</slot></p></template><p>Body</p>'
        '<span slot="t">Title</span><p slot="none">Unseen</p></x-card>',
        "",
        "## Title\n\nBody\n\nDefault",
    ),
    "a slot passed on to an inner root": (
        '<x-a><template shadowrootmode="closed"><x-b><template shadowroot="open"><blockquote><slot>'
        "</slot></blockquote></template><slot></slot></x-b></template>Deep</x-a>",
        "",
        "> Deep",
    ),
    "an inert template": ("<template><p>Row</p></template>", "", ""),
    "a masked link": (
        f'<p><a href="/cdn-cgi/l/email-protection#{masked("ada@example.org")}"><span data-cfemail='
        f'"{masked("ada@example.org")}">[email&#160;protected]</span></a></p>',
        "",
        "[ada@example.org](mailto:ada@example.org)",
    ),
    "masked inline code": (
        f'<p><code>ssh <a data-cfemail="{masked("git@host.org")}">[email protected]</a></code></p>',
        "",
        "`ssh git@host.org`",
    ),
    "masked markup stays text": (f'<p><a data-cfemail="{masked("<b>")}">x</a></p>', "", r"\<b>"),
    "a broken mask": ('<p><span data-cfemail="zz">masked</span></p>', "", "masked"),
}

STRUCTURE = {
    "a data grid": (
        '<div role="grid"><div role="row"><div role="columnheader"><button>A</button></div><div '
        'role="columnheader">B</div></div><div><div role="row"><span role="rowheader">1</span>'
        '<div><span role="gridcell">2</span></div></div></div></div>',
        f"{HEAD}| 1 | 2 |",
    ),
    "a table of custom elements": (
        '<mat-table role="table"><mat-header-row role="row"><mat-header-cell role="columnheader">A'
        '</mat-header-cell><mat-header-cell role="columnheader">B</mat-header-cell>'
        '</mat-header-row><mat-row role="row"><mat-cell role="cell" aria-colspan="2">1</mat-cell>'
        "</mat-row></mat-table>",
        f"{HEAD}| 1 |  |",
    ),
    "heading levels": (
        '<p role="heading" aria-level="3">Three</p><p>a</p><span role="heading">Two</span>',
        "### Three\n\na\n\n## Two",
    ),
    "a comment is no heading": ('<div role="heading"><p>So do I.</p></div>', "So do I."),
    "a list that draws its numbers": (
        '<div role="list"><div role="listitem"><div>1)</div><div>One<div role="list"><span role='
        '"listitem">In</span></div></div></div><div role="listitem"><div>2)</div>Two</div></div>',
        "1. One\n   - In\n2. Two",
    ),
    "utility blocks": (
        '<p><span class="block">One</span><span class="d-block">Two</span>Three</p>',
        "One  \nTwo  \nThree",
    ),
    "a flex column": (
        '<div class="flex flex-col"><span>Ada</span><span>Pilot</span></div>',
        "Ada  \nPilot",
    ),
    "the page's own sheet": (
        '<style>.row{display:flex}</style><div class="row"><b>size</b><span>int</span></div>',
        "**size** int",
    ),
    "a price in pieces": (
        '<div style="display:flex"><span>$</span><span>19</span><span>.99</span></div>',
        "$19.99",
    ),
    "a grid of code": (
        '<pre><code><span class="flex"><span>foo</span><span>bar</span></span></code></pre>',
        "```\nfoobar\n```",
    ),
    "Tiptap's tasks": (
        '<ul><li data-checked="true"><label><input type="checkbox" checked><span></span></label>'
        "<div><p><b>Paint</b> it</p></div></li></ul>",
        "- [x] **Paint** it",
    ),
    "MkDocs' tasks": (
        '<ul class="task-list"><li><label><input type="checkbox" disabled></label> Paint</li></ul>',
        "- [ ] Paint",
    ),
    "Confluence's tasks": (
        '<ul class="inline-task-list"><li class="checked">Paint</li><li>Oil</li></ul>',
        "- [x] Paint\n- [ ] Oil",
    ),
    "a filter is no task": ('<ul><li><input type="checkbox" name="c"> Red</li></ul>', "- Red"),
    "labelled icons": (
        table('<svg aria-label="Yes"></svg>', "<svg><title>No</title></svg>"),
        f"{HEAD}| Yes | No |",
    ),
    "titled icons": (
        table('<i class="fa fa-star" title="Soon"></i>', '<img src="check.svg" alt="Yes">'),
        f"{HEAD}| Soon | Yes |",
    ),
    "icons with only a name": (
        table('<i class="fas fa-check"></i>', '<span class="material-icons">close</span>'),
        f"{HEAD}| ✓ | ✗ |",
    ),
    "an icon beside words": (
        table('<svg aria-label="Info"></svg> 5 GB', '<img src="/deck.jpg" alt="Deck">'),
        f"{HEAD}| 5 GB | ![Deck](https://example.org/deck.jpg) |",
    ),
    "Bootstrap's copies": (
        '<p class="d-md-none">Open daily</p><p class="d-none d-md-block">Open daily</p>',
        "Open daily",
    ),
    "cards in place of a table": (
        '<div class="md:hidden"><p>A: 1</p><p>B: 2</p></div>'
        f'<div class="hidden md:block">{table(1, 2)}</div>',
        f"{HEAD}| 1 | 2 |",
    ),
    "copies that differ": (
        '<p class="mobile-only">Tap the menu</p><p class="desktop-only">Click the menu</p>',
        "Tap the menu\n\nClick the menu",
    ),
    "Docusaurus' themed images": (
        '<p><img class="themedComponent--light_a" src="/l.png" alt="Map">'
        '<img class="themedComponent--dark_b" src="/d.png" alt="Map"></p>',
        "![Map](https://example.org/l.png)",
    ),
    "GitHub's themed images": (
        '<p><a href="/d"><img src="/d.png#gh-dark-mode-only"></a> '
        '<a href="/l"><img src="/l.png#gh-light-mode-only"></a></p>',
        "[![](https://example.org/l.png#gh-light-mode-only)](https://example.org/l)",
    ),
    "code in two themes": (
        '<pre class="shiki github-dark">a = 1</pre><pre class="shiki github-light">a = 1</pre>',
        "```\na = 1\n```",
    ),
    "code that differs in a sign": (
        '<pre class="code-dark">a + 1</pre><pre class="code-light">a - 1</pre>',
        "```\na + 1\n```\n\n```\na - 1\n```",
    ),
    "colours are no copies": (
        '<p class="bg-light">Aye</p><p class="bg-dark">Aye</p>',
        "Aye\n\nAye",
    ),
    "icon fonts": (
        '<p><span class="material-symbols-outlined">info</span>Mind <mat-icon>home</mat-icon>the '
        '<i class="icon">arrow_forward</i>gap</p>',
        "Mind the gap",
    ),
    "words in an icon's box": ('<p><span class="icon-text">home</span></p>', "home"),
}

MARK = '<p>It floods.<sup><a href="#fn1">1</a></sup></p>'
MARKED = "It floods.[1](https://example.org/#fn1)"

DROPPED = {
    "notes in a named footer": (
        f'{MARK}<div class="post-footer"><h2>Notes</h2><ol><li id="fn1">In spring.</ol></div>',
        f"{MARKED}\n\n## Notes\n\n1. In spring.",
    ),
    "notes that nothing links to": (
        '<footer><div class="footnotes"><p>* In spring.</p></div><p>Share this</p></footer>',
        r"\* In spring.",
    ),
    "a note in a dialog": (
        f'{MARK}<dialog id="fn1"><p>In spring.</p></dialog>',
        f"{MARKED}\n\nIn spring.",
    ),
    "a pop-up that repeats a listed note": (
        '<p>It floods.<sup><a href="#fn1">1</a></sup><span class="footnote-tooltip">In spring.'
        '</span></p><ol><li id="fn1">In spring.</ol>',
        f"{MARKED}\n\n1. In spring.",
    ),
    "Tufte's notes": (
        '<p>It floods<label class="margin-toggle">⊕</label><input class="margin-toggle"><span class'
        '="marginnote">In spring.</span> and falls<span class="sidenote">In June.</span>.</p>',
        "It floods and falls.\n\nIn spring.\n\nIn June.",
    ),
    "notes among the paragraphs": (
        '<div><p>It floods.</p><aside class="sidenote">In spring.</aside><p>It falls.</p>'
        '<div class="footnote-popup" hidden>In June.</div></div>',
        "It floods.\n\nIn spring.\n\nIt falls.\n\nIn June.",
    ),
    "a definition in a popover": (
        '<p>Renew the <button popovertarget="a">lease</button><span id="a" popover>A timed claim.'
        "</span> in time.</p>",
        "Renew the lease in time.\n\nA timed claim.",
    ),
    "a wrapped button": (
        "<p>Renew the <span><button><code>lease</code></button></span>.</p>",
        "Renew the `lease`.",
    ),
    "a button that opens a sentence": (
        "<p><button>Leases</button> run out.</p>",
        "Leases run out.",
    ),
    "a button after a teaser": ("<p>It floods… <button>Show all</button></p>", "It floods…"),
    "a lightbox": (
        '<div><button class="lightbox"><picture><img src="/a.png"></picture>Open</button></div>',
        "![](https://example.org/a.png)",
    ),
    "an icon in a button": ('<p><button><img src="/a.png" width="16"></button></p>', ""),
    "Medium's pictures": (
        '<picture><source srcset="/a.webp 640w, /b.webp 720w"><img alt="Deck"></picture>',
        "![Deck](https://example.org/a.webp)",
    ),
    "a lazy picture": (
        '<picture><source media="(prefers-color-scheme: dark)" srcset="/d.png">'
        '<source data-srcset="/l.png"><img src="/blank.gif"></picture>',
        "![](https://example.org/l.png)",
    ),
    "WordPress' quoted post": (
        '<figure class="wp-block-embed social"><div><blockquote class="twitter-tweet"><p>Closed,'
        ' see <a href="/r">river</a></p></blockquote><script></script></div></figure>',
        "> Closed, see [river](https://example.org/r)",
    ),
    "a quoted post in an aside": (
        '<aside class="share-embed"><blockquote class="bluesky-embed">Closed</blockquote></aside>',
        "> Closed",
    ),
    "a lazy frame": (
        '<iframe src="about:blank" data-src="//player.vimeo.com/video/7"></iframe>',
        "[Video](https://player.vimeo.com/video/7)",
    ),
    "lite-youtube": (
        '<lite-youtube videoid="k3" playlabel="Raking"></lite-youtube>',
        "[Raking](https://www.youtube.com/watch?v=k3)",
    ),
    "files": (
        '<video controls><source src="/a.mp4">No video</video><audio src="/a.mp3"></audio>',
        "[Video](https://example.org/a.mp4) [Audio](https://example.org/a.mp3)",
    ),
    "frames that play nothing": (
        '<iframe src="//www.googletagmanager.com/ns.html"></iframe><iframe allowfullscreen src='
        '"//ad.doubleclick.net/x"></iframe><iframe hidden src="//player.vimeo.com/video/7">'
        '</iframe><div><video autoplay loop src="/hero.mp4"></video></div>'
        '<iframe allowfullscreen src="java&#9;script:alert(1)"></iframe>',
        "",
    ),
    "KaTeX's scripts": (
        f"<p>{katex('x' + stack('msupsub', '2') + '+a' + stack('msupsub', 'i', lowered=True))}</p>",
        "$x^{2}+a_{i}$",
    ),
    "KaTeX's fractions": (
        f'<p class="katex-display">{katex(stack("mfrac", stack("sqrt", "b", ""), "", "a"))}</p>',
        r"$$\frac{a}{\sqrt{b}}$$",
    ),
}


@pytest.mark.parametrize("name", OUT_OF_PLACE)
def test_content_is_put_in_its_place(name):
    middle, after, expected = OUT_OF_PLACE[name]
    assert middle_of(middle, after) == expected


@pytest.mark.parametrize("name", STRUCTURE | DROPPED)
def test_markup_reads_as_in_a_browser(name):
    middle, expected = (STRUCTURE | DROPPED)[name]
    assert middle_of(middle) == expected


def test_notes_leave_the_footer_of_the_site():
    footer = '<footer><ol><li id="fn1">In spring.</ol><p>All rights reserved</p></footer>'
    assert middle_of(MARK, footer) == f"{MARKED}\n\n1. In spring."


def test_players_add_no_links_to_follow():
    players = '<video src="/a.mp4"></video><iframe allowfullscreen src="/embed/1"></iframe>'
    page = page_of(article(players))
    assert "/a.mp4)" in page.markdown
    assert [(link.url, link.hop) for link in page.links] == [
        ("https://example.org/embed/1", Hop.FRAME)
    ]


def test_a_dropped_player_leaves_no_link():
    assert "a.mp4" not in page_of(article('<video src="/a.mp4">'), drop_selector="video").markdown


PARAGRAPHS = [OPENING, "Each morning the crew walks the cable and greases both sheaves.", CLOSING]


def declaring(body, text="", **more):
    text = text or "\n".join(PARAGRAPHS)
    data = json.dumps({"@graph": [{"headline": "Ferry", "articleBody": text, **more}]})
    return f'<script type="application/ld+json">{data}</script><script src="a.js"></script>{body}'


@pytest.mark.parametrize(
    "html",
    [
        declaring('<div id="root">Loading…</div>'),
        declaring('<div id="root"></div>', "".join(f"<p>{text}</p>" for text in PARAGRAPHS)),
        declaring(f"<article><h1>Ferry</h1><p>{OPENING}</p></article>"),
        declaring("<main><h1>Ferry</h1>" + "".join(f"<div>{text}</div>" for text in PARAGRAPHS)),
    ],
    ids=["a shell", "as HTML", "a teaser", "shown already"],
)
def test_a_declared_article_is_given_once(html):
    assert page_of(html).markdown == "\n\n".join(["# Ferry", *PARAGRAPHS])


def test_a_declared_article_for_subscribers_stays_unread():
    assert page_of(declaring('<div id="root"></div>', isAccessibleForFree=False)).markdown == ""


HOSTILE = {
    "boundaries": '<!--$?--><template id="B:{0}"></template><div id="S:{0}">a</div>',
    "a place in its segment": '<div id="S:{0}"><template id="B:{0}"></template></div>',
    "Solid's places": '<template id="pl-{0}"></template><template id="{0}">a</template>',
    "folds": "<h2>a</h2><div hidden>b</div>",
    "shadow roots": '<x-a><template shadowrootmode="open"><slot></slot>a',
    "headings": '<div role="heading">a',
    "lists": '<div role="list"><div role="listitem">a',
    "tables": '<div role="table"><div role="row"><div role="cell">a',
    "copies": '<div class="md:hidden">a</div><div class="hidden">',
    "notes": 'word <span class="sidenote">some note',
    "marks": '<p><sup><a href="#n{0}">1</a></sup></p><p hidden id="n{0}">note</p>',
    "boxes": '<span class="flex">ab',
    "pictures": "<picture>",
    "formulas": '<span class="katex"><span class="katex-html"><span class="sqrt">a',
    "players": '<lite-youtube videoid="a">',
    "tasks": '<ul><li><input type="checkbox">a',
}


@pytest.mark.parametrize("name", HOSTILE)
def test_repeated_markup_is_read_in_time(name):
    html = "".join(HOSTILE[name].format(number) for number in range(3000))
    start = time.process_time()
    page = page_of(f"<p>{OPENING}</p>{html}", content_selector="body")
    assert OPENING in page.markdown
    assert time.process_time() - start < 5
