"""The negative log-likelihood and its gradient, summed over shards.

Shards are summed in one order, so the result is the same to the last bit on any number of threads.
"""

from collections.abc import Iterable

import numpy as np

from frustrating.arrays import Floats, Ints
from frustrating.crf.parameters import Parameters
from frustrating.crf.problem import Bucket, Problem
from frustrating.crf.shard import Shard
from frustrating.crf.workspace import Workspace
from frustrating.jobs import Map
from frustrating.kernels import kernel


def make_shards(
    problem: Problem, buckets: list[Bucket], parameters: Parameters, map_: Map = map
) -> list[Shard]:
    """The costliest come first, so that no thread is left with a long one at the end."""
    jobs = [(bucket, False) for bucket in buckets]
    for view, sentences, partial in buckets:
        if partial.any():
            jobs.append((Bucket(view, sentences[partial], partial[partial]), True))
    shards = map_(lambda job: Shard(problem, parameters, *job), jobs)
    return sorted(shards, key=lambda shard: -shard.cost)


def new_workspaces() -> dict[bool, Workspace]:
    """By whether they are in single precision."""
    return {True: Workspace(np.float32), False: Workspace(np.float64)}


class Objective:
    def __init__(self, shards: list[Shard], map_: Map = map) -> None:
        self._shards, self._parameters = shards, [shard.parameters for shard in shards]
        self.cost = sum(shard.cost for shard in shards)
        self._map = map_ if len(shards) > 1 else map
        self._workspaces = new_workspaces()

    def _evaluate(self, vector: Floats, single_precision: bool) -> Iterable[tuple[float, Floats]]:
        workspace = self._workspaces[single_precision]
        return self._map(lambda shard: shard.evaluate(vector, workspace), self._shards)

    def __call__(self, vector: Floats, gradient: Floats, single_precision: bool = False) -> float:
        """The loss at `vector`. Its gradient is written into `gradient`."""
        results = self._evaluate(vector, single_precision)
        loss = 0.0
        gradient.fill(0)
        for parameters, (own_loss, own_gradient) in zip(self._parameters, results, strict=True):
            loss += own_loss
            _add_at(gradient, parameters, own_gradient)
        return loss


@kernel
def _add_at(gradient: Floats, indices: Ints, values: Floats) -> None:
    for entry in range(len(indices)):
        gradient[indices[entry]] += values[entry]
