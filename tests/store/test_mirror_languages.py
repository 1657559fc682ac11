"""A mirror of one language's folder takes the other languages after it."""

import pytest

from hivecrawl.core.policy.languages import is_in_other_language
from tests.support.simulated import ORIGIN
from tests.support.sites import page, text

MIRROR = {"assets": "site", "learn": False, "links": "all", "url": f"{ORIGIN}/en/"}


@pytest.mark.parametrize(
    ("path", "seeds", "is_other"),
    [
        ("/fr/a", ["https://a.test/en/"], True),
        ("/doc/pt-BR/a", ["a.test/doc/en-US/index.html"], True),
        ("/fr", ["a.test/en?x=1"], True),
        ("/en-gb/a", ["https://a.test/en/"], False),
        ("/en/fr/a", ["https://a.test/en/"], False),
        ("/api/a", ["https://a.test/en/"], False),
        ("/fr/a", ["https://a.test/en/", "https://a.test/fr/b"], False),
        ("/fr/a", ["https://a.test/"], False),
    ],
)
def test_a_language_is_told_by_its_folder(path, seeds, is_other):
    assert is_in_other_language(ORIGIN + path, tuple(seeds)) is is_other


def fill(web):
    web.pages = {
        "/en/": page("Home", "/fr/", "/go/", "/en/a", menu="", extra='<img src="/im/logo">'),
        "/en/a": page("Apple", "/en/b", menu=""),
        "/en/b": page("Berry", "/en/c", menu=""),
        "/en/c": page("Cherry", menu=""),
        "/fr/": page("Accueil", "/fr/a", menu=""),
        "/fr/a": page("Pomme", menu=""),
        "/go/": page("No language at all", menu=""),
        "/im/logo": text("bytes", "image/png"),
    }


def test_the_cap_is_spent_on_the_seeds_language_and_nothing_is_dropped(web):
    fill(web)
    capped = web.crawl(max_pages=4, **MIRROR)
    assert capped.paths == ["/en/", "/en/a", "/en/b", "/en/c"]
    assert "/im/logo" in capped.asked
    web.crawl(max_pages=20, **MIRROR)
    assert set(web.export()) == set(web.pages) - {"/im/logo"}


def test_a_shorter_way_through_another_language_still_counts_for_max_depth(web):
    fill(web)
    web.pages["/fr/"] = page("Accueil", "/en/c", menu="")
    assert "/en/c" in web.crawl(max_depth=2, max_pages=20, **MIRROR).paths
