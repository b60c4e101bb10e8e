"""Learning to tell domains apart: a linear SVM for each, against the rest.

Its squared hinge loss gets half a point more of MASSIVE's domains right than a softmax's does.
The margins are then scaled so that their softmax is calibrated on held-out sentences.
"""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from frustrating.arrays import Floats, Ints, row_of_each, starts_of
from frustrating.corpus.column import code
from frustrating.crf.emissions import (
    EmissionPlan,
    WeightTable,
    fill_table,
    plan_emissions,
    read_gradient,
    scatter_gradient,
    sum_scores,
)
from frustrating.crf.lbfgs import Penalty, minimize
from frustrating.crf.problem import View, Weights
from frustrating.crf.settings import CRFSettings
from frustrating.features.extractor import Extractor
from frustrating.features.matrix import TokenFeatures
from frustrating.features.sources import Words
from frustrating.features.templates import FeatureSet
from frustrating.kernels import kernel
from frustrating.kernels.simd import padded
from frustrating.kernels.sparse import Rows, members_of
from frustrating.model.guesser import Guesser, sentence_vectors
from frustrating.training.words import WordExamples

_MOST_SENTENCES = 120_000  # beyond this, large domains are sampled to save time
_C2, _ITERATIONS, _WARM_ITERATIONS = 0.35, 22, 12
_HELD_OUT = 1_000  # sentences to calibrate on. A small corpus takes turns to give them
_FOLDS = 5
_USUAL_SHARPNESS = 3.6
_FULL_ROW_COUNT = 10  # an attribute seen this often has a weight for every domain
_SMOOTHING = 2.0  # sentences, spread over the domains


def train_guesser(examples: WordExamples) -> Guesser:
    sample, factors = _sample(examples)
    examples = examples.take(sample)
    repeats, examples = examples.weights, examples._replace(weights=examples.weights * factors)
    recipe = replace(examples.recipe, features=FeatureSet.built_in("guess"))
    coded = examples._replace(corpus=replace(examples.corpus, columns={}), recipe=recipe).coded()
    extractor, words = coded.extractor, cast(Words, coded.batch)
    domains, domain_ids = code(examples.domains)
    bags = extractor.sparse_features(words)  # with a row for each sentence, not each token
    bags = bags._replace(tokens=Rows(bags.tokens.starts[words.starts], bags.tokens.indices))
    guesser = _untrained(extractor, bags, domains, domain_ids)
    svm = _SVM(guesser, bags, sentence_vectors(extractor, words), domain_ids, examples.weights)

    trials = []
    for held in _held_out(repeats) * factors:
        guesser.weights.values[:] = 0
        kept, sentences = (examples.weights - held).clip(0), np.flatnonzero(held)
        svm.optimise(kept, _ITERATIONS)
        # As in new text, an attribute that training never saw is left out of the bag.
        is_seen = _totals(bags, kept) > 0
        margins = guesser._replace(importance=guesser.importance * is_seen).margins(
            words.take(sentences)
        )
        trials.append((margins, domain_ids[sentences], held[sentences]))
    svm.optimise(examples.weights, _WARM_ITERATIONS)
    guesser.weights.values[:] *= _sharpness(*map(np.concatenate, zip(*trials, strict=True)))
    return guesser


