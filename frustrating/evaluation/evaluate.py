"""Scoring a model on a corpus."""

from itertools import accumulate, pairwise

import numpy as np

from frustrating.arrays import row_of_each
from frustrating.corpus.column import Column
from frustrating.corpus.corpus import Corpus, Sentences
from frustrating.corpus.schemes import Scheme, Spans, TagError, detect_scheme, find_spans
from frustrating.errors import DataError
from frustrating.evaluation.scores import Scores, score_tags
from frustrating.features.sources import Words
from frustrating.model.decoding import SentenceError
from frustrating.model.model import Model


def evaluate(
    model: Model, corpus: Corpus, jobs: int | None = None, told: list[str] | None = None
) -> Scores:
    """`told` are the domains that the model is given, if they are not the true ones."""
    scheme = scheme_to_score(corpus, model.scheme)
    try:
        predicted = _predict(model, corpus, told or corpus.domains, jobs)
    except SentenceError as error:
        text = " ".join(corpus.tokens[error.sentence][:8])
        raise DataError(f"Can't tag {text!r}: {error.problem}") from None
    return score_tags(corpus.tags, predicted, corpus.domains, scheme, model.scheme)


def _predict(model: Model, corpus: Corpus, domains: list[str], jobs: int | None) -> Sentences:
    """A cut that only a gold span made would give it away, so the model sees the word whole."""
    if corpus.cuts is None:
        return model.predict(Words(corpus.tokens, corpus.columns), domains, jobs=jobs)
    sentences, cuts = list(corpus.tokens), corpus.cuts
    opens = np.ones(len(cuts), bool)  # a token that the model sees starts here
    for number in np.unique(row_of_each(corpus.tokens.starts)[cuts]).tolist():
        tokens, first = sentences[number], corpus.tokens.starts[number]
        tokenizer = model.tokenizers[model.route(domains[number], number).part]
        seen: list[str] = []
        for start, end in pairwise(
            [*np.flatnonzero(~cuts[first : first + len(tokens)]), len(tokens)]
        ):
            own_cuts = {0, *(at for at, _ in tokenizer.offsets("".join(tokens[start:end])))}
            for place, at in enumerate(
                accumulate(map(len, tokens[start : end - 1]), initial=0), start
            ):
                opens[first + place] = at in own_cuts
                seen.append(("" if at in own_cuts else seen.pop()) + tokens[place])
        sentences[number] = seen
    words = Column.of(sentences, "tokens")
    columns = {
        name: Column(c.types, c.ids[opens], words.starts) for name, c in corpus.columns.items()
    }
    tags = Column.of(model.predict(Words(words, columns), domains, jobs=jobs), "tags")
    found, owners = find_spans(tags, model.scheme), opens.cumsum() - 1
    first, last = found.first[owners] & opens, found.last[owners] & np.roll(opens, -1)
    spans = Spans(found.slots, found.slot_ids[owners], first, last, corpus.tokens.starts)
    return spans.spell(model.scheme)


def scheme_to_score(corpus: Corpus, learned: Scheme) -> Scheme:
    """A few sentences can hide their scheme, as when none has an outside tag."""
    if corpus.scheme.has_spans == learned.has_spans:
        return corpus.scheme
    try:
        return detect_scheme(corpus.tags, learned.name)
    except TagError as error:
        raise DataError(f"The model gives spans, and this data's tags aren't. {error}") from None
