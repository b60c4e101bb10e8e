"""Telling a sentence's domain from its words.

A sentence is the bag of its tokens' attributes, weighted as in TF-IDF and of length 1. A linear
model gives it a margin for each domain, and a softmax turns those into probabilities.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Floats, Ints, batches_of
from frustrating.features.extractor import Extractor
from frustrating.features.sources import Words
from frustrating.kernels import Fields, job_of, portable_kernel, uint32, uint64
from frustrating.kernels.sparse import Rows
from frustrating.stored import FLOATS, check_form, check_indices, checked_starts, names, require

_DENSE_LENGTH = 0.7  # of the mean of an encoder's vectors, beside the bag
_BATCH_TOKENS = 50_000


class Guess(NamedTuple):
    domains: list[str]
    margins: Floats  # (domains,)

    @property
    def domain(self) -> str:
        return self.domains[self.margins.argmax()]

    @property
    def confidence(self) -> float:
        return float(self._probabilities().max())

    def _probabilities(self) -> Floats:
        odds = np.exp(self.margins - self.margins.max())
        return np.asarray(odds / odds.sum())

    def ranking(self) -> list[tuple[str, float]]:
        pairs = zip(self.domains, self._probabilities().tolist(), strict=True)
        return sorted(pairs, key=lambda pair: -pair[1])


class Guesser(NamedTuple):
    extractor: Extractor
    domains: list[str]
    importance: Floats  # (attributes,): like an inverse document frequency
    weights: Rows  # (attributes + 1, domains). The last row is the bias

    def guess(self, words: Words) -> list[Guess]:
        with job_of(len(words.tokens.ids)):
            margins = self.margins(self.extractor.normalize(words, None).words)
        return [Guess(self.domains, row) for row in margins]

    def margins(self, shown: Words) -> Floats:
        """(sentences, domains)."""
        bags = bags_of(self.extractor, shown, self.importance)
        margins = _margins(bags, self.weights[:], len(self.domains))
        if len(self.extractor.dense_attributes):
            margins += (
                sentence_vectors(self.extractor, shown) @ self.weights.values[self.dense_places()]
            )
        return margins

    def dense_places(self) -> Ints:
        """(dense attributes, domains): where their weights are. They have one for every domain."""
        firsts = self.weights.starts[self.extractor.dense_attributes]
        return firsts[:, None] + np.arange(len(self.domains))

    def evidence(self, words: Words, domain: str) -> list[tuple[str, float]]:
        """What each attribute of one sentence adds to the domain's margin, the largest first."""
        extractor, weights = self.extractor, self.weights
        shown = extractor.normalize(words, None).words
        _, attributes, values = bags_of(extractor, shown, self.importance)
        attributes = np.append(attributes, extractor.dense_attributes)
        values = np.append(values, sentence_vectors(extractor, shown))
        added: dict[str, float] = {}
        for attribute, value in zip(attributes.tolist(), values.tolist(), strict=True):
            own = slice(*weights.starts[attribute : attribute + 2])
            weight = weights.values[own][weights.indices[own] == self.domains.index(domain)].sum()
            is_bias = attribute == len(self.importance)
            name = "bias" if is_bias else extractor.describe(attribute, whole=True)
            added[name] = added.get(name, 0.0) + float(value * weight)
        return sorted(added.items(), key=lambda item: -item[1])

    def state(self) -> dict[str, Any]:
        """All but the extractor's."""
        return {
            "domains": self.domains,
            "importance": self.importance,
            "weights_per_attribute": np.diff(self.weights.starts).astype(np.int32),
            "weight_domains": self.weights.indices,
            "weights": self.weights.values,
        }

    @staticmethod
    def from_state(state: dict[str, Any], extractor: Extractor) -> Guesser:
        check_form(
            state, {"domains": names, "importance": FLOATS, "weights": FLOATS}, "the guesser"
        )
        domains, values, n_attributes = state["domains"], state["weights"], extractor.n_attributes
        starts = checked_starts(state["weights_per_attribute"], n_attributes + 1, len(values))
        weights = Rows(starts, check_indices(state["weight_domains"], len(domains)), values)
        fits = len(weights.indices) == len(values) and len(state["importance"]) == n_attributes
        fits &= bool(np.all(np.diff(starts)[extractor.dense_attributes] == len(domains)))
        require(fits and domains and not extractor.columns, "the guesser's weights don't fit")
        return Guesser(extractor, domains, state["importance"], weights)


