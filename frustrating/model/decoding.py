"""One domain's decoder, and what it can say of a sentence, in the user's own tags."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Floats, Ints
from frustrating.corpus.column import UNKNOWN, Column, code
from frustrating.corpus.schemes import Scheme
from frustrating.crf.decoder import Chain, Posterior, best_paths
from frustrating.crf.problem import View
from frustrating.crf.settings import whole_number
from frustrating.errors import DataError, SettingError, suggest
from frustrating.limits import MAX_N_BEST
from frustrating.model.grammar import States


class TokenSpan(NamedTuple):
    """The tokens from `start` up to, but not including, `end`."""

    label: str
    start: int
    end: int


class SentenceError(DataError):
    """A fault in the sentence with that number."""

    def __init__(self, sentence: int, problem: str) -> None:
        super().__init__(sentence, problem)
        self.sentence, self.problem = sentence, problem

    def __str__(self) -> str:
        return f"Sentence {self.sentence}: {self.problem}"

    def alone(self) -> DataError:
        """The error for a caller who has only this sentence."""
        return DataError(self.problem[0].upper() + self.problem[1:])


class Decoder:
    """Takes scores of shape (tokens, the view's labels or more), from a CRF or from an LSTM."""

    def __init__(self, transitions: Floats, view: View, states: States, scheme: Scheme) -> None:
        self.view, self.states = view, states
        self.slots = [scheme.read(tag).slot for tag in states.tags]
        self._tags = np.array(states.tags, object)
        labels, legal = view.labels[states.labels], states.grammar.legal
        transitions = transitions[np.ix_(labels, labels)]
        self.chain = Chain.of(transitions, legal[:-1, :-1], legal[-1, :-1], legal[:-1, -1])

    @cached_property
    def reversed_chain(self) -> Chain:
        return self.chain.reversed()

    def predict(self, scores: Floats, starts: Ints, pins: Column | None) -> list[list[str]]:
        tags = self._tags[self._search(scores, starts, pins)[1]].tolist()
        return [tags[start:end] for start, end in pairwise(starts.tolist())]

    def analyse(self, scores: Floats, starts: Ints, pins: Column | None) -> list["Analysis"]:
        scores, path = self._search(scores, starts, pins)
        return [Analysis(self, scores[a:b], path[a:b]) for a, b in pairwise(starts.tolist())]

    def _search(self, scores: Floats, starts: Ints, pins: Column | None) -> tuple[Floats, Ints]:
        """The states' scores (tokens, states), and the best legal path through each sentence."""
        scores = scores.take(self.states.labels, axis=1)
        if pins is not None:
            self._pin(scores, pins)
        path = np.zeros(len(scores), np.int32)
        if (failed := best_paths(scores, starts, self.chain[:], path)) >= 0:
            if pins is not None and any(pins[failed]):
                raise SentenceError(failed, "no legal tag sequence has the pinned tags.")
            raise SentenceError(failed, "its feature values are too large to add up.")
        return scores, path

    def _pin(self, scores: Floats, pins: Column) -> None:
        allowed = np.array([(self._tags == tag) | (tag == UNKNOWN) for tag in pins.types], bool)
        allowed = allowed.reshape(-1, len(self._tags))
        for unknown in np.flatnonzero(~allowed.any(axis=1)).tolist():
            tag = pins.types[unknown]
            raise SentenceError(
                pins.locate(int(np.argmax(pins.ids == unknown)))[0],
                f"the pinned tag {tag!r} can't occur here. {suggest(tag, set(self.states.tags))}",
            )
        scores[~allowed[pins.ids]] = -np.inf


class Analysis:
    """A sentence's best tags, and how sure the model is. Only legal tag sequences count."""

    def __init__(self, decoder: Decoder, scores: Floats, path: Ints) -> None:
        self._decoder, self._scores, self.path = decoder, scores, path

    @cached_property
    def _posterior(self) -> Posterior:
        return Posterior(self._scores, self._decoder.chain, self._decoder.reversed_chain)

    def _spell(self, path: Ints) -> list[str]:
        tags = self._decoder.states.tags
        return [tags[state] for state in path.tolist()]

    @property
    def tags(self) -> list[str]:
        return self._spell(self.path)

    @property
    def score(self) -> float:
        """The best path's summed weights."""
        emitted = self._scores[np.arange(len(self.path)), self.path].sum()
        return float(emitted + self._decoder.chain.transitions[self.path[:-1], self.path[1:]].sum())

    @property
    def spans(self) -> list[TokenSpan]:
        return self._spans(self.path)

    def _spans(self, path: Ints) -> list[TokenSpan]:
        slots, joined = self._decoder.slots, self._decoder.states.grammar.joined
        spans: list[TokenSpan] = []
        for token, (before, state) in enumerate(pairwise([-1, *path.tolist()])):
            if (slot := slots[state]) is not None:
                start = spans.pop().start if joined[before, state] else token
                spans.append(TokenSpan(slot, start, token + 1))
        return spans

    def marginals(self) -> list[dict[str, float]]:
        """For each token, the probability of each tag that the sentence's domain has."""
        if not len(self.path):
            return []
        tags, tag_ids = code(self._decoder.states.tags)
        by_tag = np.zeros((len(self.path), len(tags)))
        np.add.at(by_tag.T, tag_ids, self._posterior.marginals().T)
        return [dict(zip(tags, row, strict=True)) for row in by_tag.tolist()]

    def n_best(self, n: int) -> list[tuple[list[str], float]]:
        """The `n` likeliest tag sequences, or all if there are fewer, with their probabilities."""
        if whole_number("n_best", n) > MAX_N_BEST:
            raise SettingError(f"n_best can be {MAX_N_BEST:,} at most, not {n:,}.")
        paths = self._posterior.n_best(n) if len(self.path) else [(self.path, 1.0)]
        return [(self._spell(path), probability) for path, probability in paths]

    def span_probability(self, label: str, start: int, end: int) -> float:
        """The probability that just the tokens from `start` up to `end` are one span of `label`."""
        if not 0 <= start < end <= len(self.path):
            raise DataError(
                f"Tokens {start} to {end} are no span of a sentence of {len(self.path)}."
            )
        states = np.flatnonzero([slot == label for slot in self._decoder.slots])
        if not len(states):
            return 0.0
        joined = self._decoder.states.grammar.joined[:-1, :-1]
        return self._posterior.run_probability(start, end, states, joined)
