"""The native engine: CRFsuite's objective, minimised on all cores."""

from collections.abc import Callable

import numpy as np

from frustrating.arrays import Floats
from frustrating.crf.lbfgs import Penalty, minimize
from frustrating.crf.objective import Objective
from frustrating.crf.parameters import find_parameters
from frustrating.crf.problem import Outcome, Problem, Weights
from frustrating.crf.settings import CRFSettings
from frustrating.threads import Map


class NativeEngine:
    """Set up once for a problem, it can train with one penalty after another."""

    def __init__(self, problem: Problem, settings: CRFSettings, map_: Map = map) -> None:
        problem, units = _in_natural_units(problem)
        self._parameters = parameters = find_parameters(problem, settings, units)
        self._objective = Objective(problem, parameters, map_)
        self._units = np.ones(len(parameters.observed))
        if units is not None:
            self._units[: len(parameters.counts.values)] = units[parameters.counts.attributes()]

    def train(
        self,
        settings: CRFSettings,
        report: Callable[[int, float], None],
        start: Weights | None = None,
    ) -> tuple[Weights, Outcome]:
        parameters, units = self._parameters, self._units
        l2 = np.full(len(units), settings.c2)
        if settings.c2_domain is not None:
            l2[np.flatnonzero(parameters.counts.blocks)] = settings.c2_domain
        penalty = Penalty(settings.c1 / units if settings.c1 else np.empty(0), l2 / units / units)
        # The weights of frequent features curve the loss more, so they get shorter steps.
        counts = np.maximum(np.abs(parameters.flatten(parameters.counts)), 1)
        scale = 1 / np.sqrt(np.sqrt(2 * penalty.l2 + 0.1 * counts))
        vector = np.zeros(len(units)) if start is None else parameters.adopt(start) * units
        vector, outcome = minimize(self._objective, vector, penalty, scale, settings, report)
        return parameters.unflatten(vector / units).without_zeros(), outcome


def _in_natural_units(problem: Problem) -> tuple[Problem, Floats | None]:
    """Divide each attribute's values by their mean size, if that is over 1.

    With the penalties changed to match, the optimum is the same, and the optimiser finds it as
    easily for values in the millions as for 0 and 1.
    """
    features = problem.features
    items, values = features.tokens.indices, features.tokens.values
    if not len(values) or np.abs(values).max() <= 1:
        return problem, None
    uses = np.bincount(items, values != 0, features.n_attributes)
    units = np.bincount(items, np.abs(values) / np.maximum(uses, 1)[items], len(uses)).clip(1)
    units[features.n_attributes :] = 1
    tokens = features.tokens._replace(values=values / units[items])
    return problem._replace(features=features._replace(tokens=tokens)), units
