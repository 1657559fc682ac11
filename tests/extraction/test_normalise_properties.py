"""However a page mixes roles and class names, making it plain keeps each visible word once."""

import random
import re
from collections import Counter
from itertools import count

import pytest

import hivecrawl

# Tabs and editors are not among these: a label with no panel goes, and so does a gutter.
TAGS = "div div div span span p section ul ol li dl dt dd h2 a b code pre blockquote figure label"
TAGS += " details summary aside table tr td th caption figcaption"
ROLES = "list listitem table grid row rowgroup cell columnheader heading paragraph presentation"
ROLES += " note alert doc-footnote doc-noteref blockquote"
CLASSES = "admonition admonition-title note callout title diff"
CLASSES += " flex block highlight code-line line sig sig-name footnote footnotes sidenote math"
CLASSES += " mobile desktop task-list-item mermaid twitter-tweet"
CHILDREN = {"table": "tr", "tr": "td", "ul": "li", "ol": "li", "dl": "dd"}
CHILD_ROLES = {"list": "listitem", "table": "row", "row": "cell"}


def markup(draw, words, depth, tag=None, role=None):
    if not depth or (not tag and draw.random() < 0.2):
        return f" word{next(words)}x is here "
    tag = tag or draw.choice(TAGS.split())
    role = role or (draw.random() < 0.4 and draw.choice(ROLES.split()))
    attributes = f' role="{role}"' if role else ""
    if draw.random() < 0.5:
        attributes += f' class="{draw.choice(CLASSES.split())}"'
    usual = [(CHILDREN.get(tag), CHILD_ROLES.get(role))] * 4 + [(None, None)]
    inner = (markup(draw, words, depth - 1, *draw.choice(usual)) for _ in range(draw.randint(1, 3)))
    return f"<{tag}{attributes}>{''.join(inner)}</{tag}>"


def words_in(text):
    return Counter(re.findall(r"word\d+x", text))


@pytest.mark.parametrize("seed", range(4))
def test_each_word_is_written_once(seed):
    draw = random.Random(seed)
    for _ in range(250):
        html = markup(draw, count(), depth=4)
        page = hivecrawl.extract(f"<!doctype html><body>{html}".encode(), content_selector="body")
        assert words_in(page.markdown) == words_in(html), html