def bags_of(extractor: Extractor, words: Words, importance: Floats) -> Fields:
    """The fields of `Rows` (sentences, attributes + 1). An attribute may repeat in a row."""
    _, tokens, bundles, _ = extractor.sparse_features(words)
    return _bags(tokens[:], bundles[:], words.starts, importance)


def sentence_vectors(extractor: Extractor, words: Words) -> Floats:
    """(sentences, dense attributes): the direction of the mean of an encoder's vectors."""
    sums = np.zeros((len(words.tokens), len(extractor.dense_attributes)), np.float32)
    spoken = np.flatnonzero(words.tokens.lengths)
    if sums.size and len(spoken):
        for batch in batches_of(spoken, words.starts, _BATCH_TOKENS):
            own = words.take(batch)
            values = extractor.dense_features(own).values
            sums[batch] = np.add.reduceat(values, own.starts[:-1], dtype=np.int32)
        sums *= _DENSE_LENGTH / np.linalg.norm(sums, axis=1, keepdims=True).clip(1)
    return sums


@portable_kernel
def _bags(token_rows: Fields, bundle_rows: Fields, starts: Ints, importance: Floats) -> Fields:
    tokens, bundles, n_attributes = Rows(*token_rows), Rows(*bundle_rows), len(importance)
    size = len(starts) - 1
    for item in tokens.indices:
        bundle = item - n_attributes
        size += 1 if bundle < 0 else bundles.starts[bundle + 1] - bundles.starts[bundle]
    rows = Rows(np.zeros(len(starts), np.int64), np.empty(size, np.int32), np.empty(size))
    end = 0
    for sentence in range(len(starts) - 1):
        for entry in range(tokens.starts[starts[sentence]], tokens.starts[starts[sentence + 1]]):
            bundle = tokens.indices[entry] - n_attributes
            if bundle < 0:
                rows.indices[end] = tokens.indices[entry]
                end += 1
                continue
            for member in range(bundles.starts[bundle], bundles.starts[bundle + 1]):
                rows.indices[end] = bundles.indices[member]
                end += 1
        squares = 1e-12
        for entry in range(rows.starts[sentence], end):
            squares += importance[rows.indices[entry]] * importance[rows.indices[entry]]
        for entry in range(rows.starts[sentence], end):
            rows.values[entry] = importance[rows.indices[entry]] / math.sqrt(squares)
        rows.indices[end], rows.values[end] = n_attributes, 1.0
        end += 1
        rows.starts[sentence + 1] = end
    return rows.starts, rows.indices, rows.values


@portable_kernel
def _margins(bag_rows: Fields, weight_rows: Fields, n_domains: int) -> Floats:
    """(sentences, domains)."""
    bags, weights = Rows(*bag_rows), Rows(*weight_rows)
    table = np.zeros((len(bags.starts) - 1, n_domains))
    for sentence in range(len(table)):
        margins = table[sentence]
        for entry in range(bags.starts[sentence], bags.starts[sentence + 1]):
            attribute, value = uint32(bags.indices[entry]), bags.values[entry]
            first, end = uint64(weights.starts[attribute]), uint64(weights.starts[attribute + 1])
            if end - first == n_domains:  # a full row, which the compiler can vectorise
                for domain in range(uint64(n_domains)):
                    margins[domain] += value * weights.values[first + domain]
            else:
                for weight in range(first, end):
                    margins[uint32(weights.indices[weight])] += value * weights.values[weight]
    return table
