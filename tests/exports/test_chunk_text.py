import json
import re
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hivecrawl import OptionError
from hivecrawl.search.chunks import chunks_of, splitting
from hivecrawl.search.chunks.sizing import Sizing
from hivecrawl.search.chunks.text import without_targets

URL = "https://example.org/guide"
HEADER = "| name | value |\n| --- | --- |\n"


def cut(markdown, size=None, tokenizer=None, min_size=0, title="Guide"):
    record = {"url": URL, "title": title, "markdown": markdown}
    return list(chunks_of([record], Sizing.of(size, tokenizer, min_size)))


def tokens(text):
    return ["[CLS]", *re.findall(r"\w+|[^\w\s]", text), "[SEP]"]


def words(*texts):
    return Counter(re.findall(r"\w+", "\n".join(texts)))


@pytest.fixture
def tokenizer_file(tmp_path):
    """Counts as `tokens` does, but for the truncation and padding that it asks for."""
    data = {
        "version": "1.0",
        "truncation": {"max_length": 8, "strategy": "LongestFirst", "stride": 0},
        "padding": {
            "strategy": {"Fixed": 128},
            "direction": "Right",
            "pad_id": 0,
            "pad_type_id": 0,
            "pad_token": "[UNK]",
        },
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "vocab": {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2},
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(data))
    return tmp_path / "tokenizer.json"


def test_text_has_the_trail_once_and_no_targets():
    markdown = "Lead.\n\n# Guide\n\n## [Use](/u)\n\nSee [the `API`](/a).\n\n### More\n\nEnd."
    assert [chunk.text for chunk in cut(markdown)] == [
        "Guide\n\nLead.",
        "Guide > Use\n\nSee the `API`.",
        "Guide > Use > More\n\nEnd.",
    ]


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ('[![Logo](a.png)](/b "T") [x](/w_(y)) [z](<a b>)', "Logo x z"),
        ("[a [1] `]`](/b), [2] and \\[c\\](d)", "a [1] `]`, [2] and \\[c\\](d)"),
        ("`f[0](x)`, ``a`[0](x)`` and [b](/c)", "`f[0](x)`, ``a`[0](x)`` and b"),
        ("A ` alone\n\n[b](/c) `", "A ` alone\n\nb `"),
        ("- [a](/b)\n\n  > ~~~\n  > f[0](x)\n  > ~~~", "- a\n\n  > ~~~\n  > f[0](x)\n  > ~~~"),
        ("[a](/b)\n\n    f[0](x)\n    [c]: /d", "a\n\n    f[0](x)\n    [c]: /d"),
        ("[a]\n\n[a]: https://b.test/\n[^1]: and/or", "[a]\n\n[^1]: and/or"),
    ],
)
def test_targets_go_and_code_stays(markdown, text):
    assert without_targets(markdown) == text


def test_a_tokenizer_file_counts_special_tokens_and_neither_cuts_nor_pads(tokenizer_file):
    markdown = "# Top\n\n" + "One short sentence here. " * 50
    chunks = cut(markdown, 40, tokenizer_file)
    assert chunks == cut(markdown, 40, tokens) == cut(markdown, 40, tokenizer_file.parent)
    assert 20 < max(len(tokens(chunk.text)) for chunk in chunks) <= 40


def test_targets_cost_no_tokens():
    [chunk] = cut(f"[label](https://a.test/{'b/' * 200}) " * 10, 20, tokens)
    assert chunk.text.split() == ["Guide", *["label"] * 10]


PARTS = ["\n", "\n\n", "\n# ", "\n## ", "\n- ", "\n    ", "\n> ", "\n```\n", f"\n\n{HEADER}"]
PARTS += ["\n| cell ", "| ", "word ", "A longer sentence. " * 4, "f[0](x) " * 9]


@given(
    st.lists(st.sampled_from(PARTS), max_size=40).map("".join),
    st.integers(16, 80),
    st.sampled_from([lambda text: len(tokens(text)), lambda text: len(text) // 4]),
    st.sampled_from([0, 16]),
)
def test_any_text_fits_its_tokens(markdown, size, count, min_size):
    chunks = cut(markdown, size, count, min_size)
    assert all(count(chunk.text) <= size for chunk in chunks)
    letters = Counter(re.findall(r"\w", "".join(chunk.markdown for chunk in chunks)))
    assert not Counter(re.findall(r"\w", markdown)) - letters


def test_a_long_trail_leaves_room_for_the_text():
    chunks = cut("# A\n\n## B\n\n### C\n\n" + "word " * 50, 32, tokens, title="long " * 99)
    assert all(len(tokens(chunk.text)) <= 32 for chunk in chunks)
    assert words(*(chunk.text for chunk in chunks))["word"] == 50
    assert " > C\n\n" in chunks[-1].text


def test_tiny_sections_join_their_siblings_and_keep_their_headings():
    markdown = (
        "# Top\n\n## A\n\n### One\n\n1.\n\n### Two\n\n2.\n\n## B\n\n3.\n\n## C\n\n" + "x" * 90
    )
    assert [chunk.text for chunk in cut(markdown, 100, min_size=50)] == [
        "Guide > Top > A\n\n### One\n\n1.\n\n### Two\n\n2.",
        "Guide > Top > B\n\n3.",
        "Guide > Top > C\n\n" + "x" * 90,
    ]


@pytest.mark.parametrize(
    "markdown",
    [
        "Some words go here. " * 2000,
        "x" * 40000,
        "[a b](https://a.test/) " * 2000,
        "```\n" + "f(a, b); " * 4000 + "\n```",
        HEADER + "| key | " + "word " * 8000 + "|",
    ],
    ids=["prose", "unbroken", "links", "code", "row"],
)
def test_a_long_line_is_cut_as_if_in_one_go(markdown, monkeypatch):
    by_windows = cut(markdown, 200)
    monkeypatch.setattr(splitting, "_WINDOW", len(markdown))
    assert by_windows == cut(markdown, 200)


def test_bad_sizes_and_tokenizers_name_the_cause(tmp_path, monkeypatch):
    for given_, cause in [
        ({"size": 99}, "from 100 to"),
        ({"min_size": 2001}, "min_size must be"),
        ({"tokenizer": tmp_path / "none.json"}, "cannot load the tokenizer"),
        ({"tokenizer": lambda _: {"input_ids": []}}, "tokens or their number"),
        ({"tokenizer": lambda _: 512}, "no room"),
    ]:
        with pytest.raises(OptionError, match=cause):
            cut("Text.", **given_)
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(OptionError, match="the extra `tokenizers`"):
        cut("Text.", tokenizer=tmp_path)


@pytest.mark.parametrize(("title", "heading"), [("C", "C++"), ("Version 1.10", "Version 11.0")])
def test_a_title_that_differs_from_the_heading_in_its_signs_stays(title, heading):
    (chunk,) = chunks_of([{"url": "u", "title": title, "markdown": f"# {heading}\n\nText."}], 100)
    assert chunk.text == f"{title} > {heading}\n\nText."
