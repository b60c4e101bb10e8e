"""The LSTM back end's scores, and how a network is stored."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import torch

from frustrating.arrays import Floats
from frustrating.errors import MAX_HIDDEN_SIZE
from frustrating.features.extractor import Extractor
from frustrating.features.sources import Words
from frustrating.model.submodel import LabelSpace, StoredScorer
from frustrating.neural.devices import choose_device, torch_threads
from frustrating.neural.inputs import Inputs
from frustrating.neural.network import Network, Shape
from frustrating.stored import array_of, between, check_form, require

_FORM = {
    "shape": {
        "width": between(1, 1 << 20),
        "hidden": between(1, MAX_HIDDEN_SIZE),
        "directions": between(1, 2),
    },
    "weights": {str: array_of(np.float32, ndim=None)},
}


class NetworkScorer(StoredScorer):
    def __init__(self, extractor: Extractor, network: Network) -> None:
        self._extractor, self.network = extractor, network
        self.n_weights = sum(each.numel() for each in network.parameters())
        self._device: torch.device | None = None
        self._moving = threading.Lock()

    def scores(self, view: int, batch: Words) -> Floats:
        if not batch.starts[-1]:
            return np.empty((0, self.network.shape.n_labels))
        with torch.inference_mode():
            scores = self.network(Inputs.of(batch, self._extractor), view)
        return np.asarray(scores.numpy(force=True), float)

    def use_device(self, device: str | None) -> None:
        with self._moving:
            if (chosen := choose_device(device)) != self._device:
                self.network.to(chosen)
                self._device = chosen

    @contextmanager
    def threads(self, jobs: int | None) -> Iterator[int]:
        with torch_threads(jobs):  # PyTorch has threads of its own
            yield 1

    def state(self) -> dict[str, Any]:
        weights = {name: each.numpy(force=True) for name, each in self.network.state_dict().items()}
        return {"shape": self.network.shape._asdict(), "weights": weights}

    @classmethod
    def from_state(cls, state: Any, extractor: Extractor, space: LabelSpace, mode: str) -> Self:
        check_form(state, _FORM, "the network")
        sizes = {"n_attributes": extractor.n_attributes, "n_labels": len(space.labels)}
        weights = {name: torch.from_numpy(each) for name, each in state["weights"].items()}
        if vectors := extractor.lexicons.get("vector"):
            require(vectors.values.shape[1] <= state["shape"]["width"], "vectors are too wide")
        try:
            network = Network(mode, Shape(**state["shape"] | sizes), space.views)
            network.load_state_dict(weights, assign=True)
        except RuntimeError as error:
            raise ValueError("the weights don't fit the network") from error
        return cls(extractor, network)
