"""The CRF back end's training, on features of any kind and with either engine."""

import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import fields
from typing import Any, NamedTuple, cast

from frustrating.adaptation import MODES
from frustrating.crf.native import NativeEngine
from frustrating.crf.problem import Weights
from frustrating.crf.settings import CRFSettings
from frustrating.errors import SettingError
from frustrating.jobs import Map, count_threads, thread_map
from frustrating.model.submodel import FeatureWeights, Submodel
from frustrating.training.examples import Examples, Job
from frustrating.training.recipe import Recipe
from frustrating.training.tuning import HELD_OUT_SHARE, choose_penalties
from frustrating.training.warm_start import carry_over
from frustrating.training.words import WordExamples

log = logging.getLogger(__name__)

_SOFT_LIMIT = 100  # the paper's cap on iterations, which leaves a large corpus far from the optimum
_WARM_SOFT_LIMIT = 10  # from a source model, which is near it already


class Method(NamedTuple):
    mode: str
    settings: CRFSettings
    crfsuite: Mapping[str, Any] | None = None  # if given, CRFsuite trains, with these options
    tune: bool = False


def train(groups: list[WordExamples], recipe: Recipe, job: Job) -> list[Submodel[Any]]:
    options, names = recipe.options, [each.name for each in fields(CRFSettings)]
    soft_limit = _WARM_SOFT_LIMIT if job.source and not job.source.is_prior else _SOFT_LIMIT
    settings = CRFSettings(
        **{name: value for name, value in vars(options).items() if name in names},
        soft_limit=None if options.max_iterations else soft_limit,
        shortcuts=not options.paper,
    )
    crfsuite: dict[str, Any] | None = {} if options.engine == "crfsuite" else None
    return train_crfs(groups, Method(options.mode, settings, crfsuite, options.tune), job)


def train_crfs(groups: Sequence[Examples], method: Method, job: Job) -> list[Submodel[Any]]:
    """Groups run side by side, the largest first, and each gets its share of the threads."""
    sizes = [len(group.domains) for group in groups]
    threads = 1 if method.crfsuite is not None else count_threads(job.jobs)
    progress = _Progress(method, job, sizes)

    def train_group(number: int) -> Submodel[Any]:
        with thread_map(round(threads * sizes[number] / sum(sizes))) as map_:
            runner = _Runner(map_, client, progress.of_group(number))
            return _train_group(groups[number], method, job, runner)

    order = sorted(range(len(groups)), key=lambda number: -sizes[number])
    with _connect(method, job) as client, thread_map(min(threads, len(groups))) as map_groups:
        try:
            submodels = dict(zip(order, map_groups(train_group, order), strict=True))
        finally:
            progress.abandoned.set()
    return [submodels[number] for number in range(len(groups))]


class _Runner(NamedTuple):
    """Where a group's optimisation runs, and whom it tells of each iteration."""

    map: Map
    client: Any
    report: Callable[[int, float], None]


def _train_group(examples: Examples, method: Method, job: Job, runner: _Runner) -> Submodel[Any]:
    settings = method.settings
    if method.tune:
        kept, dev = cast(WordExamples, examples).set_aside(job.dev, HELD_OUT_SHARE)
        if dev is None:
            log.warning("%r has too few sentences to tune on.", examples.domains[0])
        else:
            settings = choose_penalties(_Fitter(kept, method, runner).fit, dev, settings)
    fitter = _Fitter(examples, method, runner)
    submodel = fitter.fit(
        settings, carry_over(job.previous, fitter.coded) if job.previous else fitter.coded.start
    )
    chosen = {"c2": settings.c2, "c2_domain": settings.c2_domain}
    return submodel._replace(tuned=chosen) if method.tune else submodel


class _Fitter:
    """An engine that is set up once for some sentences, and can then try many penalties."""

    def __init__(self, examples: Examples, method: Method, runner: _Runner) -> None:
        self.coded, self._report = examples.coded(), runner.report
        self._engine: Any
        if method.crfsuite is None:
            self._engine = NativeEngine(
                self.coded.problem(), method.settings, runner.map, runner.client
            )
        else:
            from frustrating.crf.crfsuite import CRFsuiteEngine

            self._engine = CRFsuiteEngine(self.coded.problem(), method.crfsuite)

    def fit(self, settings: CRFSettings, start: Weights | None) -> Submodel[Any]:
        weights, outcome = self._engine.train(settings, self._report, start)
        extractor, space = self.coded.extractor, self.coded.space(weights.transitions)
        return Submodel(extractor, space, FeatureWeights(extractor, weights, space), outcome)


def _connect(method: Method, job: Job) -> Any:
    if job.scheduler is None:
        return nullcontext()
    if method.crfsuite is not None:
        raise SettingError("CRFsuite runs on one core. A scheduler needs the native engine.")
    from frustrating.crf.remote import connect

    return connect(job.scheduler)


class _Progress:
    """Joins the groups' iterations into one report, and stops their threads after Ctrl-C."""

    def __init__(self, method: Method, job: Job, sizes: list[int]) -> None:
        self.abandoned = threading.Event()
        self._report, self._sizes, self._done = job.report, sizes, [0] * len(sizes)
        self._text = f"Training {job.title or MODES[method.mode].title}"
        self._total = (method.settings.max_iterations or method.settings.soft_limit or 0) * sum(
            sizes
        )

    def of_group(self, group: int) -> Callable[[int, float], None]:
        def report(iteration: int, loss: float) -> None:
            if self.abandoned.is_set():
                raise KeyboardInterrupt
            log.debug("Iteration %d: loss %.6f", iteration, loss)
            self._done[group] = iteration * self._sizes[group]
            detail = f", iteration {iteration}, loss {loss:,.1f}" if len(self._sizes) == 1 else ""
            done = sum(self._done)
            self._report(self._text + detail, done, self._total if done <= self._total else 0)

        return report
