"""The list of rules, the verdicts that it leaves, and the tool that measures it."""

from pathlib import Path

import pytest

from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.parse import parse
from hivecrawl.extraction.html.select.outline import outline_of
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.select.rules import RULES, judge
from hivecrawl.extraction.html.select.verdicts import Evidence, Method

ROOT = Path(__file__).parents[2]
TEXT = "The valve opens for five minutes whenever the probe reports that the bed has dried out."
BLOCKS = {  # each with its score
    "<h1>Valve</h1>": 0.9,
    "<div class=a>$49.00</div>": 0.01,
    f"<div class=b><p>{TEXT}</div>": 0.9,
    "<div class=c>Hoses</div>": 0.01,
    "<div class=reviews>It works well.</div>": 0.8,
}


@pytest.fixture
def product():
    tree = parse("<div></div>" * 30 + "".join(BLOCKS))
    regions = Regions(outline_of(tree.body, set()), "Valve")
    declared = Declared(meta={"og:type": "product"})
    return Evidence(Method.MODEL, regions, declared, scores=list(BLOCKS.values()))


def test_each_block_has_its_verdict_and_the_rule_that_gave_it(product):
    verdicts = judge(product)
    assert verdicts.kept == [True, True, True, False, False]
    assert verdicts.rules == [None, "keep_price", None, None, "penalise_reviews"]
    assert [verdicts.cause(3), verdicts.cause(4)] == ["the model", "the rule penalise_reviews"]


def test_a_page_can_be_judged_again_by_other_rules(product):
    first = judge(product)
    assert judge(product, []).kept == [score > 0.5 for score in BLOCKS.values()]
    assert judge(product) == first


def test_every_rule_says_what_it_does():
    assert [rule.name for rule in RULES if not rule.apply.__doc__] == []


@pytest.mark.slow
def test_ablation_credits_each_rule_with_what_it_wins_or_loses(product, monkeypatch):
    pytest.importorskip("optax")
    monkeypatch.syspath_prepend(ROOT / "tools")
    import ablate

    score = ablate.word_f1(ablate.texts_of(product), f"Valve $49.00 {TEXT} It works well.")
    pages, gains = ablate.gains([("valve", product, score)])
    assert (pages, set(gains)) == (1, {"keep_price", "penalise_reviews"})
    assert gains["penalise_reviews"]["valve"] < 0 < gains["keep_price"]["valve"]
