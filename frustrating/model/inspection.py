"""What a model has learned, and why it tagged a sentence as it did."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from frustrating.adaptation import SHARED
from frustrating.corpus.column import Column
from frustrating.features.extractor import Extractor
from frustrating.features.sources import Words
from frustrating.model.model import Model
from frustrating.model.submodel import Submodel


class Feature(NamedTuple):
    """An attribute's weights for one label. In a domain, it counts for shared + own[domain]."""

    attribute: str
    label: str
    shared: float
    own: dict[str, float]

    @property
    def strength(self) -> float:
        return self.shared + max(self.own.values(), default=0.0)


class Explanation(NamedTuple):
    """A token's share of the path's score."""

    token: str
    tag: str
    transition: float  # from the tag before
    features: list[Feature]  # each weight times the attribute's value

    @property
    def score(self) -> float:
        return self.transition + sum(feature.strength for feature in self.features)


def _feature(
    submodel: Submodel[Extractor],
    owners: dict[int, str | None],
    attribute: int,
    label: int,
    value: float = 1,
    shared_scale: float = 1,
) -> Feature:
    """With the weights of the blocks in `owners`."""
    weights = submodel.weights
    found = {
        owners[int(weights.blocks[index])]: float(value * weights.values[index])
        for index in range(weights.starts[attribute], weights.starts[attribute + 1])
        if weights.labels[index] == label and weights.blocks[index] in owners
    }
    own = {domain: weight for domain, weight in found.items() if domain is not None}
    return Feature(
        submodel.extractor.describe(attribute, whole=True),
        submodel.space.labels[label],
        shared_scale * found.get(None, 0.0),
        own,
    )


def strongest_features(
    model: Model, top: int, domains: Collection[str], word: str | None = None
) -> dict[str, list[Feature]]:
    """For each slot of those domains, the features that most favour it. Given a `word`, only
    the features of which it is the value."""
    merged: defaultdict[str, dict[tuple[str, str], Feature]] = defaultdict(dict)
    for submodel in model.submodels:
        space, weights = submodel.space, submodel.weights
        views = [
            v
            for n, v in enumerate(space.views)
            if space.domains[n] in domains or not model.needs_domain
        ]
        owners = {
            b: name
            for b, name in model.block_owners(submodel.space).items()
            if name is None or name in domains
        }
        attributes, n_labels = weights.attributes(), len(space.labels)
        wanted = np.isin(weights.blocks, list(owners))
        wanted &= ~np.isin(attributes, submodel.extractor.dense_attributes)
        if word is not None:
            wanted &= np.isin(attributes, submodel.extractor.attributes_with_value(word))
        pairs, pair_ids = np.unique(
            (attributes.astype(np.int64) * n_labels + weights.labels)[wanted], return_inverse=True
        )
        values, is_shared = weights.values[wanted], weights.blocks[wanted] == SHARED
        best_own = np.zeros(len(pairs))
        np.maximum.at(best_own, pair_ids[~is_shared], values[~is_shared])
        ranked = pairs[
            np.argsort(-np.bincount(pair_ids, values * is_shared) - best_own, kind="stable")
        ]
        ranked_labels = ranked % n_labels
        for label in sorted({int(label) for view in views for label in view.labels}):
            if (slot := space.inner_scheme.read(space.labels[label]).slot) is None:
                continue
            for pair in ranked[ranked_labels == label][:top].tolist():
                feature = _feature(submodel, owners, pair // n_labels, label)
                earlier = merged[slot].setdefault(feature[:2], feature)
                earlier.own.update(feature.own)
    return {slot: _ranked(merged[slot].values())[:top] for slot in sorted(merged)}


def explain(model: Model, tokens: list[str], domain: str | None) -> tuple[list[Explanation], float]:
    """Each token's part in the best path, and that path's score, which they add up to."""
    route = model.route(domain)
    submodel, decoder = model.submodels[route.submodel], model.decoder(route)
    words = Words(Column.of([tokens], "tokens"), {})
    [analysis] = model.analyse(words, domain)
    features = submodel.extractor.encode(submodel.extractor.normalizer.normalize(words).words)
    rows = features.attribute_rows(merged=True)
    owners = {
        b: name
        for b, name in model.block_owners(submodel.space).items()
        if b in decoder.view.blocks
    }
    labels = decoder.view.labels[decoder.states.labels[analysis.path]]
    transitions = [0.0, *submodel.weights.transitions[labels[:-1], labels[1:]].tolist()]
    # A hidden mark has no features.
    explanations = [Explanation(*each, 0.0, []) for each in zip(tokens, analysis.tags, strict=True)]
    scale = decoder.view.shared_scale
    for position, (token, label) in enumerate(zip(analysis.shown, labels, strict=True)):
        entries = range(rows.starts[position], rows.starts[position + 1])
        found = [
            _feature(submodel, owners, int(rows.indices[e]), label, rows.values[e], scale)
            for e in entries
        ]
        active = _ranked([each for each in _summed(found) if each.shared or each.own])
        explanations[token] = explanations[token]._replace(
            transition=transitions[position], features=active
        )
    return explanations, analysis.score


def _summed(features: list[Feature]) -> list[Feature]:
    """A vector's dimensions share a name, and mean something only together."""
    by_name: dict[str, Feature] = {}
    for feature in features:
        if (earlier := by_name.setdefault(feature.attribute, feature)) is not feature:
            own = {
                d: earlier.own.get(d, 0.0) + feature.own.get(d, 0.0)
                for d in earlier.own | feature.own
            }
            by_name[feature.attribute] = feature._replace(
                shared=earlier.shared + feature.shared, own=own
            )
    return list(by_name.values())


def _ranked(features: Collection[Feature]) -> list[Feature]:
    return sorted(features, key=lambda feature: -feature.strength)
