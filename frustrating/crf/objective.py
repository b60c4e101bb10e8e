"""The negative log-likelihood, Σ weight × (log Z - gold score), and its gradient.

The gold score is linear in the weights, so it is one dot product with counts made beforehand.
For a partly labelled sentence it is instead log Z over the paths that its labels allow.

How the data is cut into shards depends on the data alone, and shards are summed in one order, so
the result is the same to the last bit on any number of threads.
"""

import numpy as np

from frustrating.arrays import Floats, Ints, group_by
from frustrating.crf.parameters import Parameters
from frustrating.crf.problem import Problem, View
from frustrating.crf.shard import Shard, Workspace
from frustrating.kernels import kernel
from frustrating.threads import Map

# A larger shard shares more work between its tokens; a smaller one spreads over more cores.
_SHARD_TOKENS = (24_000, 250_000)
_SHARDS_WANTED = 32


class Objective:
    def __init__(self, problem: Problem, parameters: Parameters, map_: Map = map) -> None:
        shards = map_(lambda share: Shard(problem, parameters, *share), _share_out(problem))
        self._shards: list[Shard] = sorted(shards, key=lambda shard: -shard.cost)
        self._observed = parameters.observed
        self._workspace = Workspace()
        self._map = map_ if len(self._shards) > 1 else map

    def __call__(self, vector: Floats, gradient: Floats) -> float:
        """The loss at `vector`. Its gradient is written into `gradient`."""
        results = self._map(lambda shard: shard.evaluate(vector, self._workspace), self._shards)
        loss = _subtract_gold(self._observed, vector, gradient)
        for shard, (log_partition, expected) in zip(self._shards, results, strict=True):
            loss += log_partition
            _add_at(gradient, shard.parameters, expected)
        return loss


def _share_out(problem: Problem) -> list[tuple[View, Ints, bool]]:
    lengths = np.diff(problem.starts)
    most_tokens = np.clip(lengths.sum() // _SHARDS_WANTED, *_SHARD_TOKENS)
    partial = problem.partly_labelled()
    shares = []
    groups = group_by(problem.view_ids, len(problem.views))
    for view, members in zip(problem.views, groups, strict=True):
        for sentences, pinned in ((members, False), (members[partial[members]], True)):
            # Like lengths go together, so that few lanes are padding.
            sentences = sentences[np.argsort(lengths[sentences], kind="stable")]
            ends = lengths[sentences].cumsum()
            if len(ends):
                count = -(-ends[-1] // most_tokens)
                cuts = np.searchsorted(ends, np.arange(1, count) * ends[-1] // count)
                shares += [(view, part, pinned) for part in np.split(sentences, cuts) if len(part)]
    return shares


@kernel
def _subtract_gold(observed: Floats, vector: Floats, gradient: Floats) -> float:
    loss = 0.0
    for index in range(len(vector)):
        gradient[index] = -observed[index]
        loss -= observed[index] * vector[index]
    return loss


@kernel
def _add_at(gradient: Floats, indices: Ints, values: Floats) -> None:
    for entry in range(len(indices)):
        gradient[np.uint32(indices[entry])] += values[entry]
