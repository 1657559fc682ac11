"""Each platform's record is well-formed, and its facts take effect."""

import re

import pytest

import hivecrawl
from hivecrawl.core.platforms import BY_NAME, PLATFORMS, platform_of
from hivecrawl.extraction.html.parse import parse

CSS_FIELDS = "content boilerplate listing introduction single signatures signature_controls"


def test_every_selector_and_pattern_is_valid():
    tree = parse("")
    assert len(BY_NAME) == len(PLATFORMS)
    for platform in PLATFORMS:
        selectors = [getattr(platform, name) for name in CSS_FIELDS.split()]
        selectors += [
            platform.hidden,
            platform.visual_duplicates,
            *sum(platform.code_blocks.items(), ()),
        ]
        for selector in filter(None, selectors):
            tree.css(selector)
        for pattern in (platform.generator, *platform.views.values()):
            re.compile(pattern)


def test_no_fact_waits_for_a_detection_that_cannot_come():
    for platform in PLATFORMS:
        is_declared = platform.generator or platform.linked or platform.description
        if platform.views or platform.listing or platform.version_tags:
            assert is_declared, platform.name
        if platform.content or platform.boilerplate or platform.is_known_by_content:
            assert platform.content and (is_declared or platform.is_known_by_content), platform.name


@pytest.mark.parametrize(
    ("generator", "linked", "name"),
    [
        ("MediaWiki 1.39", "/wp-content/a.css", "MediaWiki"),
        ("", "/wp-content/a.css", "WordPress"),
        ("GNU texi2any 7", "", "Texinfo"),
        ("DocBook, from AsciiDoc", "", "DocBook"),
        ("A converter from WordPress", "", None),
    ],
)
def test_the_generator_tag_counts_first(generator, linked, name):
    assert platform_of({"generator": generator}, linked) is BY_NAME.get(name)


def test_a_manual_within_another_platforms_theme_keeps_its_container():
    html = """<meta name=generator content="WordPress 6"><h1><a href=/>Larkfield</a></h1>
        <p>Welcome to our site.</p><div class=document role=main><p>Open the valve.</div>"""
    assert hivecrawl.extract(html.encode()).markdown == "Open the valve."


def test_a_platforms_own_markup_counts_where_the_site_hides_its_name():
    html = """<main><h2>Valves<span class=mw-editsection>[edit]</span></h2>
        <div class=mw-highlight-lang-lua><pre>open()</pre></div></main>"""
    assert hivecrawl.extract(html.encode()).markdown == "## Valves\n\n```lua\nopen()\n```"


@pytest.mark.parametrize(("generator", "version"), [("Antora 3.1", "2.4"), ("Hugo", None)])
def test_a_tag_named_version_counts_only_on_a_platform_that_means_it_so(generator, version):
    html = f"<meta name=generator content='{generator}'><meta name=version content=2.4><p>Valves."
    assert hivecrawl.extract(html.encode()).metadata.get("version") == version
