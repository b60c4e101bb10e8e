"""N-best lists: each utterance's hypotheses and their scores, held as integers."""

import logging
import math
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, overload

import numpy as np

from frustrating.arrays import Bools, Floats, Ints, batches_of, positions_of, starts_of
from frustrating.corpus.column import Column
from frustrating.corpus.corpus import DEFAULT_DOMAIN
from frustrating.errors import MAX_HYPOTHESIS_TOKENS, DataError
from frustrating.rerank.annotation.conllu import Treebank
from frustrating.rerank.splitting import Splitter

log = logging.getLogger(__name__)

_BATCH_TOKENS = 500_000
_MOST_OTHER_SCORES = 100  # each is a dense column, and Moses' sparse features can be millions
_NO_REFERENCE = (
    "has no reference. Give it a 'reference' field, or a line in a file of references "
    "(--references): 'ID words' as in Kaldi, 'words (ID)' as in sclite, or just words for Moses."
)


@dataclass(slots=True)
class Utterance:
    """One list, or a run of its hypotheses, as a file has it.

    `other_scores` is empty, or has a dict for each text: its finite scores besides the one that
    ranks it, by name, such as `{"lm_score": -3.5}` or a component of Moses' total. Hypotheses may
    differ in which they have. Each name becomes a real-valued feature, so a reader must leave out
    numbers that come from the reference, such as a hypothesis's `wer`.
    """

    place: str
    id: str | int
    texts: list[str] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    reference: str | None = None
    domain: str | None = None
    part: Any = None  # the value of a `partition` or `split` field
    conllu: list[str] = field(default_factory=list)
    other_scores: list[dict[str, float]] = field(default_factory=list)
    joins_within: Path | None = None  # a file in which all runs with this id are one list
    no_reference: str = _NO_REFERENCE  # what to say if it turns out to need one

    def error(self, problem: str) -> DataError:
        return DataError(f"{self.place}: The utterance {self.id!r:.80} {problem}")

    def finite(self, value: object, what: str = "score") -> float:
        try:
            number = float(str(value).replace("−", "-"))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise self.error(f"has the {what} {value!r:.40}, not a finite number such as -12.5.")
        return number

    def check_lengths(self, texts: list[str]) -> None:
        most = MAX_HYPOTHESIS_TOKENS
        if max(map(len, texts)) > most and any(len(t.split(None, most)) > most for t in texts):
            raise self.error(f"has over {most:,} words. Split it into several.")


@dataclass(frozen=True, repr=False, eq=False)
class NBestLists(Sequence[dict[str, Any]]):
    """Stored as arrays, but indexed like the lines of a JSON Lines file: a dict an utterance."""

    ids: list[str | int]
    domains: list[str]
    starts: Ints  # (lists + 1,): where each list's hypotheses start. Each has at least one
    hypotheses: Column
    scores: Floats  # (hypotheses,): the recogniser's. Higher is better
    other_scores: dict[str, Floats]  # (hypotheses,) by name, with NaN where one wasn't given
    references: Column  # a sentence for each list
    referenced: Bools  # (lists,): whether that sentence was given
    no_reference: str  # the error about the first list that was read without one
    treebank: Treebank  # the parses that came with the hypotheses
    acoustic_scale: float | None = None  # what Kaldi's costs were combined with

    def check_references(self) -> None:
        if not self.referenced.all():
            raise DataError(self.no_reference)

    def first_best(self) -> Ints:
        """The recogniser's choice from each list."""
        return highest(self.scores, self.starts)

    def take(self, lists: Ints) -> NBestLists:
        hypotheses, starts = positions_of(self.starts, lists)
        return self._subset(lists, hypotheses, starts)

    def only(self, hypotheses: Ints) -> NBestLists:
        """A list of one for each of those hypotheses."""
        lists = np.searchsorted(self.starts, hypotheses, side="right") - 1
        return self._subset(lists, hypotheses, np.arange(len(lists) + 1))

    def in_domains(self, domains: list[str]) -> Ints:
        wanted = set(domains)
        return np.flatnonzero([domain in wanted for domain in self.domains])

    def batches(self) -> Iterator[NBestLists]:
        """Runs of lists, so that work on their tokens takes little memory."""
        sizes = self.hypotheses.starts[self.starts] + self.starts + self.references.starts
        runs = batches_of(np.arange(len(self)), sizes, _BATCH_TOKENS)
        return map(self.take, filter(len, runs))

    def _subset(self, lists: Ints, hypotheses: Ints, starts: Ints) -> NBestLists:
        return replace(
            self,
            ids=[self.ids[number] for number in lists.tolist()],
            domains=[self.domains[number] for number in lists.tolist()],
            starts=starts,
            hypotheses=self.hypotheses.take(hypotheses),
            scores=self.scores[hypotheses],
            other_scores={name: own[hypotheses] for name, own in self.other_scores.items()},
            references=self.references.take(lists),
            referenced=self.referenced[lists],
        )

    def __len__(self) -> int:
        return len(self.ids)

    @overload
    def __getitem__(self, index: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, index: slice) -> NBestLists: ...
    def __getitem__(self, index: int | slice) -> dict[str, Any] | NBestLists:
        if isinstance(index, slice):
            return self.take(np.arange(*index.indices(len(self))))
        number = range(len(self))[index]
        return {
            "id": self.ids[number],
            "domain": self.domains[number],
            "reference": " ".join(self.references[number]) if self.referenced[number] else None,
            "hypotheses": list(map(self._hypothesis, range(*self.starts[number : number + 2]))),
        }

    def _hypothesis(self, number: int) -> dict[str, Any]:
        others = {name: float(own[number]) for name, own in self.other_scores.items()}
        return {
            "text": " ".join(self.hypotheses[number]),
            "score": float(self.scores[number]),
            **{name: score for name, score in others.items() if not math.isnan(score)},
        }

    def __repr__(self) -> str:
        return f"<{len(self):,} N-best lists with {len(self.scores):,} hypotheses>"


