"""Scoring a model on a corpus."""

from frustrating.corpus.corpus import Corpus
from frustrating.corpus.schemes import Scheme, TagError, detect_scheme
from frustrating.errors import DataError
from frustrating.evaluation.scores import Scores, score_tags
from frustrating.features.sources import Words
from frustrating.model.decoding import SentenceError
from frustrating.model.model import Model


def evaluate(model: Model, corpus: Corpus, jobs: int | None = None) -> Scores:
    scheme = scheme_to_score(corpus, model.scheme)
    try:
        predicted = model.predict(Words(corpus.tokens, corpus.columns), corpus.domains, jobs=jobs)
    except SentenceError as error:
        text = " ".join(corpus.tokens[error.sentence][:8])
        raise DataError(f"Can't tag {text!r}: {error.problem}") from None
    return score_tags(corpus.tags, predicted, corpus.domains, scheme, model.scheme)


def scheme_to_score(corpus: Corpus, learned: Scheme) -> Scheme:
    """A few sentences can hide their scheme, as when none has an outside tag."""
    if corpus.scheme.has_spans == learned.has_spans:
        return corpus.scheme
    try:
        return detect_scheme(corpus.tags, learned.name)
    except TagError as error:
        raise DataError(f"The model gives spans, and this data's tags aren't. {error}") from None
