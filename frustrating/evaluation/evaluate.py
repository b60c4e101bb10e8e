"""The one scoring path: what `tag` would give for a corpus, against its gold spans."""

from collections.abc import Callable, Set
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Bools, Floats, Ints, batches_of
from frustrating.corpus.column import UNKNOWN, Column, TextColumn
from frustrating.corpus.corpus import DEFAULT_DOMAIN, Corpus, code_columns
from frustrating.corpus.schemes import Scheme, Spans, TagError, detect_scheme, find_spans
from frustrating.errors import DataError
from frustrating.evaluation.scores import Scores, score_tags
from frustrating.features.extractor import Extractor
from frustrating.features.sources import Words
from frustrating.model.decoding import SentenceError
from frustrating.model.model import Model
from frustrating.model.predictor import Choice
from frustrating.model.submodel import Submodel
from frustrating.options.domains import DomainOptions

AS_GIVEN = DomainOptions()
_BATCH_TOKENS = 50_000


class Predictions(NamedTuple):
    words: Column  # as the system split them
    tags: Column
    scheme: Scheme
    guessed: list[str] | None = None  # each sentence's domain, if the system wasn't told
    unseen: Set[str] = frozenset()  # the domains that it wasn't trained on
    has_unseen_tags: bool = True  # if not, those domains have no score
    confidences: Floats | None = None  # (tokens,): that of the span that starts there


def evaluate(
    model: Model, corpus: Corpus, jobs: int | None = None, options: DomainOptions = AS_GIVEN
) -> Scores:
    return score(corpus, predict(model, corpus, jobs, options))


def micro_f1(submodel: Submodel[Extractor], dev: Corpus) -> float:
    """The dev score that tuning and early stopping use, from 0 to 1."""
    return (evaluate(Model([submodel], {}, {}), dev).micro or 0.0) / 100


def predict(
    model: Model,
    corpus: Corpus,
    jobs: int | None = None,
    options: DomainOptions = AS_GIVEN,
    add_columns: Callable[[Words], Words] = lambda words: words,
    with_confidence: bool = False,
) -> Predictions:
    """`add_columns` gets the words as the model has split them."""
    known = sorted({*model.domains, *(model.guesser.domains if model.guesser else ())})
    unseen = set(corpus.domains) - {*known, DEFAULT_DOMAIN} if len(known) > 1 else set()
    unknown, told = options.unknown_domain or "shared", list[str | None](corpus.domains)
    can_tag_unseen = options.guess_domain or unknown != "shared" or model.has_shared_weights
    if options.guess_domain:
        model.check_it_can_guess()
        told = [None if model.guesser else known[0]] * len(corpus)
    elif not can_tag_unseen:  # any domain will do, since these tags won't be scored
        told = [known[0] if domain in unseen else domain for domain in told]

    words = corpus.tokens
    try:
        if isinstance(words, TextColumn):
            sentences = [text or tokens for text, tokens in zip(words.texts, words, strict=True)]
            choice, tokens, _ = model.read(sentences, told, unknown, options.guess_domain)
            words = words if words == tokens else tokens
        else:
            choice = model.choose(
                told, len(words), Words(words, {}).take, unknown, options.guess_domain
            )
        batch, confidences = add_columns(Words(words, code_columns(corpus.columns, words))), None
        if with_confidence:
            tags, confidences = _tags_and_confidences(model, batch, choice, jobs)
        else:
            tags = model.predict(batch, choice, jobs=jobs)
    except SentenceError as error:
        text = " ".join(corpus.tokens[error.sentence][:8])
        raise DataError(f"Can't tag {text!r}: {error.problem}") from None
    guessed = choice.names if options.guess_domain else None
    return Predictions(
        words, Column.of(tags, "tags"), model.scheme, guessed, unseen, can_tag_unseen, confidences
    )


def _tags_and_confidences(
    model: Model, words: Words, choice: Choice, jobs: int | None
) -> tuple[list[list[str]], Floats]:
    """A batch at a time, as an analysis holds a table for its sentence."""
    tags, confidences = [], np.zeros(words.starts[-1])
    for batch in batches_of(np.arange(len(words.tokens)), words.starts, _BATCH_TOKENS):
        numbers = batch.tolist()
        guesses = {at: choice.guesses[n] for at, n in enumerate(numbers) if n in choice.guesses}
        own = Choice([choice.names[n] for n in numbers], guesses)
        try:
            analyses = model.analyse(words.take(batch), own, jobs=jobs)
        except SentenceError as error:
            raise SentenceError(numbers[error.sentence], error.problem) from None
        for first, analysis in zip(words.starts[batch].tolist(), analyses, strict=True):
            tags.append(analysis.tags)
            for span in analysis.spans:
                confidences[first + span.start] = analysis.span_probability(*span)
    return tags, confidences


def score(corpus: Corpus, predictions: Predictions) -> Scores:
    words, tags, own_scheme, guessed, unseen, has_unseen_tags, confidences = predictions
    scheme, gold, unscored = scheme_to_score(corpus, own_scheme), corpus.tags, None
    if unseen and not has_unseen_tags:
        unscored = np.array([domain in unseen for domain in corpus.domains])
        gold = _with_unknown(gold, np.repeat(unscored, gold.lengths))
    if words is corpus.tokens:
        scores = score_tags(gold, tags, corpus.domains, scheme, own_scheme)
    else:
        pieces, (in_gold, in_predicted) = _common_pieces(corpus.tokens, words)
        gold = _on_pieces(gold, scheme, in_gold, pieces.starts)
        predicted = _on_pieces(tags, own_scheme, in_predicted, pieces.starts)
        scores = score_tags(gold, predicted, corpus.domains, Scheme())
        scores = replace(scores, words=pieces, has_spans=scheme.has_spans)
        confidences = None if confidences is None else confidences[in_predicted]
    if confidences is not None:
        scores = replace(scores, confidences=confidences[scores.predicted_spans[0]])
    if guessed is not None:
        right = [guess == domain for guess, domain in zip(guessed, corpus.domains, strict=True)]
        scores = replace(scores, guessed=guessed, right_domains=np.array(right))
    return replace(scores, unseen=sorted(unseen), unscored=unscored)


def _with_unknown(tags: Column, where: Bools) -> Column:
    return Column([*tags.types, UNKNOWN], np.where(where, len(tags.types), tags.ids), tags.starts)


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
    return _with_unknown(spelt, tags.unknown()[owners])


def scheme_to_score(corpus: Corpus, learned: Scheme) -> Scheme:
    """The corpus's scheme, or the model's where a small corpus's was detected wrongly, as when
    none of its sentences has an outside tag."""
    if corpus.scheme.has_spans == learned.has_spans:
        return corpus.scheme
    try:
        return detect_scheme(corpus.tags, learned.name)
    except TagError as error:
        raise DataError(f"The model gives spans, and this data's tags aren't. {error}") from None
