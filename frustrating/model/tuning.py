"""Choosing the L2 penalties by the score on held-out sentences."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from frustrating.arrays import Ints
from frustrating.corpus.column import Column
from frustrating.corpus.corpus import Corpus
from frustrating.corpus.matching import match_spans
from frustrating.corpus.split import hold_out
from frustrating.crf.settings import CRFSettings
from frustrating.errors import DataError
from frustrating.features.sources import Words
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
    """For the model of those `sentences`, on the part of `dev` that is in their domains.

    If there is none, some of the sentences are held out instead.
    """
    own = corpus.take(sentences)
    if dev is not None and len(set(corpus.domains)) > 1:
        domains = set(own.domains)
        dev = dev.take(np.flatnonzero([domain in domains for domain in dev.domains]))
    if not dev:
        try:
            held = hold_out(own, test_share=_HELD_OUT_SHARE)
        except DataError:
            log.warning("%r has too few sentences to tune on.", own.domains[0])
            return settings
        dev, sentences = own.take(np.flatnonzero(held)), sentences[~held]
    return _climb(start_run(sentences), dev, settings)


def _climb(run: Run[Any], dev: Corpus, settings: CRFSettings) -> CRFSettings:
    """Step both penalties together, and then each alone, for as long as the score rises."""
    words = Words(dev.tokens, dev.columns)

    def score(part: Part[Any]) -> float:
        predicted = Column.of(Predictor([part]).predict(words, dev.domains), "predictions")
        _, correct, found, gold = match_spans(dev.tags, predicted, dev.scheme, part.labeller.scheme)
        return correct.size / max(1, found.size + gold.size)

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
