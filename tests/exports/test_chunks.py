import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import hivecrawl
from hivecrawl.search.chunks import chunks_of
from tests.support.runs import need

URL = "https://example.org/guide"
MANUAL = Path("/usr/share/doc/python3.11/html")
PARSER = MarkdownIt("commonmark").enable("table")
HEADER = "| name | value |\n| --- | --- |\n"


def cut(markdown, size=100, anchors=(), url=URL):
    record = {"url": url, "title": "Guide", "markdown": markdown, "metadata": {"anchors": anchors}}
    return list(chunks_of([record], size))


def texts(markdown, size=100):
    found = [chunk.markdown for chunk in cut(markdown, size)]
    assert max(map(len, found), default=0) <= size
    return found


def words(*markdown):
    return Counter(re.findall(r"\w+", "\n".join(markdown)))


def code_in(*markdown):
    tokens = (token for text in markdown for token in PARSER.parse(text))
    return [token.content for token in tokens if token.type in ("fence", "code_block")]


def test_a_section_has_its_trail_and_anchor():
    markdown = (
        "Lead.\n\n# Top\n\nA.\n\n## `os.path` *tools*\n\nB.\n\n### Note\n\nC.\n\n## End\n\nD."
    )
    chunks = cut(markdown, anchors=[["Top", "top"], ["os.path tools", "a b"], ["End", "end"]])
    assert [(c.url.removeprefix(URL), c.headings, c.markdown, c.position) for c in chunks] == [
        ("", [], "Lead.", 0),
        ("#top", ["Top"], "# Top\n\nA.", 1),
        ("#a%20b", ["Top", "os.path tools"], "## `os.path` *tools*\n\nB.", 2),
        ("#a%20b", ["Top", "os.path tools", "Note"], "### Note\n\nC.", 3),
        ("#end", ["Top", "End"], "## End\n\nD.", 4),
    ]


def test_anchors_keep_in_step_with_repeated_nested_and_missing_headings():
    markdown = "# Note\n\nA\n\n# Use\n\n> # Use\n\n# Use\n\n```\n# Note\n```\n\n# Note\n\nB"
    anchors = [["Gone", "gone"], ["Use", "u1"], ["Use", "u2"], ["Use", "u3"], ["Note", "n"]]
    assert [c.url.partition("#")[2] for c in cut(markdown, 100, anchors)] == ["", "u1", "u3", "n"]


def test_a_heading_stays_with_what_follows_it():
    prose = "One sentence of some length. " * 3 + "And the end."
    assert texts("# Top\n\n## Part\n\nText.") == ["# Top\n\n## Part\n\nText."]
    assert texts(f"# Top\n\n{prose}")[0].startswith("# Top\n\nOne sentence")


@pytest.mark.parametrize("block", ["```py\n" + "x = 1\n" * 14 + "```", HEADER + "| a | b |\n" * 6])
def test_code_and_tables_that_fit_stay_whole(block):
    block = block.strip()
    nested = "- Item text here.\n\n" + "".join(f"  {line}\n" for line in block.split("\n"))
    assert block in texts(f"# Top\n\nSome words before it.\n\n{block}\n\nAnd some after it.")
    assert texts(nested) == ["- Item text here.", block]


@pytest.mark.parametrize(
    ("margin", "fence"), [("", "````"), ("", "~~~"), ("> ", "````"), ("> > ", "````")]
)
def test_long_code_is_reopened(margin, fence):
    code = "".join(f"def f{number}():\n\n    return '```'\n" for number in range(20))
    lines = f"{fence}python\n{code}{fence}".split("\n")
    parts = texts("\n".join(margin + line for line in lines))
    assert len(parts) > 3
    assert all(p.startswith(f"{margin}{fence}python\n") and p.endswith(fence) for p in parts)
    assert "".join(code_in(*parts)) == code


def test_indented_code_and_a_very_long_line_stay_code():
    line = "call(argument) " * 30
    assert "".join(code_in(*texts(f"    {line}end"))).replace("\n", "") == f"{line}end"


def test_a_long_table_repeats_its_header():
    rows = [f"| key{number} | a \\| b |" for number in range(30)]
    parts = texts(HEADER + "\n".join(rows))
    assert all(part.startswith(HEADER) for part in parts)
    assert [row for part in parts for row in part.split("\n")[2:]] == rows


def test_a_long_cell_runs_on_in_its_column():
    cell = " ".join(f"word{number}" for number in range(50))
    parts = texts(f"{HEADER}| key | {cell} |")
    rows = [row.split("|") for part in parts for row in part.removeprefix(HEADER).split("\n")]
    assert all(part.startswith(HEADER) for part in parts)
    assert "".join(row[1] for row in rows).strip() == "key"
    assert " ".join(row[2].strip() for row in rows) == cell


@pytest.mark.parametrize("mark", ["-", "#", "7.", ">", "~~~"])
def test_a_cut_in_prose_opens_no_block(mark):
    for part in texts("Start " + f"{mark} " * 150 + "end"):
        assert [token.type for token in PARSER.parse(part)][::2] == [
            "paragraph_open",
            "paragraph_close",
        ]


def test_ids_are_unique_and_follow_the_text():
    markdown = "# A\n\nSame.\n\n# A\n\nSame.\n\n# B\n\nOld."
    before = [chunk.id for chunk in cut(markdown)]
    after = [chunk.id for chunk in cut("# First\n\nAdded.\n\n" + markdown.replace("Old", "New"))]
    assert len(set(before)) == 3
    assert after[1:3] == before[:2] and after[3] != before[2]
    assert not {chunk.id for chunk in cut(markdown, url=f"{URL}/other")} & set(before)


@pytest.mark.parametrize(
    "markdown", ["> " * 3000 + "deep", "- " * 3000 + "deep", "x" * 999, "字" * 999]
)
def test_extreme_text_is_cut_too(markdown):
    assert "".join(re.findall(r"\w", "".join(texts(markdown)))) == re.sub(r"\W", "", markdown)


MARKS = ["\n", "\n\n", "\n# ", "\n- ", "\n  ", "\n    ", "\n> ", "\n12. ", "\n```\n", "\n===\n"]
PARTS = [*MARKS, f"\n\n{HEADER}", "\n| cell ", "| ", "word ", "Some longer sentence. " * 4, "\t"]


@given(st.lists(st.sampled_from(PARTS), max_size=60).map("".join), st.integers(100, 300))
def test_any_markdown_keeps_its_words_within_the_size(markdown, size):
    assert not words(markdown) - words(*texts(markdown, size))


@pytest.mark.parametrize("name", ["library/re", "tutorial/controlflow", "library/struct"])
def test_chunks_of_the_python_manual_hold_every_word(name):
    path = MANUAL / f"{name}.html"
    need(path.exists(), "python3.11-doc")
    body = path.read_bytes()
    record = hivecrawl.extract(body, url=URL, content_type="text/html").record()
    chunks = list(chunks_of([record], 800))
    parts = [chunk.markdown for chunk in chunks]
    assert not words(record["markdown"]) - words(*parts)
    assert "".join(code_in(*parts)) == "".join(code_in(record["markdown"]))
    assert all(f'id="{chunk.url.partition("#")[2]}"'.encode() in body for chunk in chunks)
