from sqlalchemy import update

from hivecrawl.core.visits import HttpResponse
from hivecrawl.exports.report.anchors import anchor_lines
from hivecrawl.exports.report.data import parts_of
from hivecrawl.exports.report.differences import difference
from hivecrawl.store import pruning
from hivecrawl.store.opening import open_store
from hivecrawl.store.schema import readings
from tests.support.simulated import Simulation
from tests.support.sites import page

HTML = """<nav id="menu">Home, and all the rest of the site</nav>
<span id="label"></span><h2 id="a">Options<a href="#a">¶</a></h2>
<p>Read <a href="/x">the guide</a> before you set any.</p>
<h2 id="b">Options</h2><script>unseen()</script>
<ol><li><a name="step"></a>Turn the key twice to the left.</li></ol><span id="end"></span>"""
MARKDOWN = """## Options

Read [the guide](https://a.test/x) before you set any.

## Options

1. Turn the key twice to the left."""


def record(markdown, title="Title", **metadata):
    return {"title": title, "markdown": markdown, "metadata": metadata}


def edits(before, after):
    return [piece for each in difference(before, after) for piece in each if piece[0] != "same"]


def test_every_id_in_the_kept_text_has_its_line():
    document = record(MARKDOWN, anchors=[["Options", "a"], ["Options", "b"]])
    response = HttpResponse(200, [("Content-Type", "text/html")], HTML.encode(), 0, [])
    assert anchor_lines(document, response) == {"label": 0, "a": 0, "b": 4, "step": 6}
    assert anchor_lines(document, None) == {"a": 0, "b": 4}


def test_the_pages_of_a_pdf_have_lines():
    assert anchor_lines(record("One\n\nTwo", page_offsets=[0, 5]), None) == {
        "page=1": 0,
        "page=2": 2,
    }


def test_a_difference_has_the_changed_words_and_only_the_lines_near_them():
    text = "".join(f"Line {n}.\n" for n in range(50))
    before, after = record(f"{text}It costs 5 euros."), record(f"{text}It costs 6 euros.")
    assert edits(before, after) == [("del", "5"), ("ins", "6")]
    assert "Line 49" in str(difference(before, after))
    assert "Line 40" not in str(difference(before, after))
    assert edits(record(text, "Old"), record(text, "New")) == [("del", "Old"), ("ins", "New")]


def test_a_difference_is_not_shown_once_text_is_withheld_or_pruned(tmp_path):
    web = Simulation(tmp_path / "project")
    for word in ("zebra", "horse"):
        web.pages = {"/": page("Home", extra=f"<p>The password for the stable is {word}.</p>")}
        web.crawl()
    assert ("del", "zebra") in dict(web.read(parts_of))["differences"][0][0]
    with open_store(web.project, write=True) as store, store.transaction() as connection:
        connection.execute(update(readings).values(withheld=True))
        assert "zebra" not in repr(list(parts_of(connection)))
        pruning.prune(connection, 0)
        assert "hivecrawl prune" in dict(parts_of(connection))["differences"][0]
