"""Learning to tell domains apart: a linear SVM for each, against the rest.

Its squared hinge loss gets half a point more of MASSIVE's domains right than a softmax's does.
"""

from dataclasses import replace
from typing import cast

import numpy as np
from numba import uint32, uint64

from frustrating.arrays import Floats, Ints, row_of_each, starts_of
from frustrating.corpus.column import code
from frustrating.crf.lbfgs import Penalty, minimize
from frustrating.crf.settings import CRFSettings
from frustrating.features.sources import Words
from frustrating.features.templates import FeatureSet
from frustrating.kernels import kernel, subroutine
from frustrating.model.guesser import Guesser, add_margins, bags_of
from frustrating.sparse import Rows
from frustrating.training.words import WordExamples

_MOST_SENTENCES = 60_000  # more add little, and the large domains are sampled
_C2, _ITERATIONS = 0.35, 30
_FULL_ROW_COUNT = 10  # an attribute seen this often has a weight for every domain
_SMOOTHING = 2.0  # sentences, spread over the domains


def train_guesser(examples: WordExamples) -> Guesser:
    examples = _sample(examples)
    recipe = replace(
        examples.recipe.changed(ignore_case=True), features=FeatureSet.built_in("guess")
    )
    coded = examples._replace(recipe=recipe).coded()
    extractor, words = coded.encoder, cast(Words, coded.batch)
    domains, domain_ids = code(examples.domains)
    n_attributes, n_domains = extractor.n_attributes, len(domains)

    bags = Rows(*bags_of(extractor, words, np.ones(n_attributes)))
    pairs = bags.indices.astype(np.int64) * n_domains + domain_ids[row_of_each(bags.starts)]
    pairs, counts = np.unique(pairs, return_counts=True)
    totals = np.bincount(pairs // n_domains, counts, n_attributes + 1).astype(float)
    importance = _importance(pairs // n_domains, counts, totals, n_domains)[:-1]
    bags = Rows(*bags_of(extractor, words, importance))

    full = np.flatnonzero(totals >= max(_FULL_ROW_COUNT, n_domains / 2))
    rare_pairs = pairs[~np.isin(pairs // n_domains, full)]
    pairs = np.sort(np.append(rare_pairs, full[:, None] * n_domains + np.arange(n_domains)))
    attributes, owners = np.divmod(pairs, n_domains)
    starts = starts_of(np.bincount(attributes, minlength=n_attributes + 1))
    weights = Rows(starts, owners.astype(np.int32), np.zeros(len(pairs)))

    def loss(vector: Floats, gradient: Floats) -> float:
        tried = weights._replace(values=vector)
        return _loss(bags, domain_ids, examples.weights, tried, n_domains, gradient)

    # Each weight's steps are scaled by how sharply the loss curves along it.
    squares = np.bincount(
        bags.indices, bags.values**2 * examples.weights[row_of_each(bags.starts)], n_attributes + 1
    )
    scale = ((_C2 + squares[attributes]) ** -0.25).astype(np.float32)
    penalty = Penalty(np.empty(0), np.full(len(pairs), _C2))
    settings = CRFSettings(max_iterations=_ITERATIONS)
    minimize(loss, weights.values, penalty, scale, settings, lambda iteration, loss: None)
    return Guesser(extractor, domains, importance, weights)


def _sample(examples: WordExamples) -> WordExamples:
    """The sentences that are kept weigh as much as all of their domain's."""
    if len(examples.domains) <= _MOST_SENTENCES:
        return examples
    _, domain_ids = code(examples.domains)
    sizes = np.bincount(domain_ids)
    chances = np.minimum(1, max(_MOST_SENTENCES / len(sizes), 100) / sizes)[domain_ids]
    kept = np.flatnonzero(np.random.default_rng(0).random(len(chances)) < chances)
    return examples._replace(weights=examples.weights / chances).take(kept)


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
    n_domains: int,
    gradient: Floats,
) -> float:
    """The sum of max(0, 1 - y · margin)², where y is 1 for a sentence's domain and else -1."""
    for weight in range(len(gradient)):
        gradient[weight] = 0.0
    loss, slopes, wrong = 0.0, np.zeros(n_domains), np.empty(n_domains, np.uint32)
    for sentence in range(len(gold)):
        for domain in range(n_domains):
            slopes[domain] = 0.0
        add_margins(bags, sentence, weights, slopes)
        n_wrong = 0
        for domain in range(n_domains):
            sign = 1.0 if domain == gold[sentence] else -1.0
            shortfall = max(0.0, 1 - sign * slopes[domain])
            loss += sentence_weights[sentence] * shortfall**2
            slopes[domain] = -2 * sign * shortfall * sentence_weights[sentence]
            wrong[n_wrong] = domain
            n_wrong += shortfall > 0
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
