"""The one scoring path: what `tag` would give for a corpus, against its gold spans."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Ints
from frustrating.corpus.column import UNKNOWN, Column, TextColumn
from frustrating.corpus.corpus import Corpus, code_columns
from frustrating.corpus.schemes import Scheme, Spans, TagError, detect_scheme, find_spans
from frustrating.errors import DataError
from frustrating.evaluation.scores import Scores, score_tags
from frustrating.features.extractor import Extractor
from frustrating.features.sources import Words
from frustrating.model.decoding import SentenceError
from frustrating.model.model import Model
from frustrating.model.submodel import Submodel


class Predictions(NamedTuple):
    words: Column  # as the system split them
    tags: Column
    scheme: Scheme


def evaluate(model: Model, corpus: Corpus, jobs: int | None = None) -> Scores:
    return score(corpus, predict(model, corpus, jobs))


def micro_f1(submodel: Submodel[Extractor], dev: Corpus) -> float:
    """The dev score that tuning and early stopping use, from 0 to 1."""
    return (evaluate(Model([submodel], {}, {}), dev).micro or 0.0) / 100


def predict(model: Model, corpus: Corpus, jobs: int | None = None) -> Predictions:
    try:
        words = _as_the_model_splits(model, corpus.tokens, corpus.domains)
        batch = Words(words, code_columns(corpus.columns, words))
        tags = model.predict(batch, corpus.domains, jobs=jobs)
    except SentenceError as error:
        text = " ".join(corpus.tokens[error.sentence][:8])
        raise DataError(f"Can't tag {text!r}: {error.problem}") from None
    return Predictions(words, Column.of(tags, "tags"), model.scheme)


def score(corpus: Corpus, predictions: Predictions) -> Scores:
    words, tags, own_scheme = predictions
    scheme = scheme_to_score(corpus, own_scheme)
    if words is corpus.tokens:
        return score_tags(corpus.tags, tags, corpus.domains, scheme, own_scheme)
    pieces, (in_gold, in_predicted) = _common_pieces(corpus.tokens, words)
    gold = _on_pieces(corpus.tags, scheme, in_gold, pieces.starts)
    predicted = _on_pieces(tags, own_scheme, in_predicted, pieces.starts)
    scores = score_tags(gold, predicted, corpus.domains, Scheme())
    return replace(scores, words=pieces, has_spans=scheme.has_spans)


def _as_the_model_splits(model: Model, tokens: Column, domains: list[str]) -> Column:
    if not isinstance(tokens, TextColumn):
        return tokens
    sentences = list(tokens)
    for number, text in enumerate(tokens.texts):
        if text:
            offsets = model.split(text, domains[number], number)
            sentences[number] = [text[start:end] for start, end in offsets]
    return tokens if tokens == sentences else Column.of(sentences, "tokens")


def _common_pieces(first: Column, second: Column) -> tuple[Column, list[Ints]]:
    """One text cut wherever either splitting cuts it, and each piece's token in both.

    Spans are equal on these pieces just when they cover the same characters.
    """
    # Both hold every character but white space, so places are counted in those characters.
    spelt = [[token or " " for token in each.types] for each in (first, second)]
    ends = [
        np.array(list(map(len, types)), np.int64)[each.ids].cumsum()
        for types, each in zip(spelt, (first, second), strict=True)
    ]
    cuts = np.union1d(*ends)
    text = "".join(map(spelt[0].__getitem__, first.ids.tolist()))
    pieces = [text[start:end] for start, end in pairwise([0, *cuts.tolist()])]
    starts = np.searchsorted(cuts, np.append(0, ends[0])[first.starts], side="right")
    column = Column.of([pieces[a:b] for a, b in pairwise(starts.tolist())], "tokens")
    return column, [np.searchsorted(own, cuts) for own in ends]


def _on_pieces(tags: Column, scheme: Scheme, owners: Ints, starts: Ints) -> Column:
    """BIO tags for the pieces of the tagged tokens."""
    spans, opens = find_spans(tags, scheme), np.diff(owners, prepend=-1) > 0
    first, last = spans.first[owners] & opens, spans.last[owners] & np.roll(opens, -1)
    spelt = Spans(spans.slots, spans.slot_ids[owners], first, last, starts).spell(Scheme())
    ids = np.where(tags.unknown()[owners], len(spelt.types), spelt.ids)
    return Column([*spelt.types, UNKNOWN], ids, starts)


def scheme_to_score(corpus: Corpus, learned: Scheme) -> Scheme:
    """The corpus's scheme, or the model's where a small corpus's was detected wrongly, as when
    none of its sentences has an outside tag."""
    if corpus.scheme.has_spans == learned.has_spans:
        return corpus.scheme
    try:
        return detect_scheme(corpus.tags, learned.name)
    except TagError as error:
        raise DataError(f"The model gives spans, and this data's tags aren't. {error}") from None
