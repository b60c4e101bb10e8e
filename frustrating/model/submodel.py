"""The model of a group of domains. NoAdapt has one for each domain, and the other modes one in all.

An extractor turns sentences into attributes, a back end's scorer gives each token a score for each
label, and the label space turns scores into tags.
"""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol, Self, cast

import numpy as np

from frustrating.adaptation import SHARED
from frustrating.arrays import Bools, Floats, Ints
from frustrating.backends import backend_of
from frustrating.corpus.schemes import Scheme
from frustrating.crf import scoring
from frustrating.crf.problem import Outcome, View, Weights
from frustrating.errors import MAX_LABELS, SettingError
from frustrating.features.matrix import TokenFeatures
from frustrating.model.decoding import Decoder
from frustrating.model.grammar import States, spellings
from frustrating.options.reading import SCHEMES
from frustrating.stored import (
    FLOATS,
    NUMBER,
    between,
    check_form,
    check_indices,
    checked_starts,
    names,
    one_of,
    require,
)

_MOST_LABEL_PAIRS = 4_000_000  # in the decoders that are kept, at about 20 bytes each


class Batch(Protocol):
    """Sentences, in the form that an extractor takes."""

    @property
    def starts(self) -> Ints: ...
    def take(self, sentences: Ints) -> Self: ...


class FeatureExtractor(Protocol):
    @property
    def n_attributes(self) -> int: ...
    def normalize(self, batch: Any, kept: Bools | None, /) -> tuple[Any, Ints | None]: ...
    def encode(self, batch: Any, /) -> TokenFeatures: ...
    def describe(self, attribute: int) -> str: ...


class Scorer(ABC):
    """What gives each token a score for each label."""

    @abstractmethod
    def scores(self, view: int, batch: Any) -> Floats:
        """(tokens, the view's labels or more)."""

    def use_device(self, device: str | None) -> None:
        if device is not None:
            raise SettingError("This kind of model runs on the CPU alone, so it takes no --device.")

    def threads(self, jobs: int | None) -> AbstractContextManager[int | None]:
        """Held while tagging. Gives the number of jobs that may call `scores`."""
        return nullcontext(jobs)


class StoredScorer(Scorer):
    """What a back end has learned."""

    n_weights: int

    @abstractmethod
    def state(self) -> dict[str, Any]: ...

    @classmethod
    @abstractmethod
    def from_state(cls, state: Any, extractor: Any, space: LabelSpace, mode: str) -> Self: ...


class FeatureWeights(StoredScorer):
    """A CRF's scores: the sum of each token's attributes' weights, in the view's blocks."""

    def __init__(self, extractor: FeatureExtractor, weights: Weights, space: LabelSpace) -> None:
        self.weights, self.n_weights = weights, len(weights.values)
        self._extractor, self._views = extractor, space.all_views
        self._by_view: dict[int, scoring.ViewScorer] = {}

    @cached_property
    def _busy(self) -> scoring.BusyAttributes:
        return scoring.BusyAttributes.of(self.weights, self._views)

    def scores(self, view: int, batch: Any) -> Floats:
        if view not in self._by_view:
            self._by_view[view] = scoring.ViewScorer.of(self.weights, self._views[view], self._busy)
        return scoring.score_tokens(self._by_view[view], self._extractor.encode(batch))

    def state(self) -> dict[str, Any]:
        return {
            "weights_per_attribute": np.diff(self.weights.starts).astype(np.int32),
            "weight_blocks": self.weights.blocks,
            "weight_labels": self.weights.labels,
            "weights": self.weights.values,
        }

    @classmethod
    def from_state(cls, state: Any, extractor: Any, space: LabelSpace, mode: str) -> Self:
        check_form(state, {"weights": FLOATS})
        values = state["weights"]
        weights = Weights(
            checked_starts(state["weights_per_attribute"], extractor.n_attributes, len(values)),
            check_indices(state["weight_blocks"], len(space.domains) + 1),
            check_indices(state["weight_labels"], len(space.labels)),
            values,
            space.transitions,
        )
        require(len(weights.blocks) == len(weights.labels) == len(values), "weights are missing")
        return cls(extractor, weights, space)


