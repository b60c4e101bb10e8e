"""One network, whose two choices make the models of Kim, Stratos and Sarikaya (2016).

A token of domain k is scored with a shared term and a term of the domain's own:

    lstm           W^k h^k      a separate network for each domain
    1d-e     W x + W^k h'
    1d-l     W h + W^k h'
    kd-e     W x + W^k h^k      after Ando and Zhang (2005)
    kd-l     W h + W^k h^k      after Daumé III (2007)

x is the token's embedding, h a shared LSTM's output, h^k that of domain k's LSTM, and h' that of
one second LSTM which all domains use. The default recipe adds a bias b^k, which the paper lacks.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from frustrating.crf.problem import View
from frustrating.neural.inputs import Inputs
from frustrating.neural.recurrence import run_lstms

Dropout = Callable[[Tensor], Tensor]


class Choices(NamedTuple):
    shared_term: str | None  # what W multiplies
    lstm_per_domain: bool  # whether W^k multiplies h^k, and not h'


CHOICES = {
    "lstm": Choices(None, True),
    "1d-e": Choices("x", False),
    "1d-l": Choices("h", False),
    "kd-e": Choices("x", True),
    "kd-l": Choices("h", True),
}


class Shape(NamedTuple):
    n_attributes: int
    width: int  # of an embedding
    hidden: int
    directions: int
    n_labels: int
    bias: bool = True


class Network(nn.Module):
    """Its parameters have only their shapes, until `initialise` or `load_state_dict`."""

    def __init__(self, mode: str, shape: Shape, views: list[View]) -> None:
        super().__init__()
        self.choices, self.shape, self.views = CHOICES[mode], shape, views
        n_attributes, width, hidden, directions, n_labels, bias = shape
        lstm, output = (directions, width + hidden + 1, 4 * hidden), directions * hidden
        shared: dict[str, tuple[int, ...]] = {"transitions": (n_labels, n_labels)}
        if self.choices.shared_term:
            shared["top"] = (n_labels, width if self.choices.shared_term == "x" else output)
        if self.choices.shared_term == "h":
            shared["lstm"] = lstm
        own_lstm = {"lstm": lstm} if self.choices.lstm_per_domain else {}
        if not own_lstm:
            shared["second_lstm"] = lstm
        self.embeddings = _parameter((n_attributes, width))
        self.shared = _parameters(shared)
        self.own = nn.ModuleList()
        for size in (len(view.labels) for view in views):
            own_bias = {"bias": (size,)} if bias else {}
            self.own.append(_parameters({"top": (size, output), **own_bias, **own_lstm}))

    def initialise(self, random: np.random.Generator) -> None:
        """Embeddings start at 0, so an attribute that is seldom seen is much like a new one."""
        hidden, weights = self.shape.hidden, {}
        for name, parameter in self.named_parameters():
            values = np.zeros(parameter.shape, np.float32)
            if name.endswith(("lstm", "top")):
                limit = 1 / math.sqrt(hidden if name.endswith("lstm") else values.shape[1])
                values[:] = random.uniform(-limit, limit, values.shape)
            if name.endswith("lstm"):
                values[:, -1, hidden : 2 * hidden] = 1  # the forget gate starts open
            weights[name] = torch.from_numpy(values)
        self.load_state_dict(weights, assign=True)

    def forward(self, inputs: Inputs, view: int, dropout: Dropout = lambda x: x) -> Tensor:
        """Scores (tokens, the view's labels), for sentences of one domain."""
        shared, own = self.shared, self.own_parameters(view)
        x = dropout(self._embed(inputs))
        lstms = [own["lstm"] if self.choices.lstm_per_domain else shared["second_lstm"]]
        lstms += [shared["lstm"]] if self.choices.shared_term == "h" else []
        own_output, *h = map(dropout, run_lstms(x, inputs.starts, lstms))
        scores = functional.linear(own_output, own["top"], own.get("bias"))
        if self.choices.shared_term:
            top = shared["top"].index_select(0, self._labels(view))
            scores = scores + functional.linear(h[0] if h else x, top)
        return scores

    def own_parameters(self, view: int) -> nn.ParameterDict:
        return cast(nn.ParameterDict, self.own[view])

    def transitions(self, view: int) -> Tensor:
        """The CRF layer's, among the view's labels. As in Daume, all domains share them."""
        labels, transitions = self._labels(view), cast(Tensor, self.shared["transitions"])
        return transitions.index_select(0, labels).index_select(1, labels)

    def _labels(self, view: int) -> Tensor:
        return torch.as_tensor(self.views[view].labels, device=self.embeddings.device)

    def _embed(self, inputs: Inputs) -> Tensor:
        """The word's vector, padded to the width, plus the embeddings of the token's attributes."""
        vectors, tokens, attributes, values = (
            torch.as_tensor(array, device=self.embeddings.device) for array in inputs[1:]
        )
        rows = functional.embedding(attributes.long(), self.embeddings, sparse=True)
        padded = functional.pad(vectors, (0, self.shape.width - vectors.shape[1]))
        return padded.index_add(0, tokens.long(), rows * values[:, None])


def _parameter(shape: tuple[int, ...]) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape, device="meta"))


def _parameters(shapes: dict[str, tuple[int, ...]]) -> nn.ParameterDict:
    return nn.ParameterDict({name: _parameter(shape) for name, shape in shapes.items()})
