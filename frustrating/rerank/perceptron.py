"""The averaged perceptron for reranking (Roark, Saraçlar and Collins 2007).

A hypothesis y scores  s(y) = α₀ · (the recogniser's score) + w · Φ(y),  with α₀ fixed. Training
visits each list, and finds

    the oracle:  the highest s(y) among the hypotheses with the fewest errors,
    the rival:   the highest s(y) + margin · errors(y).

If the rival has more errors,  w += Φ(oracle) − Φ(rival).  The paper's update has no margin. With
one, it is loss-sensitive: the oracle must lead each hypothesis by more, the worse that one is.
"""

from typing import NamedTuple

import numpy as np

from frustrating.arrays import Floats, Ints
from frustrating.kernels import inlined, kernel
from frustrating.options.reranker import MARGINS


class Candidates(NamedTuple):
    """N-best lists as features. Only differences within a list matter, and its hypotheses are much
    alike. So each has two rows: the features that it has more of than the list's first hypothesis,
    and those that it has fewer of."""

    starts: Ints  # (lists + 1,)
    scores: Floats  # (hypotheses,): the recogniser's, less its first-best's
    row_starts: Ints  # uint64 (2 * hypotheses + 1,): kernels index faster with unsigned integers
    features: Ints  # uint32 (entries,)
    other_scores: Floats  # float32 (hypotheses, scores): the real-valued features
    other_places: Ints  # (lists, blocks seen): where their weights start, counted from the end


@inlined
def _learned_score(candidates: Candidates, number: int, hypothesis: int, weights: Floats) -> float:
    starts, total = candidates.row_starts, 0.0
    for entry in range(starts[2 * hypothesis], starts[2 * hypothesis + 1]):
        total += weights[candidates.features[entry]]
    for entry in range(starts[2 * hypothesis + 1], starts[2 * hypothesis + 2]):
        total -= weights[candidates.features[entry]]
    for column in range(candidates.other_scores.shape[1]):
        for place in candidates.other_places[number]:
            total += weights[place + column] * candidates.other_scores[hypothesis, column]
    return total


@kernel
def learned_scores(candidates: Candidates, lists: Ints, weights: Floats) -> Floats:
    """w · Φ for each hypothesis of those lists, less a constant for each list."""
    starts = candidates.starts
    scores, end = np.empty((starts[lists + 1] - starts[lists]).sum()), 0
    for number in lists:
        for hypothesis in range(starts[number], starts[number + 1]):
            scores[end] = _learned_score(candidates, number, hypothesis, weights)
            end += 1
    return scores


class Perceptron:
    def __init__(self, size: int, score_weight: float, update: str, seed: int) -> None:
        self._score_weight, self._margin = score_weight, MARGINS[update]
        self._random = np.random.default_rng(seed)
        self._weights, self._n_visits = np.zeros(size), 0
        self._timed_updates = np.zeros(size)  # for averaging: each update × the visits before it

    def train_pass(self, candidates: Candidates, errors: Ints, lists: Ints) -> None:
        """Visit each of those lists once, in a random order."""
        order = self._random.permutation(lists)
        state = (self._weights, self._timed_updates, self._n_visits)
        _train_pass(candidates, errors, order, self._score_weight, self._margin, *state)
        self._n_visits += len(lists)

    def averaged(self) -> Floats:
        """The mean of the weights after each visit."""
        mean = self._timed_updates / -max(self._n_visits, 1)
        mean += self._weights
        return mean


@kernel
def _train_pass(
    candidates: Candidates,
    errors: Ints,
    order: Ints,
    score_weight: float,
    margin: float,
    weights: Floats,
    timed_updates: Floats,
    n_visits: int,
) -> None:
    for number in order:
        oracle = rival = candidates.starts[number]
        oracle_score = rival_score = -np.inf
        for hypothesis in range(candidates.starts[number], candidates.starts[number + 1]):
            score = _learned_score(candidates, number, hypothesis, weights)
            score += score_weight * candidates.scores[hypothesis]
            fewer = errors[oracle] - errors[hypothesis]
            if fewer > 0 or (fewer == 0 and score > oracle_score):
                oracle, oracle_score = hypothesis, score
            if score + margin * errors[hypothesis] > rival_score:
                rival, rival_score = hypothesis, score + margin * errors[hypothesis]
        if errors[rival] > errors[oracle]:
            more, less = (2 * oracle, 2 * rival + 1), (2 * oracle + 1, 2 * rival)
            for rows, step in ((more, 1), (less, -1)):
                for row in rows:
                    for entry in range(candidates.row_starts[row], candidates.row_starts[row + 1]):
                        weights[candidates.features[entry]] += step
                        timed_updates[candidates.features[entry]] += step * n_visits
            for column in range(candidates.other_scores.shape[1]):
                gap = (
                    candidates.other_scores[oracle, column] - candidates.other_scores[rival, column]
                )
                for place in candidates.other_places[number]:
                    weights[place + column] += gap
                    timed_updates[place + column] += gap * n_visits
        n_visits += 1
