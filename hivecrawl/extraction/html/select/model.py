"""The trained selector, which scores the blocks of a page."""

import io
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.select.arrays import Floats
from hivecrawl.extraction.html.select.features import Features
from hivecrawl.extraction.html.select.network import Network, Scale
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.select.word_features import Vocabulary


class Model(NamedTuple):
    vocabulary: Vocabulary
    scale: Scale
    network: Network
    fingerprint: Floats  # of the features it was trained on

    def scores(self, regions: Regions, declared: Declared) -> list[float]:
        """The probability that each block is content."""
        inputs = Features(regions, declared).inputs(self.vocabulary)
        inputs = inputs._replace(features=self.scale.applied(inputs.features))
        scores: list[float] = self.network.chances(inputs).tolist()
        return scores

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {"fingerprint": self.fingerprint}
        arrays |= self.scale._asdict() | self.network._asdict()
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

        return cls(
            Vocabulary(*map(weights, Vocabulary._fields)),
            Scale(*(arrays[name] for name in Scale._fields)),
            Network(*(arrays[name] for name in Network._fields)),
            arrays["fingerprint"],
        )


@cache
def shipped_model() -> Model:
    return Model.from_bytes(
        files("hivecrawl.extraction.html.select").joinpath("model.npz").read_bytes()
    )