def highest(values: Floats, starts: Ints) -> Ints:
    """The position of the highest value in each row, and the first of equals."""
    tops = np.maximum.reduceat(values, starts[:-1])
    positions = np.flatnonzero(values == tops.repeat(np.diff(starts)))
    return positions[np.searchsorted(positions, starts[:-1])]


class ListsBuilder:
    """Makes lists an utterance at a time, so that a reader never holds the strings."""

    def __init__(self, treebank: Treebank) -> None:
        self._treebank = treebank
        self._ids: list[str | int] = []
        self._numbers: dict[tuple[Path, str | int], int] = {}  # of lists that may be continued
        self._domains: list[str] = []
        self._hypotheses, self._references = Splitter(), Splitter()
        self._scores, self._run_lists, self._run_sizes = array("d"), array("q"), array("q")
        self._other_scores: dict[str, array[float]] = {}
        self._has_too_many_scores = False
        self._referenced: list[bool] = []
        self._no_reference = ""

    def __len__(self) -> int:
        return len(self._ids)

    def add(self, utterance: Utterance) -> None:
        texts, reference = utterance.texts or [""], utterance.reference or ""
        utterance.check_lengths([reference, *texts])
        number = len(self)
        if utterance.joins_within:
            number = self._numbers.setdefault((utterance.joins_within, utterance.id), number)
        if number == len(self):
            self._ids.append(utterance.id)
            self._domains.append(utterance.domain or DEFAULT_DOMAIN)
            self._references.extend([reference])
            self._referenced.append(utterance.reference is not None)
            if utterance.reference is None and not self._no_reference:
                self._no_reference = str(utterance.error(utterance.no_reference))
        self._hypotheses.extend(texts)
        if utterance.other_scores or self._other_scores:
            self._add_other_scores(utterance.other_scores or [{}] * len(texts), utterance.place)
        self._scores.extend(utterance.scores or [0.0])
        self._run_lists.append(number)
        self._run_sizes.append(len(texts))
        for text in utterance.conllu:
            self._treebank.add(enumerate(text.split("\n"), 1), f"{utterance.place}, CoNLL-U line ")

    def _add_other_scores(self, rows: list[dict[str, float]], place: str) -> None:
        for name in {name: None for row in rows for name in row if name not in self._other_scores}:
            if len(self._other_scores) < _MOST_OTHER_SCORES:
                self._other_scores[name] = array("d", [math.nan]) * len(self._scores)
            elif not self._has_too_many_scores:
                self._has_too_many_scores = True
                log.warning(
                    "%s: Only the first %d other scores are used, and not %r.",
                    *(place, _MOST_OTHER_SCORES, name),
                )
        for name, column in self._other_scores.items():
            column.extend([row.get(name, math.nan) for row in rows])

    def build(self, acoustic_scale: float | None = None) -> NBestLists:
        hypotheses, scores = self._hypotheses.build(), np.array(self._scores)
        others = {name: np.array(column) for name, column in self._other_scores.items()}
        owners = np.repeat(self._run_lists, self._run_sizes)
        if np.any(np.diff(owners) < 0):
            order = np.argsort(owners, kind="stable")
            hypotheses, scores = hypotheses.take(order), scores[order]
            others = {name: column[order] for name, column in others.items()}
        return NBestLists(
            self._ids,
            self._domains,
            starts_of(np.bincount(owners)),
            hypotheses,
            scores,
            others,
            self._references.build(),
            np.array(self._referenced, bool),
            self._no_reference,
            self._treebank,
            acoustic_scale,
        )
