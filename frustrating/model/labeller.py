"""A trained CRF with names for its labels and domains. It knows features only by number."""

from copy import copy
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from frustrating.arrays import Bools, Floats, Ints
from frustrating.corpus.schemes import SCHEMES, Scheme
from frustrating.crf.problem import Outcome, View, Weights
from frustrating.crf.scoring import Heavy, Scorer, score_tokens
from frustrating.features.matrix import TokenFeatures
from frustrating.limits import MAX_LABELS
from frustrating.model.decoding import Decoder
from frustrating.model.gold import Gold
from frustrating.model.grammar import States, spellings
from frustrating.stored import (
    FLOATS,
    NUMBER,
    check_form,
    check_indices,
    checked_starts,
    names,
    one_of,
    require,
)

_MOST_LABEL_PAIRS = 4_000_000  # in the decoders that are kept, at about 20 bytes each


@dataclass
class Labeller:
    labels: list[str]
    domains: list[str]
    views: list[View]  # one for each domain, or one for them all
    weights: Weights
    outcome: Outcome
    scheme: Scheme  # of the tags that it gives
    inner_scheme: Scheme  # of `labels`
    seen: Bools | None = None  # for labels taken as they come: see `States.as_they_come`
    _decoders: dict[int, Decoder] = field(default_factory=dict, repr=False, compare=False)
    _by_labels: dict[bytes, Decoder] = field(default_factory=dict, repr=False, compare=False)
    _scorers: dict[int, Scorer] = field(default_factory=dict, repr=False, compare=False)

    @staticmethod
    def of(
        gold: Gold, domains: list[str], views: list[View], weights: Weights, outcome: Outcome
    ) -> "Labeller":
        schemes = (gold.scheme, gold.inner_scheme)
        return Labeller(gold.labels, domains, views, weights, outcome, *schemes, gold.seen)

    @cached_property
    def _heavy(self) -> Heavy:
        return Heavy.of(self.weights, self.views)

    def scores(self, view_number: int, features: TokenFeatures) -> Floats:
        if view_number not in self._scorers:
            view = self.views[view_number]
            self._scorers[view_number] = Scorer.of(self.weights, view, self._heavy)
        return score_tokens(self._scorers[view_number], features)

    def decoder(self, view_number: int) -> Decoder:
        """Views with the same labels share their tables, and only so many tables are kept."""
        if (decoder := self._decoders.get(view_number)) is None:
            view = self.views[view_number]
            if (shared := self._by_labels.get(view.labels.tobytes())) is None:
                if len(self._by_labels) * len(view.labels) ** 2 > _MOST_LABEL_PAIRS:
                    self._by_labels, self._decoders = {}, {}
                shared = self._by_labels[view.labels.tobytes()] = self._new_decoder(view)
            decoder = copy(shared)
            decoder.view, decoder.reversed_chain = view, shared.reversed_chain
            self._decoders[view_number] = decoder
        return decoder

    def _new_decoder(self, view: View) -> Decoder:
        labels = [self.labels[label] for label in view.labels]
        if self.seen is None:
            states = States.translating(labels, self.inner_scheme, self.scheme)
        else:
            rows = np.append(view.labels, -1)
            states = States.as_they_come(labels, self.scheme, self.seen[np.ix_(rows, rows)])
        return Decoder(self.weights.transitions, view, states, self.scheme)

    def state(self) -> dict[str, Any]:
        weights = self.weights
        pairs = np.flatnonzero(weights.transitions).astype(np.int32)
        return {
            "labels": self.labels,
            "domains": self.domains,
            "views": [view._asdict() for view in self.views],
            "weights_per_attribute": np.diff(weights.starts).astype(np.int32),
            "weight_blocks": weights.blocks,
            "weight_labels": weights.labels,
            "weights": weights.values,
            "transition_pairs": pairs,
            "transitions": weights.transitions.ravel()[pairs],
            "outcome": self.outcome._asdict(),
            "scheme": asdict(self.scheme),
            "inner_scheme": asdict(self.inner_scheme),
            "seen": None if self.seen is None else np.flatnonzero(self.seen),
        }

    @staticmethod
    def from_state(state: dict[str, Any], n_attributes: int) -> "Labeller":
        check_form(state, _FORM)
        labels, domains, values = state["labels"], state["domains"], state["weights"]
        require(0 < len(labels) <= MAX_LABELS and domains, "there are no labels or no domains")
        transitions = np.zeros((len(labels), len(labels)))
        pairs = check_indices(state["transition_pairs"], transitions.size)
        transitions.ravel()[pairs] = state["transitions"]
        weights = Weights(
            checked_starts(state["weights_per_attribute"], n_attributes, len(values)),
            check_indices(state["weight_blocks"], len(domains) + 1),
            check_indices(state["weight_labels"], len(labels)),
            values,
            transitions,
        )
        require(len(weights.blocks) == len(weights.labels) == len(values), "weights are missing")
        views = [
            View(
                _ascending(view["blocks"], len(domains) + 1),
                _ascending(view["labels"], len(labels)),
                float(view.get("shared_scale", 1)),
            )
            for view in state["views"]
        ]
        require(len(views) in (1, len(domains)), "the domains and their views don't match")
        scheme, inner = Scheme(**state["scheme"]), Scheme(**state["inner_scheme"])
        seen = None
        if state["seen"] is None:
            for label in labels:
                spelt = dict(spellings(inner.read(label).slot, inner, scheme))
                require(label in spelt, "a label is not in its scheme")
        else:
            seen = np.zeros((len(labels) + 1,) * 2, bool)
            seen.ravel()[check_indices(state["seen"], seen.size, np.int64)] = True
        outcome = Outcome(**state["outcome"])
        return Labeller(labels, domains, views, weights, outcome, scheme, inner, seen)


_SCHEME_FORM = {"name": one_of(SCHEMES), "outside": str, "separator": str, "lower_case": bool}
_FORM = {
    "labels": names,
    "domains": names,
    "views": [dict],
    "weights": FLOATS,
    "transitions": FLOATS,
    "outcome": {"loss": NUMBER, "iterations": int, "reason": str},
    "scheme": _SCHEME_FORM,
    "inner_scheme": _SCHEME_FORM,
}


def _ascending(indices: Any, limit: int) -> Ints:
    checked = check_indices(indices, limit)
    require(len(checked) and np.all(np.diff(checked) > 0), "a view is empty or out of order")
    return checked
