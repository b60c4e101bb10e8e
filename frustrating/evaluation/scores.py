"""Exact-span precision, recall and F1, or accuracy where tags aren't spans. All in per cent."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Bools, Floats, Ints, row_of_each
from frustrating.corpus.column import UNKNOWN, Column, code, joined
from frustrating.corpus.corpus import Sentences, aligned, domain_names
from frustrating.corpus.schemes import Scheme, Spans, detect_scheme, find_spans
from frustrating.errors import DataError


class Counts(NamedTuple):
    correct: int
    predicted: int
    support: int

    @property
    def precision(self) -> float | None:
        return self._share(self.correct, self.predicted)

    @property
    def recall(self) -> float | None:
        return self._share(self.correct, self.support)

    @property
    def f1(self) -> float | None:
        return self._share(2 * self.correct, self.predicted + self.support)

    def _share(self, part: int, whole: int) -> float | None:
        """With no gold span there is nothing to find, and so no score."""
        return 100 * part / max(whole, 1) if self.support else None

    def to_dict(self) -> dict[str, Any]:
        rates = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return rates | {
            "support": self.support,
            "predicted": self.predicted,
            "correct": self.correct,
        }


def f1_of_counts(counts: Floats) -> Floats:
    """`Counts.f1` for arrays (..., 3), with NaN for no score."""
    correct, predicted, support = np.moveaxis(counts, -1, 0)
    return np.where(support > 0, 200 * correct / np.maximum(predicted + support, 1), np.nan)


@dataclass(frozen=True)
class Scores:
    domains: dict[str, Counts]
    slots: dict[str, Counts]
    has_spans: bool  # if not, each token counts as a span, and F1 is accuracy
    by_sentence: Ints = field(repr=False, compare=False)  # (sentences, 3), as in `Counts`
    gold_spans: Ints = field(repr=False, compare=False)  # (3, spans): start, end, index in `slots`
    predicted_spans: Ints = field(repr=False, compare=False)
    # The tokens that the spans' offsets refer to, if the model's tokens aren't the corpus's.
    words: Column | None = field(default=None, repr=False, compare=False)
    unseen: list[str] = field(default_factory=list)  # the domains that training lacked
    # (sentences,): those that the system had no way to tag, and those whose domain it got right.
    unscored: Bools | None = field(default=None, repr=False, compare=False)
    right_domains: Bools | None = field(default=None, repr=False, compare=False)
    guessed: list[str] | None = field(default=None, repr=False, compare=False)
    confidences: Floats | None = field(
        default=None, repr=False, compare=False
    )  # (predicted spans,)

    @property
    def right_spans(self) -> Bools:
        """For each predicted span, whether it is a gold one."""
        gold = np.append(self.gold_spans, np.full((3, 1), -1), axis=1)
        places = np.searchsorted(self.gold_spans[0], self.predicted_spans[0])
        return np.asarray((gold[:, places] == self.predicted_spans).all(axis=0))

    @property
    def right_sentences(self) -> Bools:
        """Those with no mistake in their spans, nor in their domain if that was guessed."""
        correct, predicted, support = self.by_sentence.T
        right = (correct == predicted) & (correct == support)
        right &= True if self.right_domains is None else self.right_domains
        return np.asarray(right if self.unscored is None else right & ~self.unscored)

    @property
    def domain_accuracy(self) -> float | None:
        return None if self.right_domains is None else 100 * float(self.right_domains.mean())

    @property
    def sentence_accuracy(self) -> float | None:
        return None if self.right_domains is None else 100 * float(self.right_sentences.mean())

    @property
    def metric(self) -> str:
        return "F1" if self.has_spans else "Accuracy"

    @property
    def total(self) -> Counts:
        return Counts(*map(sum, zip(Counts(0, 0, 0), *self.domains.values(), strict=True)))

    @property
    def micro(self) -> float | None:
        return self.total.f1

    @property
    def average(self) -> float | None:
        """The paper's Average row: the plain mean over the domains that have gold spans."""
        scores = [counts.f1 for counts in self.domains.values() if counts.f1 is not None]
        return fmean(scores) if scores else None

    def to_dict(self) -> dict[str, Any]:
        extras = {name: getattr(self, name) for name in ("domain_accuracy", "sentence_accuracy")}
        extras["unseen_domains"] = self.unseen or None
        return self._rates() | {name: value for name, value in extras.items() if value is not None}

    def _rates(self) -> dict[str, Any]:
        if not self.has_spans:
            return {
                "domains": {
                    n: {"accuracy": c.recall, "support": c.support} for n, c in self.domains.items()
                },
                "tags": {
                    n: {"precision": c.precision, "recall": c.recall, "support": c.support}
                    for n, c in self.slots.items()
                },
                "average_accuracy": self.average,
                "accuracy": self.micro,
            }
        return {
            "domains": {name: counts.to_dict() for name, counts in self.domains.items()},
            "slots": {name: counts.to_dict() for name, counts in self.slots.items()},
            "average_f1": self.average,
            "micro_f1": self.micro,
            "micro_precision": self.total.precision,
            "micro_recall": self.total.recall,
        }


