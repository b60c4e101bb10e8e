"""Trains a mode's CRFs, on features of any kind and with either engine."""

import logging
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import cycle
from typing import Any, Generic, NamedTuple, Protocol

import numpy as np

from frustrating import adaptation
from frustrating.arrays import Floats, Ints, group_by
from frustrating.corpus.column import code
from frustrating.crf.native import NativeEngine
from frustrating.crf.problem import Outcome, Problem, View, Weights
from frustrating.crf.settings import CRFSettings
from frustrating.errors import DataError
from frustrating.model.gold import Gold
from frustrating.model.labeller import Labeller
from frustrating.model.predictor import AnyEncoder, Batch, Part, Predictor
from frustrating.model.warm_start import carry_over
from frustrating.threads import count_threads, thread_map

log = logging.getLogger(__name__)

Report = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and how much there is."""


class Engine(Protocol):
    def train(
        self, settings: CRFSettings, report: Callable[[int, float], None], start: Weights | None
    ) -> tuple[Weights, Outcome]: ...


class Prepared(NamedTuple, Generic[AnyEncoder]):
    """The sentences of one group of domains, coded."""

    encoder: AnyEncoder
    batch: Batch
    gold: Gold
    units: Floats | None = None  # as in `Problem`


@dataclass(frozen=True)
class Trainer:
    mode: str
    settings: CRFSettings
    domain_labels: bool = False  # each domain sees only its own slots
    crfsuite: Mapping[str, Any] | None = None  # if given, CRFsuite trains, with these options
    jobs: int | None = None
    report: Report | None = None
    previous: Predictor[Any] | None = None  # where to start from

    def train(
        self,
        domains: list[str],
        weights: Floats,
        prepare: Callable[[Ints], Prepared[AnyEncoder]],
    ) -> list[Part[AnyEncoder]]:
        """`prepare` codes the sentences with the given numbers, and must look at no others."""
        names, domain_ids = code(domains)
        groups = adaptation.trained_together(self.mode, names)
        group_ids = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        members = group_by(group_ids[domain_ids], len(groups))
        threads = 1 if self.crfsuite is not None else count_threads(self.jobs)
        progress = _Progress(self, list(map(len, members)))

        def train_group(group: int) -> Part[AnyEncoder]:
            sentences = members[group]
            encoder, batch, gold, units = prepare(sentences)
            own_ids = domain_ids[sentences] - names.index(groups[group][0])
            views = self._views(gold, batch.starts, own_ids, len(groups[group]))
            problem = Problem(
                encoder.n_attributes,
                lambda numbers: encoder.encode(batch.take(numbers)),
                batch.starts,
                gold.ids,
                gold.allowed,
                views,
                own_ids % len(views),
                weights[sentences],
                units,
            )
            start = self.previous and carry_over(self.previous, encoder, gold.labels, groups[group])
            with thread_map(threads // min(threads, len(groups))) as map_:
                engine: Engine
                if self.crfsuite is None:
                    engine = NativeEngine(problem, self.settings, map_)
                else:
                    from frustrating.crf.crfsuite import CRFsuiteEngine

                    engine = CRFsuiteEngine(problem, self.crfsuite)
                trained = engine.train(self.settings, progress.of_group(group), start)
            schemes = (gold.scheme, gold.inner_scheme, gold.seen)
            return Part(encoder, Labeller(gold.labels, groups[group], views, *trained, *schemes))

        largest_first = sorted(range(len(groups)), key=lambda group: -len(members[group]))
        with thread_map(min(threads, len(groups))) as map_:
            try:
                parts = dict(zip(largest_first, map_(train_group, largest_first), strict=True))
            finally:
                progress.abandoned.set()
        return [parts[group] for group in range(len(groups))]

    def _views(self, gold: Gold, starts: Ints, domain_ids: Ints, n_domains: int) -> list[View]:
        blocks = [np.array(seen, np.int32) for seen in adaptation.blocks_seen(self.mode, n_domains)]
        if n_domains == 1 or not self.domain_labels:
            return [View(seen, np.arange(len(gold.labels), dtype=np.int32)) for seen in blocks]
        occurs = np.zeros((n_domains, len(gold.allowed)), bool)
        occurs[np.repeat(domain_ids, np.diff(starts)), gold.ids] = True
        labels = (gold.labels_of_slots(np.flatnonzero(row)) for row in occurs)
        return list(map(View, cycle(blocks), labels))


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
                total = (self._trainer.settings.max_iterations or 0) * sum(self._sizes)
                self._trainer.report(text, sum(self._done), total)

        return report


def usable_sentences(starts: Ints, sample_weight: Iterable[float] | None) -> tuple[Ints, Floats]:
    """The sentences that have tokens and a weight above 0, and every sentence's weight."""
    count = len(starts) - 1
    try:
        weights = np.ones(count) if sample_weight is None else np.fromiter(sample_weight, float)
    except (TypeError, ValueError):
        raise DataError("sample_weight must be a list of numbers, one a sentence.") from None
    if len(weights) != count:
        raise DataError(f"There are {count} sentences but {len(weights)} sample weights.")
    for bad in np.flatnonzero(~np.isfinite(weights) | (weights < 0)):
        raise DataError(
            f"sample_weight[{bad}] is {weights[bad]}. It must be finite, and 0 or more."
        )
    usable = np.flatnonzero((np.diff(starts) > 0) & (weights > 0))
    if not len(usable):
        raise DataError("There are no sentences to train on.")
    return usable, weights
