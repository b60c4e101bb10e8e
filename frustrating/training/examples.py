"""What every back end is given: a group of domains' sentences, which it can have coded."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from frustrating import adaptation
from frustrating.arrays import Floats, Ints, group_by
from frustrating.corpus.column import code
from frustrating.corpus.corpus import Corpus
from frustrating.corpus.readers.record import Record
from frustrating.crf.problem import Problem, View, Weights
from frustrating.errors import DataError
from frustrating.jobs import Report, no_report
from frustrating.model.model import Model
from frustrating.model.predictor import Predictor
from frustrating.model.submodel import Batch, LabelSpace, Submodel
from frustrating.training.gold import Gold
from frustrating.training.small_domains import plausible_slots, shared_scale

_HEAVIEST_SENTENCE = 1e9  # beside a much heavier one, other sentences are lost in rounding


class SourceModel(NamedTuple):
    """A CRF of other domains. A new one keeps its features, and starts from its weights.

    If it is a prior, its data is gone: its lexicons are added to, and the penalty pulls toward its
    shared weights. If not, its sentences are among the new ones, and it only saves time.
    """

    submodel: Submodel[Any]
    is_prior: bool = False


class Job(NamedTuple):
    """What a training run has besides its data and its options."""

    dev: Corpus | None = None
    previous: Predictor[Any] | None = None  # whose weights to start from
    jobs: int | None = None
    scheduler: Any = None  # a Dask address or client
    report: Report = no_report
    title: str | None = None  # for the progress, if not the mode's
    learns_to_guess: bool = True  # the domain, where the options allow it
    source: SourceModel | None = None
    teacher: Model | None = None
    unlabelled: Iterable[Record] | None = None  # for the teacher. By default, it gets variations


class Coded(NamedTuple):
    """One submodel's sentences as integers."""

    extractor: Any
    batch: Batch
    gold: Gold
    weights: Floats  # (sentences,)
    domains: list[str]
    views: list[View]  # one for each domain, or one for them all
    view_ids: Ints  # (sentences,)
    units: Floats | None = None  # as in `Problem`
    unseen_scale: float = 1.0  # as in `LabelSpace`
    start: Weights | None = None  # a source model's
    prior: Weights | None = None

    def problem(self) -> Problem:
        return Problem(
            n_attributes=self.extractor.n_attributes,
            features=lambda sentences: self.extractor.encode(self.batch.take(sentences)),
            starts=self.batch.starts,
            gold=self.gold.ids,
            allowed=self.gold.allowed,
            views=self.views,
            view_ids=self.view_ids,
            sentence_weights=self.weights,
            units=self.units,
            prior=self.prior,
        )

    def space(self, transitions: Floats) -> LabelSpace:
        gold, schemes = self.gold, (self.gold.scheme, self.gold.inner_scheme)
        return LabelSpace(
            gold.labels,
            self.domains,
            self.views,
            transitions,
            *schemes,
            gold.seen,
            self.unseen_scale,
        )


class Examples(Protocol):
    """Labelled sentences with weights: of words, or of users' feature dicts."""

    @property
    def domains(self) -> list[str]: ...
    def take(self, sentences: Ints) -> Self: ...
    def coded(self) -> Coded: ...


def groups_of[AnyExamples: Examples](mode: str, examples: AnyExamples) -> list[AnyExamples]:
    """Each submodel's sentences. No group sees anything of another."""
    names, domain_ids = code(examples.domains)
    if len(adaptation.trained_together(mode, names)) == 1:
        return [examples]
    return list(map(examples.take, group_by(domain_ids, len(names))))


def choose_views(
    mode: str, labels: str | None, gold: Gold, domains: list[str], lengths: Ints
) -> tuple[list[str], list[View], Ints]:
    """The domains' names, the weight blocks and labels that each sees, and each sentence's view.

    `labels` is the option of that name. `gold` may go on past these sentences.
    """
    names, domain_ids = code(domains)
    blocks = [np.array(seen, np.int32) for seen in adaptation.blocks_seen(mode, len(names))]
    if labels in (None, "all") or len(names) == 1:
        everything = np.arange(len(gold.labels), dtype=np.int32)
        return names, [View(each, everything) for each in blocks], domain_ids % len(blocks)
    owners = np.repeat(domain_ids, lengths)
    counts = gold.slot_counts(owners, len(names))
    kept, scales = counts > 0, [1.0] * len(names)
    if labels == "auto":
        n_sentences = np.bincount(domain_ids)
        kept = plausible_slots(counts, np.bincount(owners), n_sentences)
        scales = list(map(shared_scale, n_sentences.tolist()))
    return names, list(map(View, cycle(blocks), map(gold.labels_of, kept), scales)), domain_ids


def usable_sentences(starts: Ints, sample_weight: Iterable[float] | None) -> tuple[Ints, Floats]:
    """The sentences that have tokens and a weight above 0, and every sentence's weight."""
    count = len(starts) - 1
    try:
        weights = np.ones(count) if sample_weight is None else np.fromiter(sample_weight, float)
    except TypeError, ValueError, OverflowError:
        raise DataError("sample_weight must be a list of numbers, one a sentence.") from None
    if len(weights) != count:
        raise DataError(f"There are {count} sentences but {len(weights)} sample weights.")
    for bad in np.flatnonzero(~np.isfinite(weights) | (weights < 0)):
        raise DataError(
            f"sample_weight[{bad}] is {weights[bad]}. It must be finite, and 0 or more."
        )
    for bad in np.flatnonzero(weights > _HEAVIEST_SENTENCE):
        raise DataError(
            f"sample_weight[{bad}] is {weights[bad]:g}, and the limit is {_HEAVIEST_SENTENCE:g}. "
            "A weight of n counts as n copies of the sentence, so scale them all down."
        )
    usable = np.flatnonzero((np.diff(starts) > 0) & (weights > 0))
    if not len(usable):
        raise DataError("There are no sentences to train on.")
    return usable, weights
