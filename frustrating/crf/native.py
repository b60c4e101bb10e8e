"""The native engine: CRFsuite's objective, minimised on all cores."""

from collections.abc import Callable
from typing import Any

import numpy as np

from frustrating.arrays import Floats, Ints
from frustrating.crf.lbfgs import Penalty, minimize
from frustrating.crf.objective import Objective, make_shards
from frustrating.crf.parameters import Parameters, find_parameters
from frustrating.crf.problem import Outcome, Problem, Weights, make_buckets
from frustrating.crf.settings import CRFSettings
from frustrating.features.matrix import TokenFeatures
from frustrating.jobs import Map

# Single precision is faster, and used where it is both worth it and exact enough: on many tokens
# and labels, at ordinary tolerances, and while no transition weight is extreme.
_LEAST_COST = 1_000_000
_TIGHTEST_DELTA = 1e-5
_LEAST_PENALTY = 0.01
_LARGEST_TRANSITION = 15.0

_STIFF_PENALTY = 100.0  # above this, a weight's curvature is mostly its penalty's
_LARGEST_PENALTY = 1e30  # it holds a weight at 0 as well as any, and can't overflow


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
        shards = make_shards(problem, buckets, merged, map_)
        weights = problem.sentence_weights
        self._suits_single = (
            sum(shard.cost for shard in shards) >= _LEAST_COST
            and weights.min() > 1e-6
            and weights.max() < 1e9
        )
        self._objective, self._map = Objective(shards, map_), map_
        if client is not None:
            from frustrating.crf.remote import RemoteObjective

            self._objective = RemoteObjective(shards, client)

    def train(
        self,
        settings: CRFSettings,
        report: Callable[[int, float], None],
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
        n_states = len(units) - int(parameters.has_transition.sum())

        def loss(vector: Floats, gradient: Floats) -> float:
            vector = vector if centre is None else vector + centre
            largest = np.abs(vector[n_states:]).max(initial=0)
            return self._objective(vector, gradient, bool(single and largest < _LARGEST_TRANSITION))

        vector = np.zeros(len(units))
        if start is not None:
            vector = twins.sums(parameters.adopt(start) - self._centre) * units
        scale = _step_scales(self._curvature, penalty.l2, np.bincount(twins.sets))
        outcome = minimize(loss, vector, penalty, scale, settings, report, self._map)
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
