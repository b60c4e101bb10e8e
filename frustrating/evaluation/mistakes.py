"""Where a difference comes from: the slots that are confused, and the sentences that differ."""

from collections import Counter
from enum import Enum
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Ints
from frustrating.corpus.corpus import Corpus, sentence_numbers
from frustrating.evaluation.scores import Scores

MAX_EXAMPLE_TOKENS = 200


class Kind(Enum):
    MISSED = "{gold} missed"
    SPURIOUS = "{predicted} found where no slot is"
    WRONG_EDGES = "{gold} with wrong edges"
    WRONG_LABEL = "{gold} taken for {predicted}"


class Confusion(NamedTuple):
    kind: Kind
    gold: str | None
    predicted: str | None

    def __str__(self) -> str:
        return self.kind.value.format(gold=self.gold, predicted=self.predicted)


class Piece(NamedTuple):
    """A span of a sentence, or the words between two."""

    text: str
    slot: str | None = None


def count_confusions(scores: Scores) -> Counter[Confusion]:
    """Each gold span that wasn't found counts once, as does each span found where none is."""
    slots, gold, predicted = list(scores.slots), scores.gold_spans, scores.predicted_spans
    found = predicted.T.tolist()
    confusions: Counter[Confusion] = Counter()
    for span, other in zip(gold.T.tolist(), _first_overlaps(gold, predicted), strict=True):
        slot = slots[span[2]]
        if other is None:
            confusions[Confusion(Kind.MISSED, slot, None)] += 1
        elif found[other] != span:
            kind = Kind.WRONG_EDGES if found[other][2] == span[2] else Kind.WRONG_LABEL
            confusions[Confusion(kind, slot, slots[found[other][2]])] += 1
    for span, other in zip(found, _first_overlaps(predicted, gold), strict=True):
        if other is None:
            confusions[Confusion(Kind.SPURIOUS, None, slots[span[2]])] += 1
    return confusions


def _first_overlaps(spans: Ints, others: Ints) -> list[int | None]:
    firsts = np.searchsorted(others[1], spans[0], side="right")
    ends = np.searchsorted(others[0], spans[1])
    return [first if first < end else None for first, end in np.stack([firsts, ends], 1).tolist()]


def only_right_in(winner: Scores, loser: Scores) -> Ints:
    """The sentences in which one system makes no mistake and the other does."""
    return np.flatnonzero(winner.right_sentences & ~loser.right_sentences)


def sample_sentences(test: Corpus, sentences: Ints, count: int, seed: int) -> list[int]:
    """Different ones, at random, so that the examples flatter no system."""
    short = sentences[test.tokens.lengths[sentences] <= MAX_EXAMPLE_TOKENS]
    _, firsts = np.unique(sentence_numbers([test.tokens.take(short)]), return_index=True)
    return sorted(np.random.default_rng(seed).permutation(short[firsts])[:count].tolist())


def tagged_pieces(test: Corpus, scores: Scores, sentence: int) -> list[Piece]:
    """The sentence as that system tagged it."""
    tokens = scores.words or test.tokens
    words, bounds = tokens[sentence], tokens.starts[sentence : sentence + 2]
    first, last = np.searchsorted(scores.predicted_spans[0], bounds)
    slots, pieces, done = list(scores.slots), [], 0
    for start, end, slot in scores.predicted_spans[:, first:last].T - [bounds[0], bounds[0], 0]:
        pieces += [
            Piece(" ".join(words[done:start])),
            Piece(" ".join(words[start:end]), slots[slot]),
        ]
        done = end
    pieces.append(Piece(" ".join(words[done:])))
    return [piece for piece in pieces if piece.text]
