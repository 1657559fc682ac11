"""The trained selector: boosted trees that score the blocks of a page."""

import io
from dataclasses import asdict, fields
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.select.features import (
    Vocabulary,
    block_features,
    word_features,
)
from hivecrawl.extraction.html.select.forest import Forest
from hivecrawl.extraction.html.select.layout import Floats, Layout
from hivecrawl.extraction.html.select.outline import Outline


class Model(NamedTuple):
    vocabulary: Vocabulary
    forest: Forest
    fingerprint: Floats  # of the features it was trained on

    def scores(self, outline: Outline, declared: Declared) -> list[float]:
        """The probability that each block is content."""
        layout = Layout(outline)
        own = block_features(outline, layout, declared)
        features = np.vstack([own, word_features(outline, layout, self.vocabulary)])
        scores: list[float] = self.forest.scores(features).tolist()
        return scores

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {"fingerprint": self.fingerprint, **asdict(self.forest)}
        for name, weights in self.vocabulary._asdict().items():
            arrays[f"{name}_words"] = np.frombuffer(" ".join(weights).encode(), np.uint8)
            arrays[f"{name}_weights"] = np.array(list(weights.values()))
        np.savez_compressed(file := io.BytesIO(), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        arrays = np.load(io.BytesIO(data), allow_pickle=False)

        def weights(name: str) -> dict[str, float]:
            words = arrays[f"{name}_words"].tobytes().decode().split()
            return dict(zip(words, arrays[f"{name}_weights"].tolist(), strict=True))

        forest = Forest(*(arrays[field.name] for field in fields(Forest)))
        vocabulary = Vocabulary(weights("names"), weights("text"))
        return cls(vocabulary, forest, arrays["fingerprint"])


@cache
def shipped_model() -> Model:
    return Model.from_bytes(
        files("hivecrawl.extraction.html.select").joinpath("model.npz").read_bytes()
    )
