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
from frustrating.crf.lbfgs import Penalty, minimize
from frustrating.crf.settings import CRFSettings
from frustrating.features.extractor import Extractor
from frustrating.features.sources import Words
from frustrating.features.templates import FeatureSet
from frustrating.kernels import kernel, subroutine, uint32, uint64
from frustrating.kernels.sparse import Rows
from frustrating.model.guesser import Guesser, add_margins, bags_of, sentence_vectors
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
    extractor, words = coded.encoder, cast(Words, coded.batch)
    domains, domain_ids = code(examples.domains)
    n_attributes = extractor.n_attributes
    guesser = _untrained(extractor, words, domains, domain_ids)
    weights, dense_places = guesser.weights, guesser.dense_places()
    bags, vectors = (
        Rows(*bags_of(extractor, words, guesser.importance)),
        sentence_vectors(extractor, words),
    )

    # Each weight's steps are scaled by how sharply the loss curves along it.
    owners = row_of_each(bags.starts)
    squares = np.bincount(bags.indices, bags.values**2 * examples.weights[owners], n_attributes + 1)
    squares[extractor.dense_attributes] = np.einsum(
        "s,sd,sd->d", examples.weights, vectors, vectors
    )
    scale = ((_C2 + squares[row_of_each(weights.starts)]) ** -0.25).astype(np.float32)
    penalty = Penalty(np.empty(0), np.full(len(scale), _C2))

    def optimise(sentence_weights: Floats, iterations: int) -> None:
        def loss(vector: Floats, gradient: Floats) -> float:
            tried = weights._replace(values=vector)
            table = vectors[: None if vectors.size else 0] @ vector[dense_places].astype(np.float32)
            value = _loss(bags, domain_ids, sentence_weights, tried, table, gradient)
            gradient[dense_places] = vectors[: len(table)].T @ table
            return value

        settings = CRFSettings(max_iterations=iterations)
        minimize(loss, weights.values, penalty, scale, settings, lambda iteration, loss: None)

    trials = []
    for held in _held_out(repeats) * factors:
        weights.values[:] = 0
        kept, sentences = (examples.weights - held).clip(0), np.flatnonzero(held)
        optimise(kept, _ITERATIONS)
        # As in new text, an attribute that training never saw is left out of the bag.
        is_seen = np.bincount(bags.indices, kept[owners], n_attributes + 1)[:-1] > 0
        margins = guesser._replace(importance=guesser.importance * is_seen).margins(
            words.take(sentences)
        )
        trials.append((margins, domain_ids[sentences], held[sentences]))
    optimise(examples.weights, _WARM_ITERATIONS)
    weights.values[:] *= _sharpness(*map(np.concatenate, zip(*trials, strict=True)))
    return guesser


def _untrained(extractor: Extractor, words: Words, domains: list[str], domain_ids: Ints) -> Guesser:
    """A rare attribute has weights only for the domains that have it."""
    n_attributes, n_domains = extractor.n_attributes, len(domains)
    bags = Rows(*bags_of(extractor, words, np.ones(n_attributes)))
    pairs = bags.indices.astype(np.int64) * n_domains + domain_ids[row_of_each(bags.starts)]
    pairs, counts = np.unique(pairs, return_counts=True)
    totals = np.bincount(pairs // n_domains, counts, n_attributes + 1).astype(float)
    importance = _importance(pairs // n_domains, counts, totals, n_domains)[:-1]

    full = np.flatnonzero(totals >= max(_FULL_ROW_COUNT, n_domains / 2))
    full = np.union1d(full, extractor.dense_attributes)
    rare_pairs = pairs[~np.isin(pairs // n_domains, full)]
    pairs = np.sort(np.append(rare_pairs, full[:, None] * n_domains + np.arange(n_domains)))
    attributes, owners = np.divmod(pairs, n_domains)
    starts = starts_of(np.bincount(attributes, minlength=n_attributes + 1))
    weights = Rows(starts, owners.astype(np.int32), np.zeros(len(pairs)))
    return Guesser(extractor, domains, importance, weights)


def _held_out(weights: Floats) -> Floats:
    """(folds, sentences): the weight that is held out. Repeats go their own ways, as
    they do between training and new text."""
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


def _importance(attributes: Ints, counts: Ints, totals: Floats, n_domains: int) -> Floats:
    """Greater for an attribute that is rare, and for one that keeps to few domains.

    `attributes` and `counts` are of each pair of an attribute and a domain that has it.
    """
    unseen = _SMOOTHING / n_domains / (totals + _SMOOTHING)
    shares = counts / (totals + _SMOOTHING)[attributes] + unseen[attributes]
    n_unseen = n_domains - np.bincount(attributes, minlength=len(totals))
    entropy = -np.bincount(attributes, shares * np.log(shares), len(totals))
    entropy -= n_unseen * unseen * np.log(unseen)
    rarity = 1 + np.log(np.maximum(1, (totals[-1] + 1) / (totals + 1)))
    return np.asarray(rarity * np.sqrt(1.1 - entropy / np.log(n_domains)))


@kernel
def _loss(
    bags: Rows,
    gold: Ints,
    sentence_weights: Floats,
    weights: Rows,
    dense: Floats,
    gradient: Floats,
) -> float:
    """The sum of max(0, 1 - y · margin)², where y is 1 for a sentence's domain and else -1.

    `dense` is (sentences or 0, domains). It has the dense features' part of each margin, and is
    left with the loss's slope along it.
    """
    n_domains = dense.shape[1]
    for weight in range(len(gradient)):
        gradient[weight] = 0.0
    loss, slopes, wrong = 0.0, np.zeros(n_domains), np.empty(n_domains, np.uint32)
    for sentence in range(len(gold)):
        for domain in range(n_domains):
            slopes[domain] = dense[sentence, domain] if len(dense) else 0.0
        add_margins(bags, sentence, weights, slopes)
        n_wrong = 0
        for domain in range(n_domains):
            sign = 1.0 if domain == gold[sentence] else -1.0
            shortfall = max(0.0, 1 - sign * slopes[domain])
            loss += sentence_weights[sentence] * shortfall**2
            slopes[domain] = -2 * sign * shortfall * sentence_weights[sentence]
            wrong[n_wrong] = domain
            n_wrong += shortfall > 0
        for domain in range(n_domains if len(dense) else 0):
            dense[sentence, domain] = slopes[domain]
        if n_wrong:
            _add_gradient(bags, sentence, weights, slopes, wrong[:n_wrong], gradient)
    return loss


@subroutine
def _add_gradient(
    bags: Rows, sentence: int, weights: Rows, slopes: Floats, wrong: Ints, gradient: Floats
) -> None:
    """Only the `wrong` domains have a slope."""
    for entry in range(bags.starts[sentence], bags.starts[sentence + 1]):
        attribute, value = uint32(bags.indices[entry]), bags.values[entry]
        first, end = uint64(weights.starts[attribute]), uint64(weights.starts[attribute + 1])
        if end - first == len(slopes):
            for domain in wrong:
                gradient[first + domain] += value * slopes[domain]
        else:
            for weight in range(first, end):
                gradient[weight] += value * slopes[uint32(weights.indices[weight])]
