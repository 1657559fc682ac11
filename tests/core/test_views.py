import pytest

from hivecrawl.core.options.model import make_options
from hivecrawl.core.policy.url_patterns import pattern_of
from hivecrawl.core.policy.views import Use, kind_of, looks_like_copy, view_at
from hivecrawl.core.summary import Summary, Tally

SITE = "https://a.test"


@pytest.mark.parametrize(
    ("path", "platform", "kind"),
    [
        ("/w?title=Pier&action=history", "", "history"),
        ("/wiki/Pier?action=edit", "", "edit"),
        ("/issues/7/edit", "", "edit"),
        ("/tides/blame/4b61c58/a.py", "", "diff"),
        ("/post?replytocom=4", "", "reply"),
        ("/files/?C=N;O=D", "", "sort order"),
        ("/shop?orderby=price-desc", "", "sort order"),
        ("/story?print=1", "", "print"),
        ("/search?q=tide", "", "search"),
        ("/app/signin?next=/a", "", "sign-in"),
        ("/wiki/Spezial:Linkliste/Pier", "MediaWiki", "tool, in MediaWiki"),
        ("/tides/log/a.py", "cgit", "history, in cgit"),
        ("/whistory?name=Pier", "Fossil", "history, in Fossil"),
    ],
)
def test_views(path, platform, kind):
    assert view_at(SITE + path, platform).reason.detail == kind


@pytest.mark.parametrize(
    ("path", "platform"),
    [
        ("/about/history", ""),
        ("/index.php?action=history", ""),
        ("/docs/login", ""),
        ("/docs/cli/diff", ""),
        ("/2021/05/edit/", ""),
        ("/trees?sort=apple", ""),
        ("/shop?printer=1", ""),
        ("/order?order=1234", ""),
        ("/search?category=boats", ""),
        ("/?q=node/7", ""),
        ("/tides/log/a.py", ""),
        ("/tides/tree/log/a.py", "cgit"),
        ("/wiki/Special_cargo", "MediaWiki"),
        ("/wiki/Special:AllPages", "MediaWiki"),
    ],
)
def test_pages(path, platform):
    assert view_at(SITE + path, platform) is None


@pytest.mark.parametrize(
    ("path", "shape"),
    [
        ("/wiki/Pier?x=1&do=info", "/wiki/*?do=info&x=*"),
        ("/item/7/share", "/item/*/share"),
        ("/pier/share", "/*/share"),
        ("/blog/tides", None),
    ],
)
def test_shapes(path, shape):
    assert pattern_of(SITE + path, f"{SITE}/pier/") == (shape and SITE + shape)


def last_line(url, documents=3, skips=None, **options):
    tally = Tally(documents=documents, skips=skips or {"not in content": 9})
    return Summary(make_options({"url": url, **options}), tally, is_complete=True).lines()[-1]


def test_the_summary_names_what_fits():
    assert ".preset('site') takes the whole" in last_line("a.test")
    assert ".preset('docs') takes the whole" in last_line("https://docs.a.test/")
    assert ".preset('docs') takes the whole" in last_line(f"{SITE}/docs/")
    assert ".robots_tags(False)" in last_line(SITE, 1, {"nofollow": 9}, preset="site")


def test_the_summary_names_no_preset_without_cause():
    assert "preset" not in last_line(f"{SITE}/article")
    assert "preset" not in last_line(SITE, documents=50)
    assert "preset" not in last_line(SITE, preset="site")
    assert "preset" not in last_line(SITE, skips={"out of scope": 9})


@pytest.mark.parametrize(
    ("text", "use", "kind"),
    [
        ("../print.html", Use.BUTTON_HREF, "print"),
        ("blueprint.html", Use.BUTTON_HREF, None),
        ("Print this book", Use.BUTTON_LABEL, "print"),
        ("print", Use.BUTTON_LABEL, None),
        (f"{SITE}/docs/_print/", Use.MANUAL, "a page for printing"),
        (f"{SITE}/docs/print.html", Use.MANUAL, None),
        ("print=1", Use.PARAMETER, "print"),
        ("blueprint=1", Use.PARAMETER, None),
    ],
)
def test_a_row_holds_only_for_its_use(text, use, kind):
    assert kind_of(text, use) == kind


def test_a_word_that_hints_at_a_copy_makes_no_view():
    assert looks_like_copy(f"{SITE}/shop/print") and looks_like_copy("http://amp.a.test/story")
    assert not looks_like_copy(f"{SITE}/blueprint/example")
    assert view_at(f"{SITE}/shop/print") is None
