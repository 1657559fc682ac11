from pathlib import Path

import numpy as np
import pytest

from hivecrawl.extraction.html.select.model import Model, shipped_model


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
    assert Model.from_bytes(data).vocabulary == shipped_model().vocabulary


def test_the_forest_agrees_with_lightgbm():
    lightgbm = pytest.importorskip("lightgbm")
    from training.boosting import SETTINGS, forest_of

    rows = np.random.default_rng(1).random((3000, 5), np.float32)
    settings = SETTINGS | {"min_data_in_leaf": 5, "min_sum_hessian_in_leaf": 0, "lambda_l2": 0}
    booster = lightgbm.train(settings, lightgbm.Dataset(rows, rows[:, 0] * rows[:, 1]), 20)
    np.testing.assert_allclose(forest_of(booster).scores(rows.T), booster.predict(rows), atol=1e-5)


def test_a_repeated_headline_is_labelled_where_it_stands_by_the_text():
    from training.labels import label_blocks

    blocks = ["The old weir", "Shop", "The old weir", "It leaked for ten years.", "Privacy"]
    labels = label_blocks(blocks, "The old weir\nIt leaked for ten years.")
    assert labels.tolist() == [0, 0, 1, 1, 0]
