"""One domain's decoder, and what it can say of a sentence, in the user's own tags."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from frustrating.arrays import Bools, Floats, Ints
from frustrating.corpus.column import UNKNOWN, Column, code
from frustrating.corpus.schemes import Scheme
from frustrating.crf.decoder import Chain, Posterior, best_paths
from frustrating.crf.problem import View
from frustrating.errors import MAX_N_BEST, DataError, SettingError, suggest
from frustrating.features.marks import HIDDEN, marks_at_edges
from frustrating.model.grammar import States
from frustrating.options import whole_number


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


class Scored(NamedTuple):
    """Sentences that are ready to decode. All but `flags` leave out the hidden marks."""

    scores: Floats  # (tokens, the view's labels or more), from a CRF or from an LSTM
    starts: Ints
    pins: Column | None = None
    flags: Ints | None = None  # (tokens, hidden ones too), as in `features/marks.py`


# How a token gets its tag from a state: it has that state, it has it just after a hidden mark, or
# it is a hidden mark before the token with that state. A mark with no token after it is outside.
_PLAIN, _AFTER_MARK, _MARK, _LAST_MARK = range(4)


class Decoder:
    def __init__(self, transitions: Floats, view: View, states: States, scheme: Scheme) -> None:
        self.view, self.states, self._scheme = view, states, scheme
        self.slots = [scheme.read(tag).slot for tag in states.tags]
        self._tags = np.array(states.tags, object)
        self._inside = np.array([slot is not None for slot in self.slots])
        labels, legal = view.labels[states.labels], states.grammar.legal
        transitions = transitions[np.ix_(labels, labels)]
        self.chain = Chain.of(transitions, legal[:-1, :-1], legal[-1, :-1], legal[:-1, -1])

    @cached_property
    def reversed_chain(self) -> Chain:
        return self.chain.reversed()

    @cached_property
    def _continues(self) -> Bools:
        """For each state, whether it goes on with the span before it."""
        legal, joined = self.states.grammar
        return np.asarray((legal & joined)[:, :-1].any(axis=0))

    @cached_property
    def spellings(self) -> NDArray[np.object_]:
        """The tags (4, states), for `_PLAIN` and so on. A hidden mark is in a span only if the
        tokens on both sides of it are."""
        outside = self._scheme.outside
        inner = np.array([self._scheme.spell(slot, False, False) for slot in self.slots], object)
        # IOB1 has a B only where two spans touch, and with a mark between them they don't.
        after_mark = inner if self._scheme.name == "iob1" else self._tags
        marks = np.where(self._continues, inner, outside)
        return np.array([self._tags, after_mark, marks, [outside] * len(inner)], object)

    def predict(self, scored: Scored, starts: Ints) -> list[list[str]]:
        """`starts` count the hidden marks too."""
        _, path = self._search(scored)
        if len(path) == starts[-1]:
            tags = self._tags[path].tolist()
        else:
            roles, sources = _sources(scored, starts)
            tags = self.spellings[roles, np.append(path, 0)[sources]].tolist()
        return [tags[start:end] for start, end in pairwise(starts.tolist())]

    def analyse(self, scored: Scored, starts: Ints) -> list[Analysis]:
        scores, path = self._search(scored)
        shown = list(pairwise(scored.starts.tolist()))
        if len(path) == starts[-1]:
            return [Analysis(self, scores[a:b], path[a:b]) for a, b in shown]
        roles, sources = _sources(scored, starts)
        return [
            Analysis(
                self,
                scores[a:b],
                path[a:b],
                (roles[c:d], sources[c:d] - a) if d - c > b - a else None,
            )
            for (a, b), (c, d) in zip(shown, pairwise(starts.tolist()), strict=True)
        ]

    def _search(self, scored: Scored) -> tuple[Floats, Ints]:
        """The states' scores (tokens, states), and the best legal path through each sentence."""
        scores, starts, pins, flags = scored
        scores = scores.take(self.states.labels, axis=1)
        if pins is not None:
            self._pin(scores, pins)
        path = np.zeros(len(scores), np.int32)
        if (failed := best_paths(scores, starts, self.chain[:], path)) >= 0:
            if pins is not None and any(pins[failed]):
                raise SentenceError(failed, "no legal tag sequence has the pinned tags.")
            raise SentenceError(failed, "its feature values are too large to add up.")
        # A mark that starts or ends a span, and may not, is put outside for another search.
        while flags is not None and len(
            wrong := marks_at_edges(flags, path, self._inside, self._continues)
        ):
            scores[np.ix_(wrong, self._inside)] = -np.inf
            for after in np.unique(np.searchsorted(starts, wrong, side="right")).tolist():
                if best_paths(scores, starts[after - 1 : after + 1], self.chain[:], path) >= 0:
                    return self._search(scored._replace(flags=None))  # the pins demand it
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


