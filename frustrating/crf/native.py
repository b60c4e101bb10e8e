"""The native engine: CRFsuite's objective, minimised on all cores.

With `shortcuts`, a large problem is not trained quite as CRFsuite would. L-BFGS remembers more
steps where that is cheap, and stops once it is near the optimum. If there is no cap on iterations,
a very large problem is first solved on a sixteenth of its sentences, and then on a quarter.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from frustrating.arrays import Floats, Ints
from frustrating.crf.lbfgs import Penalty, minimize
from frustrating.crf.objective import Objective, make_shards
from frustrating.crf.parameters import Parameters, find_parameters
from frustrating.crf.problem import Bucket, Outcome, Problem, Weights, make_buckets
from frustrating.crf.settings import CRFSettings
from frustrating.features.matrix import TokenFeatures
from frustrating.jobs import Map

# Single precision is faster, and used where it is both worth it and exact enough: on many tokens
# and labels, at ordinary tolerances, and while no transition weight is extreme.
_LEAST_COST = 1_000_000
_TIGHTEST_DELTA = 1e-5
_LEAST_PENALTY = 0.01
_LARGEST_TRANSITION = 15.0

_MAX_GAP = 5e-4
_MEMORIES = (6, 24)  # the fewest and the most
_STRIDES, _SAMPLE_ITERATIONS, _LEAST_SAMPLE = (16, 4), 50, 100_000  # tokens

_STIFF_PENALTY = 100.0  # above this, a weight's curvature is mostly its penalty's
_LARGEST_PENALTY = 1e30  # it holds a weight at 0 as well as any, and can't overflow


IterationReport = Callable[[int, float], None]


class NativeEngine:
    """Set up once for a problem, it can train with one penalty after another."""

    def __init__(
        self, problem: Problem, settings: CRFSettings, map_: Map = map, client: Any = None
    ) -> None:
        """With a Dask `client`, the objective runs on its cluster."""
        buckets = make_buckets(problem)
        self._parameters, self._twins = find_parameters(problem, buckets, settings, map_)
        self._centre: Any = self._parameters.adopt(problem.prior) if problem.prior else 0.0
        merged = self._parameters.merged(self._twins)
        self._units = np.ones(merged.size)
        if problem.units is not None:
            self._units[: len(merged.counts.values)] = problem.units[merged.counts.attributes()]
            problem = _in_units(problem, problem.units)
        self._curvature = _guess_curvature(self._parameters)[self._twins.firsts] / self._units
        self._problem, self._buckets, self._merged = problem, buckets, merged
        self._map, self._client = map_, client
        self._objective = self._objective_on(stride=1)
        weights = problem.sentence_weights
        self._suits_single = (
            self._objective.cost >= _LEAST_COST and weights.min() > 1e-6 and weights.max() < 1e9
        )

    def _objective_on(self, stride: int) -> Objective:
        """For one sentence in every `stride`."""
        buckets = [
            Bucket(b.view, b.sentences[::stride], b.partial[::stride]) for b in self._buckets
        ]
        shards = make_shards(self._problem, buckets, self._merged, self._map)
        if self._client is None:
            return Objective(shards, self._map)
        from frustrating.crf.remote import RemoteObjective

        return RemoteObjective(shards, self._client)

    def train(
        self,
        settings: CRFSettings,
        report: IterationReport,
        start: Weights | None = None,
    ) -> tuple[Weights, Outcome]:
        """The optimiser moves the sum of each set of twins, as its difference from any prior."""
        parameters, twins, units = self._parameters, self._twins, self._units
        l2 = np.full(parameters.size, settings.c2)
        if settings.c2_domain is not None:
            l2[np.flatnonzero(parameters.counts.blocks)] = settings.c2_domain
        single = (
            self._suits_single
            and settings.delta >= _TIGHTEST_DELTA
            and settings.c1 + l2.min(initial=np.inf) >= _LEAST_PENALTY
        )
        shares = twins.shares(l2)
        penalty = Penalty(
            settings.c1 / units if settings.c1 else np.empty(0),
            np.minimum(twins.sums(l2 * shares**2) / units / units, _LARGEST_PENALTY),
        )
        centre = twins.sums(self._centre) * units if np.any(self._centre) else None
        n_states, n_twins = len(self._merged.counts.values), np.bincount(twins.sets)

        def loss(objective: Objective, vector: Floats, gradient: Floats) -> float:
            vector = vector if centre is None else vector + centre
            largest = np.abs(vector[n_states:]).max(initial=0)
            return objective(vector, gradient, bool(single and largest < _LARGEST_TRANSITION))

        def optimise(stride: int, settings: CRFSettings, report: IterationReport) -> Outcome:
            function = partial(loss, self._objective_on(stride) if stride > 1 else self._objective)
            scale = _step_scales(self._curvature / stride, penalty.l2, n_twins)
            return minimize(function, vector, penalty, scale, settings, report, self._map)

        vector = np.zeros(len(units))
        if start is not None:
            vector = twins.sums(parameters.adopt(start) - self._centre) * units
        if settings.shortcuts and single:
            memories = np.clip(self._objective.cost // (5 * len(vector)), *_MEMORIES)
            settings = replace(settings, num_memories=int(memories), max_gap=_MAX_GAP)
            for stride in _STRIDES if start is None and not settings.max_iterations else ():
                if self._problem.starts[-1] >= stride * _LEAST_SAMPLE:
                    brief = replace(settings, max_iterations=_SAMPLE_ITERATIONS)
                    optimise(stride, brief, lambda iteration, loss: report(0, loss))
        outcome = optimise(1, settings, report)
        vector = self._centre + (vector / units)[twins.sets] * shares
        return parameters.unflatten(vector).without_zeros(), outcome


def _guess_curvature(parameters: Parameters) -> Floats:
    """Of the likelihood along each weight: from how often its feature fires, and how unsure its
    attribute leaves the label."""
    counts = parameters.counts
    states, pairs = np.abs(counts.values), counts.transitions
    groups = counts.groups()
    shares = counts._replace(
        values=states / np.bincount(groups, states).clip(1e-300)[groups],
        transitions=pairs / pairs.sum(axis=1, keepdims=True).clip(1e-300),
    )
    return np.abs(parameters.flatten(counts)) * (0.303 - 0.3 * parameters.flatten(shares))


def _step_scales(curvature: Floats, l2: Floats, n_twins: Ints) -> Floats:
    """A diagonal preconditioner: short steps for the weights along which the loss curves most.

    Correcting for just the curvature's square root converges fastest, since features overlap.
    A stiff penalty overlaps with nothing, so it is corrected for in full.
    """
    stiffness = np.maximum(l2 / _STIFF_PENALTY, 1)
    curvature = (2 * l2 + curvature.clip(0.1)) * stiffness / n_twins
    return np.asarray(1 / np.sqrt(np.sqrt(curvature)), np.float32)


def _in_units(problem: Problem, units: Floats) -> Problem:
    """Divide each attribute's values by their typical size. With the penalties scaled to match, the
    optimum is the same, and as easy to find for values in the millions as for 0 and 1."""

    def features(sentences: Ints) -> TokenFeatures:
        found = problem.features(sentences)
        values = found.tokens.full_values() / units[found.tokens.indices]
        if dense := found.dense:
            dense = dense._replace(values=dense.values / units[dense.attributes])
        return found._replace(tokens=found.tokens._replace(values=values), dense=dense)

    return problem._replace(features=features)
