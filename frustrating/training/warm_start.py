"""Starting from an earlier model: its weights, renumbered for a new one."""

from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np

from frustrating.adaptation import SHARED, own_block
from frustrating.arrays import Ints
from frustrating.crf.problem import Weights
from frustrating.model.predictor import Predictor
from frustrating.model.submodel import Submodel
from frustrating.training.examples import Coded


def carry_over(previous: Predictor[Any], coded: Coded) -> Weights | None:
    """From any model, by the attributes' names. `None` if it has nothing for these domains."""
    domains = coded.domains
    related = [each for each in previous.submodels if set(each.space.domains) & set(domains)]
    if len(domains) > 1 and len(previous.submodels) == 1:
        related = list(previous.submodels)
    if not related:
        return None
    old, new = related[0].extractor, coded.extractor
    names = (map(each.describe, range(each.n_attributes)) for each in (old, new))
    return renumbered(related[0], _renumber(*names), coded)


def renumbered(old: Submodel[Any], new_attribute: Ints, coded: Coded) -> Weights:
    """Labels and domains are matched by name, and weights that have no place are dropped."""
    weights, labels = old.weights, coded.gold.labels
    new_label = _renumber(old.space.labels, labels)
    new_domain = _renumber(old.space.domains, coded.domains)
    new_block = np.array([SHARED, *(own_block(d) if d >= 0 else -1 for d in new_domain)])

    places = np.array(
        [new_attribute[weights.attributes()], new_block[weights.blocks], new_label[weights.labels]]
    )
    kept = (places >= 0).all(axis=0)
    transitions = np.zeros((len(labels) + 1,) * 2)  # lost labels land in the last row and column
    transitions[np.ix_(new_label, new_label)] = weights.transitions
    attributes, blocks, kept_labels = places[:, kept]
    return Weights.sorted(
        coded.extractor.n_attributes,
        attributes,
        blocks,
        kept_labels,
        weights.values[kept],
        transitions[:-1, :-1],
    )


def _renumber(old_names: Iterable[str], new_names: Iterable[str]) -> Ints:
    numbers = dict(zip(new_names, count()))
    return np.array([numbers.get(name, -1) for name in old_names], np.int64)