class _SVM:
    """Fits a guesser's weights in place. It scores each sentence as a CRF scores one token."""

    def __init__(
        self, guesser: Guesser, bags: TokenFeatures, vectors: Floats, gold: Ints, weights: Floats
    ) -> None:
        rows, importance, n_domains = guesser.weights, guesser.importance, len(guesser.domains)
        self._weights, self._vectors, self._gold = rows.values, vectors, gold
        self._dense_places, owners = guesser.dense_places(), row_of_each(rows.starts)
        self._importance = np.append(importance, 1)[owners]

        blocks = np.zeros(len(owners), np.int32)
        no_transitions = np.empty((n_domains, 0))
        places = Weights(rows.starts, blocks, rows.indices, rows.values, no_transitions)
        view = View(blocks[:1], np.arange(n_domains, dtype=np.int32))
        self._plan, links = plan_emissions(bags, np.arange(len(gold)), view, places)
        self._links = links.astype(np.uint32)
        tables = np.empty((2, self._plan.n_rows, padded(n_domains)), np.float32)
        self._tables = tuple(WeightTable(table, table.ravel()) for table in tables)

        items = bags.item_attributes()
        squares = _row_sums(bags.tokens, _row_sums(items, importance**2))
        self._lengths = np.sqrt(squares + 1e-12)
        # Each weight's steps are scaled by how sharply the loss curves along it.
        curvature = np.append(
            _totals(bags, weights / self._lengths**2) * importance**2, weights.sum()
        )
        curvature[guesser.extractor.dense_attributes] = np.einsum(
            "s,sd,sd->d", weights, vectors, vectors
        )
        self._scale = ((_C2 + curvature[owners]) ** -0.25).astype(np.float32)

    def optimise(self, sentence_weights: Floats, iterations: int) -> None:
        vectors, n_domains = self._vectors, self._dense_places.shape[1]
        sentences = self._gold, self._lengths, sentence_weights
        by_link = np.empty(len(self._links))

        def loss(vector: Floats, gradient: Floats) -> float:
            dense = vectors[: None if vectors.size else 0] @ vector[self._dense_places].astype(
                np.float32
            )
            gradient.fill(0)
            value = _loss(
                self._plan,
                self._links,
                self._tables,
                sentences,
                vector * self._importance,
                dense,
                by_link,
                gradient[-n_domains:],
            )
            gradient[self._links] = by_link
            gradient *= self._importance
            gradient[self._dense_places] = vectors[: len(dense)].T @ dense
            return value

        penalty = Penalty(np.empty(0), np.full(len(self._scale), _C2))
        settings = CRFSettings(max_iterations=iterations)
        minimize(loss, self._weights, penalty, self._scale, settings, lambda iteration, loss: None)


def _row_sums(rows: Rows, of_columns: Floats) -> Floats:
    owners, n_rows = row_of_each(rows.starts), len(rows.starts) - 1
    return np.bincount(owners, of_columns[rows.indices], n_rows).astype(float)


def _totals(bags: TokenFeatures, weights: Floats) -> Floats:
    """For each attribute, the summed weights of the sentences that have it, with repeats."""
    sums = bags.sums(members_of(np.zeros(len(weights), int), 1, weights))
    return np.bincount(sums.indices, sums.values, bags.n_attributes).astype(float)


