"""An earlier model's weights, renumbered for a new one. They are matched by name."""

from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np

from frustrating.adaptation import SHARED, own_block
from frustrating.arrays import Ints
from frustrating.crf.problem import Weights
from frustrating.model.predictor import Predictor
from frustrating.training.examples import Coded


def carry_over(previous: Predictor[Any], coded: Coded) -> Weights | None:
    """`None` if the earlier model has nothing for these domains."""
    encoder, labels, domains = coded.encoder, coded.gold.labels, coded.domains
    related = [each for each in previous.submodels if set(each.space.domains) & set(domains)]
    if len(domains) > 1 and len(previous.submodels) == 1:
        related = list(previous.submodels)
    if not related:
        return None
    old_encoder, old, weights = related[0].encoder, related[0].space, related[0].weights
    new_attribute = _renumber(
        map(old_encoder.describe, range(old_encoder.n_attributes)),
        map(encoder.describe, range(encoder.n_attributes)),
    )
    new_label, new_domain = _renumber(old.labels, labels), _renumber(old.domains, domains)
    new_block = np.array([SHARED, *(own_block(d) if d >= 0 else -1 for d in new_domain)])

    places = np.array(
        [new_attribute[weights.attributes()], new_block[weights.blocks], new_label[weights.labels]]
    )
    kept = (places >= 0).all(axis=0)
    transitions = np.zeros((len(labels) + 1,) * 2)  # lost labels land in the last row and column
    transitions[np.ix_(new_label, new_label)] = weights.transitions
    attributes, blocks, kept_labels = places[:, kept]
    return Weights.sorted(
        encoder.n_attributes,
        attributes,
        blocks,
        kept_labels,
        weights.values[kept],
        transitions[:-1, :-1],
    )


def _renumber(old_names: Iterable[str], new_names: Iterable[str]) -> Ints:
    numbers = dict(zip(new_names, count()))
    return np.array([numbers.get(name, -1) for name in old_names], np.int64)
