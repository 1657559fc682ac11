import subprocess
import sys
from dataclasses import replace

import pytest

from hivecrawl.core.pages import Hop, Link
from hivecrawl.core.registry import OwnershipError
from hivecrawl.profiles import Page, Profile, Rule, register, retract
from hivecrawl.profiles.chain import make_document

URL = "https://example.org/a"
HEADER = "Network Working Group\nRequest for Comments: 99999\n\n          Kettles\n"
SHOUT = Rule(
    Profile("shout", parser=lambda page: replace(page, markdown=page.markdown.upper())),
    claims=lambda page: page.url == URL,
)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (Page(URL, "text", plain_text=HEADER), ("rfc", "text", "specification")),
        (Page(URL, "html", plain_text=HEADER, is_article=True), ("rfc", "html", "specification")),
        (Page(URL, "text", plain_text="Kettles"), ("text", "text", "page")),
        (Page(URL, "markdown"), ("text", "markdown", "page")),
        (Page(URL, "html", is_article=True), ("article", "html", "article")),
        (Page(URL, "html", plain_text="Kettles"), ("html", "html", "page")),
    ],
)
def test_the_first_rule_that_claims_a_page_wins(page, expected):
    document = make_document(page)
    assert (document.profile, document.format, document.content_kind) == expected


def test_links_are_what_the_content_cites():
    links = [
        Link("https://example.org/b?utm_source=x#part", Hop.LINK, True),
        Link("https://example.org/menu", Hop.LINK, False),
        Link("https://example.org/a#top", Hop.LINK, True),
        Link("https://example.org/b", Hop.LINK, True),
        Link("https://example.org/c.png", Hop.EMBED, True),
        Link("mailto:a@example.org", Hop.LINK, True),
        Link("https://example.org/frame", Hop.FRAME, True),
        Link("https://example.org/a?page=2", Hop.NEXT_PAGE, True),
        Link("file:///notes/unflagged.html"),
    ]
    assert make_document(Page(URL, "html", links=links)).links == [
        "https://example.org/b",
        "https://example.org/frame",
        "https://example.org/a?page=2",
        "file:///notes/unflagged.html",
    ]


def test_metadata_always_has_its_keys():
    page = Page(URL, "html", metadata={"author": "A. Writer", "site": "", "extra": 1})
    assert make_document(page).metadata == {
        "author": "A. Writer",
        **dict.fromkeys(("published", "language", "description", "site", "canonical")),
        **dict.fromkeys(("modified", "data", "version")),
        "extra": 1,
    }


def test_only_an_empty_document_has_a_reason():
    assert make_document(Page(URL, "html", markdown="\n")).reason == "no content"
    assert make_document(Page(URL, "html", reason="too deep")).reason == "too deep"
    assert make_document(Page(URL, "html", markdown="a", reason="stale")).reason == ""


def test_a_provider_runs_first_until_its_owner_retracts_it():
    page = Page(URL, "text", markdown="kettles", plain_text=HEADER)
    register(SHOUT, owner="one")
    try:
        with pytest.raises(OwnershipError):
            retract("shout", owner="another")
        document = make_document(page)
    finally:
        retract(SHOUT, owner="one")
    assert (document.profile, document.markdown) == ("shout", "KETTLES")
    assert make_document(page).profile == "rfc"


def run_with_provider(folder, rule, code):
    (folder / "kettle.py").write_text(f"from hivecrawl.profiles import *\nRULE = {rule}\n")
    info = folder / "kettle-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: kettle\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[hivecrawl.profiles]\nany = kettle:RULE\n")
    script = (
        f"import sys; sys.path.append({str(folder)!r})\n"
        "from hivecrawl.profiles import Page, providers\n"
        "from hivecrawl.profiles.chain import make_document\n"
        f"document = make_document(Page({URL!r}, 'html'))\n{code}"
    )
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)


def test_an_entry_point_provides_a_rule_owned_by_its_distribution(tmp_path):
    rule = "Rule(Profile('steam'), lambda page: True)"
    run = run_with_provider(tmp_path, rule, "print(document.profile, providers.entries()[0].owner)")
    assert run.stdout == "steam kettle\n"


def test_a_broken_entry_point_is_named(tmp_path):
    run = run_with_provider(tmp_path, "42", "")
    assert "cannot load the profile kettle:RULE: 'kettle' must provide a Rule" in run.stderr
