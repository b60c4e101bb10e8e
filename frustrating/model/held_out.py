"""The sentences by which training is judged, for tuning and for early stopping."""

import logging
from typing import Any

import numpy as np

from frustrating.arrays import Ints, row_of_each
from frustrating.corpus.column import code
from frustrating.corpus.corpus import Corpus
from frustrating.corpus.split import hold_out
from frustrating.errors import DataError, listing
from frustrating.evaluation.evaluate import evaluate
from frustrating.model.predictor import Predictor

log = logging.getLogger(__name__)


def set_aside(
    corpus: Corpus, dev: Corpus | None, sentences: Ints, share: float
) -> tuple[Ints, Corpus | None]:
    """Those of the `sentences` to train on, and the part of `dev` that is in their domains.

    If there is none, that `share` of the sentences stands in for it, unless they are too few.
    """
    domains = {corpus.domains[sentence] for sentence in sentences.tolist()}
    if dev is not None and len(set(corpus.domains)) > 1:
        dev = dev.take(np.flatnonzero([domain in domains for domain in dev.domains]))
    if dev:
        if dev.scheme.has_spans != corpus.scheme.has_spans and len(dev.tags.types) > 1:
            raise DataError("Of the training and the dev sentences, only one set has span tags.")
        return sentences, dev
    if dev is not None:
        log.warning(
            "Dev has no sentence in %s, so training sentences stand in for it.",
            listing(sorted(domains)),
        )
    own = corpus.take(sentences)
    try:
        held = hold_out(own, test_share=share)
    except DataError:
        return sentences, None
    # A sentence stays if its domain has one of its tags nowhere else.
    owners = row_of_each(own.tags.starts)
    pairs = code(own.domains)[1][owners] * len(own.tags.types) + own.tags.ids
    held[owners[~np.isin(pairs, pairs[~held[owners]])]] = False
    return sentences[~held], own.take(np.flatnonzero(held)) or None


def dev_f1(model: Predictor[Any], dev: Corpus) -> float:
    """Micro F1, from 0 to 1."""
    return (evaluate(model, dev).micro or 0.0) / 100
