"""Trains a mode's CRFs, on features of any kind and with either engine."""

import logging
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, Generic, Protocol

import numpy as np

from frustrating import adaptation
from frustrating.arrays import Floats, Ints
from frustrating.crf.native import NativeEngine
from frustrating.crf.problem import Outcome, Problem, View, Weights
from frustrating.crf.settings import CRFSettings
from frustrating.errors import DataError, SettingError
from frustrating.model.gold import Gold
from frustrating.model.groups import Group, Prepared, groups_of
from frustrating.model.labeller import Labeller
from frustrating.model.predictor import AnyEncoder, Part, Predictor
from frustrating.model.warm_start import carry_over
from frustrating.progress import Report
from frustrating.threads import Map, count_threads, thread_map

log = logging.getLogger(__name__)

_HEAVIEST_SENTENCE = 1e9  # beside a much heavier one, other sentences are lost in rounding


class Engine(Protocol):
    def train(
        self, settings: CRFSettings, report: Callable[[int, float], None], start: Weights | None
    ) -> tuple[Weights, Outcome]: ...


@dataclass(frozen=True)
class Run(Generic[AnyEncoder]):
    """An engine that is set up for one group of domains."""

    engine: Engine
    encoder: AnyEncoder
    gold: Gold
    domains: list[str]
    views: list[View]
    report: Callable[[int, float], None]

    @property
    def has_own_blocks(self) -> bool:
        return len(self.views[0].blocks) > 1

    def train(self, settings: CRFSettings, start: Weights | None = None) -> Part[AnyEncoder]:
        found = self.engine.train(settings, self.report, start)
        return Part(self.encoder, Labeller.of(self.gold, self.domains, self.views, *found))


Tuner = Callable[[Ints, Callable[[Ints], Run[Any]]], CRFSettings]
"""Chooses a group's settings, given its sentences and a way to start a run on some of them."""


@dataclass(frozen=True)
class Trainer:
    mode: str
    settings: CRFSettings
    labels: str = "all"  # the option of that name
    crfsuite: Mapping[str, Any] | None = None  # if given, CRFsuite trains, with these options
    jobs: int | None = None
    scheduler: Any = None  # a Dask address or client
    report: Report | None = None
    previous: Predictor[Any] | None = None  # where to start from

    def train(
        self,
        domains: list[str],
        weights: Floats,
        prepare: Callable[[Ints], Prepared[AnyEncoder]],
        tuner: Tuner | None = None,
    ) -> list[Part[AnyEncoder]]:
        """`prepare` codes the sentences with the given numbers, and must look at no others."""
        groups = groups_of(self.mode, domains)
        members = [group.sentences for group in groups]
        threads = 1 if self.crfsuite is not None else count_threads(self.jobs)
        progress = _Progress(self, list(map(len, members)))

        def train_group(group: int) -> Part[AnyEncoder]:
            def start_run(sentences: Ints) -> Run[AnyEncoder]:
                prepared = prepare(sentences)
                problem = self._problem(prepared, groups[group], sentences, weights[sentences])
                engine, report = self._engine(problem, map_, client), progress.of_group(group)
                names = groups[group].domains
                return Run(engine, prepared.encoder, prepared.gold, names, problem.views, report)

            # Each group gets its share of the threads, by size.
            with thread_map(round(threads * len(members[group]) / len(domains))) as map_:
                settings = tuner(members[group], start_run) if tuner else self.settings
                run = start_run(members[group])
                if self.previous is None:
                    return run.train(settings)
                start = carry_over(self.previous, run.encoder, run.gold.labels, run.domains)
                return run.train(settings, start)

        largest_first = sorted(range(len(groups)), key=lambda group: -len(members[group]))
        with self._connect() as client, thread_map(min(threads, len(groups))) as map_groups:
            try:
                parts = dict(
                    zip(largest_first, map_groups(train_group, largest_first), strict=True)
                )
            finally:
                progress.abandoned.set()
        return [parts[group] for group in range(len(groups))]

    def _problem(
        self, prepared: Prepared[AnyEncoder], group: Group, sentences: Ints, weights: Floats
    ) -> Problem:
        encoder, batch, gold, units = prepared[:4]
        views, view_ids = group.views(sentences, prepared, self.labels)
        return Problem(
            n_attributes=encoder.n_attributes,
            features=lambda sentences: encoder.encode(batch.take(sentences)),
            starts=batch.starts,
            gold=gold.ids,
            allowed=gold.allowed,
            views=views,
            view_ids=view_ids,
            sentence_weights=prepared.weights(weights),
            units=units,
        )

    def _engine(self, problem: Problem, map_: Map, client: Any) -> Engine:
        if self.crfsuite is None:
            return NativeEngine(problem, self.settings, map_, client)
        from frustrating.crf.crfsuite import CRFsuiteEngine

        return CRFsuiteEngine(problem, self.crfsuite)

    def _connect(self) -> Any:
        if self.scheduler is None:
            return nullcontext()
        if self.crfsuite is not None:
            raise SettingError("CRFsuite runs on one core. A scheduler needs the native engine.")
        from frustrating.crf.remote import connect

        return connect(self.scheduler)


class _Progress:
    """Joins the groups' iterations into one report, and stops their threads after Ctrl-C."""

    def __init__(self, trainer: Trainer, sizes: list[int]) -> None:
        self.abandoned = threading.Event()
        self._trainer, self._sizes, self._done = trainer, sizes, [0] * len(sizes)

    def of_group(self, group: int) -> Callable[[int, float], None]:
        def report(iteration: int, loss: float) -> None:
            if self.abandoned.is_set():
                raise KeyboardInterrupt
            log.debug("Iteration %d: loss %.6f", iteration, loss)
            if self._trainer.report:
                self._done[group] = iteration * self._sizes[group]
                text = f"Training {adaptation.MODES[self._trainer.mode]}"
                if len(self._sizes) == 1:
                    text += f", iteration {iteration}, loss {loss:,.1f}"
                settings, done = self._trainer.settings, sum(self._done)
                total = (settings.max_iterations or settings.soft_limit or 0) * sum(self._sizes)
                self._trainer.report(text, done, total if done <= total else 0)

        return report


def usable_sentences(starts: Ints, sample_weight: Iterable[float] | None) -> tuple[Ints, Floats]:
    """The sentences that have tokens and a weight above 0, and every sentence's weight."""
    count = len(starts) - 1
    try:
        weights = np.ones(count) if sample_weight is None else np.fromiter(sample_weight, float)
    except (TypeError, ValueError, OverflowError):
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