def score_tags(
    gold: Sentences,
    predicted: Sentences,
    domains: Iterable[Any] | None = None,
    scheme: Scheme | None = None,
    predicted_scheme: Scheme | None = None,
) -> Scores:
    """Score tags in any scheme. A span that touches a gold tag of `None` can't be judged, so it
    is left out on both sides."""
    truth = Column.of(gold, "y_true", unknown=True)
    guess = aligned(Column.of(predicted, "y_pred"), "y_pred", truth.starts)
    scheme = scheme or _scheme_of_both(truth, guess)
    sides = find_spans(truth, scheme), find_spans(guess, predicted_scheme or scheme)
    slots = sorted({*sides[0].slots, *sides[1].slots})
    true, found = (_judgeable(side, slots, truth, scheme) for side in sides)
    _, in_true, in_found = np.intersect1d(true[0], found[0], return_indices=True)
    correct = true[:, in_true[(true[:, in_true] == found[:, in_found]).all(axis=0)]]

    names, domain_ids = code(domain_names(domains, len(truth)))
    kinds, sentence_of_token = (correct, found, true), row_of_each(truth.starts)
    sentences = [sentence_of_token[spans[0]] for spans in kinds]
    by_domain = _tally([domain_ids[numbers] for numbers in sentences], len(names))
    by_slot = _tally([spans[2] for spans in kinds], len(slots))
    return Scores(
        dict(zip(names, map(Counts._make, by_domain.tolist()), strict=True)),
        dict(zip(slots, map(Counts._make, by_slot.tolist()), strict=True)),
        scheme.has_spans,
        _tally(sentences, len(truth)),
        true,
        found,
    )


def span_f1(y_true: Sentences, y_pred: Sentences, *, scheme: str | None = None) -> float:
    """Micro-averaged exact-span F1, from 0 to 1 as scikit-learn's metrics are."""
    truth, guess = Column.of(y_true, "y_true", unknown=True), Column.of(y_pred, "y_pred")
    scores = score_tags(truth, guess, scheme=_scheme_of_both(truth, guess, scheme))
    if not scores.has_spans:
        raise DataError("These tags aren't spans, so they have no span F1. Score their accuracy.")
    return (scores.micro or 0.0) / 100


def _scheme_of_both(truth: Column, guess: Column, name: str | None = None) -> Scheme:
    return detect_scheme(joined([truth, guess]), name)


def _judgeable(spans: Spans, slots: list[str], truth: Column, scheme: Scheme) -> Ints:
    """The spans that touch no unknown gold tag, as (3, spans): start, end, index in `slots`."""
    starts, ends, slot_ids = spans.table()
    table = np.array([starts, ends, np.array([slots.index(s) for s in spans.slots], int)[slot_ids]])
    if UNKNOWN not in truth.types:
        return table
    unknown_before = np.append(0, truth.unknown().cumsum())
    if scheme.has_spans:  # an unknown neighbour might belong to the span
        sentences = np.searchsorted(truth.starts, starts, side="right")
        starts = np.maximum(starts - 1, truth.starts[sentences - 1])
        ends = np.minimum(ends + 1, truth.starts[sentences])
    return table[:, unknown_before[starts] == unknown_before[ends]]


def _tally(keys: list[Ints], n_keys: int) -> Ints:
    return np.stack([np.bincount(key, minlength=n_keys) for key in keys], axis=1)
