"""Choosing the L2 penalties by the score on held-out sentences."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from frustrating.arrays import Ints
from frustrating.corpus.corpus import Corpus
from frustrating.crf.settings import CRFSettings
from frustrating.model.held_out import dev_f1, set_aside
from frustrating.model.predictor import Part, Predictor
from frustrating.model.trainer import Run

log = logging.getLogger(__name__)

_FACTOR = 3.0
_MOST_STEPS = 4  # from the starting penalty, either way
_WARM_ITERATIONS = 40
_HELD_OUT_SHARE = 0.15


def choose_penalties(
    corpus: Corpus,
    dev: Corpus | None,
    sentences: Ints,
    start_run: Callable[[Ints], Run[Any]],
    settings: CRFSettings,
) -> CRFSettings:
    """For the model of those `sentences`, by the score on `set_aside`'s."""
    sentences, dev = set_aside(corpus, dev, sentences, _HELD_OUT_SHARE)
    if dev is None:
        log.warning("%r has too few sentences to tune on.", corpus.domains[sentences[0]])
        return settings
    return _climb(start_run(sentences), dev, settings)


def _climb(run: Run[Any], dev: Corpus, settings: CRFSettings) -> CRFSettings:
    """Step both penalties together, and then each alone, for as long as the score rises."""

    def score(part: Part[Any]) -> float:
        return dev_f1(Predictor([part]), dev)

    def at(shared: int, own: int) -> CRFSettings:
        c2_domain = settings.c2 if settings.c2_domain is None else settings.c2_domain
        c2, c2_domain = (
            float(f"{c * _FACTOR**n:.3g}") for c, n in ((settings.c2, shared), (c2_domain, own))
        )
        return replace(settings, c2=c2, c2_domain=c2_domain if run.has_own_blocks else None)

    best, best_part = (0, 0), run.train(settings)
    scores = {best: score(best_part)}
    moves = [(-1, -1), (1, 1)] + [(0, 1), (0, -1), (-1, 0), (1, 0)] * run.has_own_blocks
    for shared, own in moves:
        while (point := (best[0] + shared, best[1] + own)) not in scores:
            if max(map(abs, point)) > _MOST_STEPS:
                break
            trial = replace(
                at(*point),
                max_iterations=min(settings.max_iterations or _WARM_ITERATIONS, _WARM_ITERATIONS),
            )
            part = run.train(trial, best_part.labeller.weights)
            scores[point] = score(part)
            if scores[point] > scores[best]:
                best, best_part = point, part
    return at(*best)