@dataclass
class LabelSpace:
    """The labels, which of them each domain can give, and in what order they may come."""

    labels: list[str]
    domains: list[str]
    views: list[View]  # one for each domain, or one for them all
    transitions: Floats  # (labels, labels)
    scheme: Scheme  # of the tags that it gives
    inner_scheme: Scheme  # of `labels`
    seen: Bools | None = None  # for labels taken as they come: see `States.as_they_come`
    unseen_scale: float = 1.0  # the `shared_scale` of a domain that training never saw
    _decoders: dict[int, Decoder] = field(default_factory=dict, repr=False, compare=False)
    _by_labels: dict[bytes, Decoder] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def all_views(self) -> list[View]:
        """The last is that of a domain that training never saw: shared weights, and every label."""
        labels = np.arange(len(self.labels), dtype=np.int32)
        return [*self.views, View(np.array([SHARED], np.int32), labels, self.unseen_scale)]

    def decoder(self, view_number: int) -> Decoder:
        """Views with the same labels share their tables, and only so many tables are kept."""
        if (decoder := self._decoders.get(view_number)) is None:
            view = self.all_views[view_number]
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
        return Decoder(self.transitions, view, states, self.scheme)

    def state(self) -> dict[str, Any]:
        pairs = np.flatnonzero(self.transitions).astype(np.int32)
        return {
            "labels": self.labels,
            "domains": self.domains,
            "views": [view._asdict() for view in self.views],
            "transition_pairs": pairs,
            "transitions": self.transitions.ravel()[pairs],
            "scheme": asdict(self.scheme),
            "inner_scheme": asdict(self.inner_scheme),
            "unseen_scale": self.unseen_scale,
            "seen": None if self.seen is None else np.flatnonzero(self.seen),
        }

    @staticmethod
    def from_state(state: dict[str, Any]) -> LabelSpace:
        check_form(state, _FORM)
        labels, domains = state["labels"], state["domains"]
        require(0 < len(labels) <= MAX_LABELS and domains, "there are no labels or no domains")
        transitions = np.zeros((len(labels), len(labels)))
        pairs = check_indices(state["transition_pairs"], transitions.size)
        transitions.ravel()[pairs] = state["transitions"]
        views = [
            View(
                _ascending(view["blocks"], len(domains) + 1),
                _ascending(view["labels"], len(labels)),
                float(view["shared_scale"]),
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
        return LabelSpace(
            labels, domains, views, transitions, scheme, inner, seen, float(state["unseen_scale"])
        )


class Submodel[AnyExtractor: FeatureExtractor](NamedTuple):
    extractor: AnyExtractor
    space: LabelSpace
    scorer: Scorer
    outcome: Outcome  # of its training
    tuned: dict[str, Any] | None = None  # the settings that tuning has just chosen

    @property
    def weights(self) -> Weights:
        if not isinstance(self.scorer, FeatureWeights):
            raise SettingError("This needs a CRF: other kinds of model have no feature weights.")
        return self.scorer.weights

    def state(self) -> dict[str, Any]:
        """All but the extractor's."""
        outcome = self.outcome._asdict()
        return {
            "space": self.space.state(),
            "scorer": cast(StoredScorer, self.scorer).state(),
            "outcome": outcome,
        }

    @staticmethod
    def from_state(state: dict[str, Any], extractor: Any, mode: str) -> Submodel[Any]:
        check_form(state, {"outcome": {"loss": NUMBER, "iterations": int, "reason": str}})
        space = LabelSpace.from_state(state["space"])
        scorer = backend_of(mode).scorer.from_state(state["scorer"], extractor, space, mode)
        return Submodel(extractor, space, scorer, Outcome(**state["outcome"]))


_SCHEME_FORM = {"name": one_of(SCHEMES), "outside": str, "separator": str, "lower_case": bool}
_FORM = {
    "labels": names,
    "domains": names,
    "views": [{"shared_scale": between(0, 100, NUMBER)}],
    "unseen_scale": between(0, 100, NUMBER),
    "transitions": FLOATS,
    "scheme": _SCHEME_FORM,
    "inner_scheme": _SCHEME_FORM,
}


def _ascending(indices: Any, limit: int) -> Ints:
    checked = check_indices(indices, limit)
    require(len(checked) and np.all(np.diff(checked) > 0), "a view is empty or out of order")
    return checked
