"""Two CRFs' scores, mixed: the LinInt baseline of Daumé III (2007)."""

from typing import Any

import numpy as np

from frustrating.adaptation import SHARED
from frustrating.arrays import Floats, Ints
from frustrating.crf.problem import View
from frustrating.model.submodel import LabelSpace, Scorer, Submodel


class _Mixture(Scorer):
    def __init__(self, parts: list[tuple[Scorer, Ints, float]], n_labels: int) -> None:
        self._parts, self._n_labels = parts, n_labels

    def scores(self, view: int, batch: Any) -> Floats:
        mixed = np.zeros((batch.starts[-1], self._n_labels))
        for scorer, labels, share in self._parts:
            mixed[:, labels] += share * scorer.scores(0, batch)[:, : len(labels)]
        return mixed


def interpolated(first: Submodel[Any], second: Submodel[Any], share: float) -> Submodel[Any]:
    """The `first` gets that share. Each has one view, and scores 0 for a label that it lacks."""
    labels = list(dict.fromkeys(first.space.labels + second.space.labels))
    transitions, parts = np.zeros((len(labels),) * 2), []
    for submodel, own_share in ((first, share), (second, 1 - share)):
        places = np.array(list(map(labels.index, submodel.space.labels)))
        transitions[np.ix_(places, places)] += own_share * submodel.space.transitions
        parts.append((submodel.scorer, places, own_share))
    view = View(np.array([SHARED], np.int32), np.arange(len(labels), dtype=np.int32))
    own = second.space
    space = LabelSpace(labels, own.domains, [view], transitions, own.scheme, own.inner_scheme)
    return Submodel(first.extractor, space, _Mixture(parts, len(labels)), second.outcome)