def _untrained(
    extractor: Extractor, bags: TokenFeatures, domains: list[str], domain_ids: Ints
) -> Guesser:
    """A rare attribute has weights only for the domains that have it."""
    n_attributes, n_domains = extractor.n_attributes, len(domains)
    counts = bags.sums(members_of(domain_ids, n_domains))
    pairs = counts.indices.astype(np.int64) * n_domains + row_of_each(counts.starts)
    totals = np.bincount(counts.indices, counts.values, n_attributes).astype(float)
    importance = _importance(counts, totals, len(domain_ids))

    full = np.flatnonzero(totals >= max(_FULL_ROW_COUNT, n_domains / 2))
    full = np.union1d(full, [*extractor.dense_attributes, n_attributes])
    rare_pairs = pairs[~np.isin(pairs // n_domains, full)]
    pairs = np.sort(np.append(rare_pairs, full[:, None] * n_domains + np.arange(n_domains)))
    attributes, owners = np.divmod(pairs, n_domains)
    starts = starts_of(np.bincount(attributes, minlength=n_attributes + 1))
    weights = Rows(starts, owners.astype(np.int32), np.zeros(len(pairs)))
    return Guesser(extractor, domains, importance, weights)


def _held_out(weights: Floats) -> Floats:
    """(folds, sentences): the weight that is held out. A sentence's repeats are dealt out
    independently, since new text repeats training sentences too."""
    copies = np.ceil(weights).astype(np.int64)
    shares = [min(1 / _FOLDS, 2 * _HELD_OUT / len(weights))] * _FOLDS
    dealt = np.random.default_rng(0).multinomial(copies, [*shares, 0])
    n_folds = min(_FOLDS, math.ceil(_HELD_OUT * _FOLDS / len(weights)))
    return np.asarray(dealt.T[:n_folds] / copies * weights)


def _sharpness(margins: Floats, gold: Ints, weights: Floats) -> float:
    """The factor on margins that makes the best domain's probability match how often it is right.
    Few sentences move it only a little from the usual one."""
    factors = _USUAL_SHARPNESS * np.exp(steps := np.linspace(-1.5, 1.5, 31))
    below = margins - margins.max(axis=1, keepdims=True)
    is_right, costs = margins.argmax(axis=1) == gold, 3 * steps**2
    for number, factor in enumerate(factors):
        chances = (1 / np.exp(factor * below).sum(axis=1)).clip(max=0.999)
        costs[number] -= np.sum(weights * np.log(np.where(is_right, chances, 1 - chances)))
    return float(factors[costs.argmin()])


def _sample(examples: WordExamples) -> tuple[Ints, Floats]:
    """The sentences to learn from, and the factors that give them their whole domain's weight.

    One with many repeats is sure to be kept, or a stock phrase would seem to belong to the few
    domains that kept it.
    """
    _, domain_ids = code(examples.domains)
    sizes, totals = np.bincount(domain_ids), np.bincount(domain_ids, examples.weights)
    most = max(_MOST_SENTENCES / len(sizes), 100) if sizes.sum() > _MOST_SENTENCES else math.inf
    shares = examples.weights / totals[domain_ids]
    chances = np.where(sizes[domain_ids] > most, np.minimum(1, most * shares), 1.0)
    kept = np.flatnonzero(np.random.default_rng(0).random(len(chances)) < chances)
    return kept, 1 / chances[kept]


def _importance(by_domain: Rows, totals: Floats, n_sentences: int) -> Floats:
    """Greater for an attribute that is rare, and for one that keeps to few domains."""
    attributes, counts, n_domains = by_domain.indices, by_domain.values, len(by_domain.starts) - 1
    unseen = _SMOOTHING / n_domains / (totals + _SMOOTHING)
    shares = counts / (totals + _SMOOTHING)[attributes] + unseen[attributes]
    n_unseen = n_domains - np.bincount(attributes, minlength=len(totals))
    entropy = -np.bincount(attributes, shares * np.log(shares), len(totals))
    entropy -= n_unseen * unseen * np.log(unseen)
    rarity = 1 + np.log(np.maximum(1, (n_sentences + 1) / (totals + 1)))
    return np.asarray(rarity * np.sqrt(1.1 - entropy / np.log(n_domains)))


@kernel
def _loss(
    plan: EmissionPlan,
    links: Ints,
    tables: tuple[WeightTable, ...],
    sentences: tuple[Ints, Floats, Floats],
    vector: Floats,
    dense: Floats,
    link_gradient: Floats,
    bias_gradient: Floats,
) -> float:
    """The sum of max(0, 1 - y · margin)², where y is 1 for a sentence's domain and else -1.

    `vector` ends with the biases. `dense` is (sentences or 0, domains). It has the dense features'
    part of each margin, and is left with the loss's slope along it.
    """
    (table, gradients), (gold, lengths, weights) = tables, sentences
    bias, row = vector[-len(bias_gradient) :], np.empty((1, table.rows.shape[1]), np.float32)
    fill_table(plan, links, vector, table, gradients)
    loss = 0.0
    for sentence in range(len(gold)):
        sum_scores(plan.tokens, sentence, plan.cell_labels, table, row)
        own, factor = 0.0, 1 / lengths[sentence]
        for domain in range(len(bias)):
            margin = row[0, domain] * factor + bias[domain]
            margin += dense[sentence, domain] if len(dense) else 0.0
            sign = 1.0 if domain == gold[sentence] else -1.0
            shortfall = max(0.0, 1 - sign * margin)
            own += shortfall * shortfall
            slope = -2 * sign * shortfall * weights[sentence]
            row[0, domain] = slope * factor
            bias_gradient[domain] += slope
            if len(dense):
                dense[sentence, domain] = slope
        if own > 0:
            loss += own * weights[sentence]
            scatter_gradient(plan.tokens, sentence, plan.cell_labels, gradients, row)
    read_gradient(plan, gradients, link_gradient)
    return loss
