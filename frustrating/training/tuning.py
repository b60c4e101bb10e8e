"""Choosing the L2 penalties by the score on held-out sentences."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from frustrating.corpus.corpus import Corpus
from frustrating.crf.problem import Weights
from frustrating.crf.settings import CRFSettings
from frustrating.evaluation.evaluate import micro_f1
from frustrating.model.submodel import Submodel

HELD_OUT_SHARE = 0.15  # of the training sentences, when there is no dev part
_FACTOR = 3.0
_MOST_STEPS = 4  # from the starting penalty, either way
_WARM_ITERATIONS = 40


def choose_penalties(
    fit: Callable[[CRFSettings, Weights | None], Submodel[Any]], dev: Corpus, settings: CRFSettings
) -> CRFSettings:
    """Step both penalties together, and then each alone, for as long as the score rises."""
    best, best_model = (0, 0), fit(settings, None)
    scores, adapts = {best: micro_f1(best_model, dev)}, len(best_model.space.views[0].blocks) > 1

    def at(shared: int, own: int) -> CRFSettings:
        c2_domain = settings.c2 if settings.c2_domain is None else settings.c2_domain
        c2, c2_domain = (
            float(f"{c * _FACTOR**n:.3g}") for c, n in ((settings.c2, shared), (c2_domain, own))
        )
        return replace(settings, c2=c2, c2_domain=c2_domain if adapts else None)

    moves = [(-1, -1), (1, 1), *([(0, 1), (0, -1), (-1, 0), (1, 0)] if adapts else [])]
    for shared, own in moves:
        while (point := (best[0] + shared, best[1] + own)) not in scores:
            if max(map(abs, point)) > _MOST_STEPS:
                break
            trial = replace(
                at(*point),
                max_iterations=min(settings.max_iterations or _WARM_ITERATIONS, _WARM_ITERATIONS),
            )
            model = fit(trial, best_model.weights)
            scores[point] = micro_f1(model, dev)
            if scores[point] > scores[best]:
                best, best_model = point, model
    return at(*best)
