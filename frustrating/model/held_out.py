"""The sentences by which training is judged, for tuning and for early stopping."""

from typing import Any

import numpy as np

from frustrating.arrays import Ints
from frustrating.corpus.column import Column
from frustrating.corpus.corpus import Corpus
from frustrating.corpus.matching import match_spans
from frustrating.corpus.split import hold_out
from frustrating.errors import DataError
from frustrating.features.sources import Words
from frustrating.model.predictor import Predictor


def set_aside(
    corpus: Corpus, dev: Corpus | None, sentences: Ints, share: float
) -> tuple[Ints, Corpus | None]:
    """Those of the `sentences` to train on, and the part of `dev` that is in their domains.

    If there is none, that `share` of the sentences stands in for it, unless they are too few.
    """
    own = corpus.take(sentences)
    if dev is not None and len(set(corpus.domains)) > 1:
        domains = set(own.domains)
        dev = dev.take(np.flatnonzero([domain in domains for domain in dev.domains]))
    if dev:
        return sentences, dev
    try:
        held = hold_out(own, test_share=share)
    except DataError:
        return sentences, None
    return sentences[~held], own.take(np.flatnonzero(held))


def dev_f1(model: Predictor[Any], dev: Corpus, jobs: int | None = None) -> float:
    """Micro F1, from 0 to 1."""
    tags = model.predict(Words(dev.tokens, dev.columns), dev.domains, jobs=jobs)
    predicted = Column.of(tags, "predictions")
    _, correct, found, gold = match_spans(dev.tags, predicted, dev.scheme, model.scheme)
    return 2 * correct.size / max(1, found.size + gold.size)
