"""Where a difference comes from: the slots that are confused, and the sentences that differ."""

from collections import Counter
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Ints
from frustrating.corpus.column import Column
from frustrating.corpus.corpus import Corpus, sentence_numbers
from frustrating.evaluation.scores import Counts, Scores

MAX_EXAMPLE_TOKENS = 200
_THRESHOLDS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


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
    confidence: float | None = None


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


def at_thresholds(scores: Scores) -> dict[float, Counts]:
    """The counts if only spans of at least that confidence were kept."""
    if (confidences := scores.confidences) is None:
        return {}
    right, support = confidences[scores.right_spans], scores.total.support
    return {
        least: Counts(int(np.sum(right >= least)), int(np.sum(confidences >= least)), support)
        for least in _THRESHOLDS
    }


def wrong_sentences(test: Corpus, scores: Scores) -> list[int]:
    """Those with the surest wrong span first."""
    sureness = np.zeros(len(test))
    if scores.confidences is not None:
        starts = (scores.words or test.tokens).starts
        owners = np.searchsorted(starts, scores.predicted_spans[0], side="right") - 1
        np.maximum.at(sureness, owners, scores.confidences * ~scores.right_spans)
    is_scored = True if scores.unscored is None else ~scores.unscored
    wrong = np.flatnonzero(~scores.right_sentences & is_scored)
    return list(wrong[np.argsort(-sureness[wrong], kind="stable")].tolist())


def spans_of(
    words: Column, scores: Scores, sentence: int, gold: bool = False
) -> list[dict[str, Any]]:
    """With offsets in the sentence's tokens."""
    table, slots = scores.gold_spans if gold else scores.predicted_spans, list(scores.slots)
    bounds, spans = words.starts[sentence : sentence + 2].tolist(), []
    for number in range(*np.searchsorted(table[0], bounds)):
        start, end, slot = table[:, number].tolist()
        spans.append({"label": slots[slot], "start": start - bounds[0], "end": end - bounds[0]})
        if not gold and scores.confidences is not None:
            spans[-1]["confidence"] = float(scores.confidences[number])
    return spans


def tagged_pieces(test: Corpus, scores: Scores, sentence: int, gold: bool = False) -> list[Piece]:
    """The sentence as that system tagged it, or as the data does."""
    tokens = scores.words or test.tokens
    words, pieces, done = tokens[sentence], [], 0
    for span in spans_of(tokens, scores, sentence, gold):
        text = " ".join(words[span["start"] : span["end"]])
        pieces.append(Piece(" ".join(words[done : span["start"]])))
        pieces.append(Piece(text, span["label"], span.get("confidence")))
        done = span["end"]
    pieces.append(Piece(" ".join(words[done:])))
    return [piece for piece in pieces if piece.text]
