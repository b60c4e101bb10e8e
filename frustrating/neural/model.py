"""An LSTM tagger: a `Model` whose scores come from networks.

Its labellers keep the labels and the transitions, so decoding, probabilities and the file are the
same as a CRF's.
"""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from frustrating.arrays import Floats
from frustrating.features.extractor import Extractor
from frustrating.features.sources import Words
from frustrating.limits import MAX_HIDDEN_SIZE
from frustrating.model.model import Model
from frustrating.model.predictor import Part, Predictor, Route
from frustrating.neural.devices import choose_device, torch_threads
from frustrating.neural.inputs import Inputs
from frustrating.neural.network import CHOICES, Network, Shape
from frustrating.stored import array_of, between, check_form, one_of, require

_FORM = {
    "shape": {
        "width": between(1, 1 << 20),
        "hidden": between(1, MAX_HIDDEN_SIZE),
        "directions": between(1, 2),
    },
    "weights": {str: array_of(np.float32, ndim=None)},
}


class NeuralPredictor(Predictor[Extractor]):
    def __init__(self, parts: Sequence[Part[Extractor]], networks: Sequence[Network]) -> None:
        Predictor.__init__(self, parts)
        self.networks = networks

    def _scores(self, route: Route, batch: Words) -> Floats:
        network = self.networks[route.part]
        if not batch.starts[-1]:
            return np.empty((0, network.shape.n_labels))
        with torch.inference_mode():
            scores = network(Inputs.of(batch, self.parts[route.part].encoder), route.view)
        return np.asarray(scores.numpy(force=True), float)

    def _run(self, action: Any, batch: Any, domains: Any, pinned: Any, jobs: int | None) -> Any:
        with torch_threads(jobs):  # PyTorch has threads of its own
            return super()._run(action, batch, domains, pinned, 1)


class NeuralModel(NeuralPredictor, Model):
    training_step = "epoch"

    def __init__(self, frame: Model, networks: Sequence[Network]) -> None:
        """`frame` has all but the networks, of which each part has one."""
        super().__init__(frame.parts, networks)
        self.given, self.about = frame.given, frame.about
        self._device: torch.device | None = None
        self._moving = threading.Lock()

    @property
    def n_weights(self) -> int:
        return sum(each.numel() for network in self.networks for each in network.parameters())

    def use_device(self, device: str | None) -> None:
        with self._moving:
            if (chosen := choose_device(device)) != self._device:
                for network in self.networks:
                    network.to(chosen)
                self._device = chosen

    def _state(self) -> dict[str, Any]:
        networks = [
            {
                "shape": network.shape._asdict(),
                "weights": {n: each.numpy(force=True) for n, each in network.state_dict().items()},
            }
            for network in self.networks
        ]
        return {"frame": super()._state(), "networks": networks}

    @staticmethod
    def from_state(state: dict[str, Any]) -> "NeuralModel":
        frame, networks = Model._from_state(state["frame"]), []
        check_form(frame.about, {"mode": one_of(CHOICES)})
        check_form(state["networks"], [_FORM], "networks")
        for (extractor, labeller), stored in zip(frame.parts, state["networks"], strict=True):
            sizes = {"n_attributes": extractor.n_attributes, "n_labels": len(labeller.labels)}
            weights = {name: torch.from_numpy(each) for name, each in stored["weights"].items()}
            if vectors := extractor.lexicons.vector:
                require(vectors.values.shape[1] <= stored["shape"]["width"], "vectors are too wide")
            try:
                network = Network(
                    frame.about["mode"], Shape(**stored["shape"] | sizes), labeller.views
                )
                network.load_state_dict(weights, assign=True)
            except RuntimeError as error:
                raise ValueError("the weights don't fit the network") from error
            networks.append(network)
        return NeuralModel(frame, networks)
