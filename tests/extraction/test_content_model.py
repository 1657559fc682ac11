from pathlib import Path

import numpy as np
import pytest

from hivecrawl.extraction.html.select.model import Model, shipped_model
from hivecrawl.extraction.html.select.network import Inputs, Network

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def tools(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "tools")


def test_the_model_was_trained_on_these_features():
    from training.fingerprint import fingerprint

    message = "the features have changed: run tools/train.py"
    np.testing.assert_allclose(
        fingerprint(), shipped_model().fingerprint, 1e-4, 1e-4, err_msg=message
    )


def test_the_model_survives_its_file():
    data = shipped_model().to_bytes()
    assert len(data) < 3_000_000
    np.testing.assert_equal(Model.from_bytes(data), shipped_model())


def test_a_block_hears_from_its_neighbourhoods_alone():
    random, places = np.random.default_rng(1), np.arange(8)[:, None]
    shapes = [(4, 6), (1, 7, 5), (1, 12, 6), (7, 1)]
    network = Network(*map(random.random, shapes))
    halves = Inputs(random.random((8, 3)), np.ones(8), places // 4 * 4, places // 4 * 4 + 4)
    changed = halves._replace(features=halves.features + (places == 5))
    differs = ~np.isclose(network.log_odds(halves), network.log_odds(changed))
    assert differs.tolist() == [False] * 4 + [True] * 4


@pytest.mark.parametrize("body", ["Only words", "<p>1", "<p>堰は漏れた。<p>" + "x" * 9000])
def test_any_page_with_text_gets_a_probability_for_each_block(body):
    from training.examples import regions_of

    regions, declared = regions_of(body)
    scores = shipped_model().scores(regions, declared)
    assert len(scores) == len(regions.sizes)
    assert all(0 <= score <= 1 for score in scores)


def test_training_learns_what_the_labels_keep(monkeypatch):
    pytest.importorskip("optax")
    from training import descent, fit
    from training.examples import examples_of, regions_of

    def page(number):
        kept, lost = (f"The {thing} was mended in {1900 + number}." for thing in ("weir", "mill"))
        parts = [f"<div class=wet>{kept}</div>", f"<div class=dry>{lost}</div>"]
        html = "".join(parts[:: 1 if number % 2 else -1])
        return {"url": f"https://{number}.example/", "html": html, "text": kept}

    monkeypatch.setattr(fit, "MEMBERS", 2)
    monkeypatch.setattr(descent, "PASSES", 20)
    model = fit.fit(examples_of(map(page, range(24))))
    kept, lost = model.scores(*regions_of(page(99)["html"]))
    assert lost < 0.5 < kept


def test_a_repeated_headline_is_labelled_where_it_stands_by_the_text():
    from training.labels import label_blocks

    blocks = ["The old weir", "Shop", "The old weir", "It leaked for ten years.", "Privacy"]
    labels = label_blocks(blocks, "The old weir\nIt leaked for ten years.")
    assert labels.tolist() == [0, 0, 1, 1, 0]
