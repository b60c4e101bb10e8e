"""Choosing the weight of the recogniser's score, and the number of passes, on held-out lists."""

from typing import NamedTuple

import numpy as np

from frustrating.arrays import Floats, Ints, positions_of
from frustrating.jobs import Report, thread_map
from frustrating.options.reranker import RerankerOptions
from frustrating.rerank.lists import highest
from frustrating.rerank.perceptron import Candidates, Perceptron, learned_scores
from frustrating.rerank.wer import WordErrors

_MOST_PASSES = 10
_PATIENCE = 2  # passes without a gain, after which a weight's run ends
_LEADS = [256, 128, 64, 32, 16, 8, 4, 2, 1]  # to try: a typical gap in score, times its weight
_MOST_WEIGHTS_AT_ONCE = 40_000_000  # over all threads, at 24 bytes each


class HeldOut(NamedTuple):
    """The size of the held-out lists, and the errors of three choices from them."""

    lists: int
    words: int
    first_best: int
    reranked: int
    oracle: int


class TrainingLists(NamedTuple):
    """Lists to train or tune on: their features, and each hypothesis's word errors."""

    candidates: Candidates
    errors: WordErrors
    lists: Ints  # the ones to use

    def errors_with(self, weights: Floats | None, score_weight: float = 1.0) -> int:
        """The errors of the hypotheses that those weights choose, or else of the first-best."""
        hypotheses, starts = positions_of(self.candidates.starts, self.lists)
        scores = score_weight * self.candidates.scores[hypotheses]
        if weights is not None:
            scores += learned_scores(self.candidates, self.lists, weights)
        return int(self.errors.counts[hypotheses[highest(scores, starts)]].sum())

    def summary(self, reranked: int) -> HeldOut:
        fewest = np.minimum.reduceat(self.errors.counts, self.candidates.starts[:-1])
        words, oracle = (int(each[self.lists].sum()) for each in (self.errors.words, fewest))
        return HeldOut(len(self.lists), words, self.errors_with(None), reranked, oracle)


class TuningStep(NamedTuple):
    errors: int  # on the held-out lists
    passes: int
    score_weight: float


def tune(
    train: TrainingLists,
    held_out: TrainingLists,
    size: int,
    options: RerankerOptions,
    threads: int,
    report: Report,
) -> list[TuningStep]:
    """The errors after every pass that was made. The first is the recogniser's, after none."""

    def run(score_weight: float) -> list[TuningStep]:
        perceptron = Perceptron(size, score_weight, options.update, options.seed)
        own: list[TuningStep] = []
        for passes in range(1, (options.passes or _MOST_PASSES) + 1):
            perceptron.train_pass(train.candidates, train.errors.counts, train.lists)
            errors = held_out.errors_with(perceptron.averaged(), score_weight)
            own.append(TuningStep(errors, passes, score_weight))
            if options.passes is None and passes - min(own).passes >= _PATIENCE:
                break
        return own

    def run_all(weights: list[float]) -> None:
        with thread_map(min(threads, _MOST_WEIGHTS_AT_ONCE // size)) as map_:
            for done, choices in enumerate(map_(run, weights), 1):
                report("Choosing the score's weight", done, len(weights))
                tried.extend(choices)

    tried = [TuningStep(held_out.errors_with(None), 0, 1.0)]
    if options.score_weight is not None:
        run_all([options.score_weight])
    elif (lead := _typical_lead(train.candidates.scores)) is None:
        run_all([1.0])
    else:
        run_all([_rounded(worth / lead) for worth in _LEADS])
        best = best_of(tried[1:], options).score_weight
        run_all([_rounded(best * 2**0.5), _rounded(best / 2**0.5)])
    return tried


def best_of(tried: list[TuningStep], options: RerankerOptions) -> TuningStep:
    """Of equals, the one with the fewest passes, and then the one tried first."""
    allowed = [choice for choice in tried if options.passes in (None, choice.passes)]
    return min(allowed, key=lambda choice: (choice.errors, choice.passes))


def _typical_lead(scores: Floats) -> float | None:
    """The median gap from a first-best's score to another's, which tells the recogniser's scale."""
    leads = -scores[scores < 0]
    return max(float(np.median(leads)), 1e-100) if len(leads) else None


def _rounded(weight: float) -> float:
    """To three digits, so that the user can type it as --score-weight."""
    return float(f"{weight:.3g}")