def _sources(scored: Scored, starts: Ints) -> tuple[Ints, Ints]:
    """For each token, hidden or not: `_PLAIN` or the like, and the token whose state tags it."""
    hidden = np.asarray(scored.flags == HIDDEN)
    sources = (~hidden).cumsum() - ~hidden
    is_last = sources == np.repeat(scored.starts[1:], np.diff(starts))
    roles = np.where(hidden, np.where(is_last, _LAST_MARK, _MARK), _PLAIN)
    roles[1:][hidden[:-1] & ~hidden[1:]] = _AFTER_MARK
    return roles, sources


class Analysis:
    """A sentence's best tags, and how sure the model is. Only legal tag sequences count."""

    # If the domain was guessed: the chance of that, and the other domains' chances and analyses.
    find_rivals: Callable[[], tuple[float, list[tuple[float, Analysis]]]] | None = None

    def __init__(
        self, decoder: Decoder, scores: Floats, path: Ints, sources: tuple[Ints, Ints] | None = None
    ) -> None:
        """`scores` and `path` leave out any hidden marks, which `sources` then places."""
        self._decoder, self._scores, self.path, self._sources = decoder, scores, path, sources

    @property
    def shown(self) -> Sequence[int]:
        """The tokens that the model saw."""
        if self._sources is None:
            return range(len(self.path))
        return list(np.flatnonzero(self._sources[0] < _MARK).tolist())

    @cached_property
    def _posterior(self) -> Posterior:
        return Posterior(self._scores, self._decoder.chain, self._decoder.reversed_chain)

    def _spell(self, path: Ints) -> list[str]:
        if self._sources is None:
            tags = self._decoder.states.tags
            return [tags[state] for state in path.tolist()]
        roles, sources = self._sources
        return list(self._decoder.spellings[roles, np.append(path, 0)[sources]])

    @property
    def tags(self) -> list[str]:
        return self._spell(self.path)

    @property
    def score(self) -> float:
        """The best path's summed weights."""
        emitted = self._scores[np.arange(len(self.path)), self.path].sum()
        return float(emitted + self._decoder.chain.transitions[self.path[:-1], self.path[1:]].sum())

    @property
    def probability(self) -> float:
        """Of the best path."""
        return self._posterior.path_probability(self.path) if len(self.path) else 1.0

    @property
    def spans(self) -> list[TokenSpan]:
        slots, joined = self._decoder.slots, self._decoder.states.grammar.joined
        spans: list[TokenSpan] = []
        states, shown = self.path.tolist(), self.shown
        for place, state in enumerate(states):
            if (slot := slots[state]) is not None:
                token = shown[place]
                start = spans.pop().start if place and joined[states[place - 1], state] else token
                spans.append(TokenSpan(slot, start, token + 1))
        return spans

    def marginals(self) -> list[dict[str, float]]:
        """For each token, the probability of each tag that the sentence's domain has."""
        states = self._decoder.states.tags
        by_state = self._posterior.marginals() if len(self.path) else np.empty((0, len(states)))
        if self._sources is None:
            tags, tag_ids = code(states)
        else:
            roles, sources = self._sources
            tags, tag_ids = code(self._decoder.spellings.ravel())
            tag_ids = tag_ids.reshape(-1, len(states))[roles]
            by_state = np.vstack([by_state, np.eye(1, len(states))])[sources]
        by_tag = np.zeros((len(by_state), len(tags)))
        np.add.at(by_tag, (np.arange(len(by_tag))[:, None], tag_ids), by_state)
        return [dict(zip(tags, row, strict=True)) for row in by_tag.tolist()]

    def n_best(self, n: int) -> list[tuple[list[str], float]]:
        """The `n` likeliest tag sequences, or all if there are fewer, with their probabilities."""
        if whole_number("n_best", n) > MAX_N_BEST:
            raise SettingError(f"n_best can be {MAX_N_BEST:,} at most, not {n:,}.")
        paths = self._posterior.n_best(n) if len(self.path) else [(self.path, 1.0)]
        return [(self._spell(path), probability) for path, probability in paths]

    def span_probability(self, label: str, start: int, end: int) -> float:
        """The probability that just the tokens from `start` up to `end` are one span of `label`.

        If the domain was guessed, this allows for a wrong guess.
        """
        chance, rivals = self._rivals
        return sum(
            weight * each._in_own_domain(label, start, end)
            for weight, each in [(chance, self), *rivals]
        )

    @cached_property
    def _rivals(self) -> tuple[float, list[tuple[float, Analysis]]]:
        return self.find_rivals() if self.find_rivals else (1.0, [])

    def _in_own_domain(self, label: str, start: int, end: int) -> float:
        length = len(self.path if self._sources is None else self._sources[0])
        if not 0 <= start < end <= length:
            raise DataError(f"Tokens {start} to {end} are no span of a sentence of {length}.")
        if self._sources is not None:
            roles, sources = self._sources
            if max(roles[start], roles[end - 1]) >= _MARK:
                return 0.0
            start, end = int(sources[start]), int(sources[end - 1]) + 1
        states = np.flatnonzero([slot == label for slot in self._decoder.slots])
        if not len(states):
            return 0.0
        joined = self._decoder.states.grammar.joined[:-1, :-1]
        return self._posterior.run_probability(start, end, states, joined)
