"""The objective on a Dask cluster.

Each shard is sent once and stays on a worker. An iteration sends it the weights that it uses and
gets back their gradient. Results are summed in the same order as on threads, so on like
processors the model is the same to the last bit.
"""

import pickle
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import count
from typing import Any

import numpy as np

from frustrating.arrays import Floats
from frustrating.crf.objective import Objective, new_workspaces
from frustrating.crf.shard import Shard
from frustrating.errors import FrustratingError, SettingError, import_extra

distributed = import_extra("distributed")

_CONNECT_SECONDS = 3
_WORKER_SECONDS = 30  # long enough for a restart
_WORKSPACES = new_workspaces()
_turns = count()


@contextmanager
def connect(scheduler: Any) -> Iterator[Any]:
    """A client for an address. A client that is passed in is left open."""
    if isinstance(scheduler, distributed.Client):
        yield scheduler
        return
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError, TypeError, ValueError:
        raise SettingError(
            f"No Dask scheduler answers at {scheduler}. 'dask scheduler' starts one."
        ) from None
    with client:
        yield client


class RemoteObjective(Objective):
    def __init__(self, shards: list[Shard], client: Any) -> None:
        self._client, self.cost = client, sum(shard.cost for shard in shards)
        self._parameters = [shard.parameters for shard in shards]
        workers = self._wait_for_workers()
        self._held = []
        with warnings.catch_warnings():
            # Unlike scattered data, a task's result is made again if its worker dies.
            warnings.filterwarnings("ignore", "Sending large graph")
            for shard in shards:
                place = {
                    "workers": [workers[next(_turns) % len(workers)]],
                    "allow_other_workers": True,
                }
                self._held.append(
                    client.submit(_load_shard, pickle.dumps(shard), pure=False, **place)
                )

    def _wait_for_workers(self) -> list[str]:
        """Each worker's address, once for each of its threads."""
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise FrustratingError(
                "The Dask cluster has no workers. 'dask worker' starts one."
            ) from None
        return [
            worker for worker, threads in self._client.nthreads().items() for _ in range(threads)
        ]

    def _evaluate(self, vector: Floats, single_precision: bool) -> Iterable[tuple[float, Floats]]:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            weights = [vector[parameters] for parameters in self._parameters]
            futures = self._client.map(
                _evaluate, self._held, weights, single=single_precision, pure=False
            )
        try:
            for future in futures:
                while not future.done():
                    try:
                        future.exception(timeout=5)  # `distributed.wait` needs a default client
                    except TimeoutError:
                        self._wait_for_workers()
            results: list[tuple[float, Floats]] = self._client.gather(futures)
        except (distributed.KilledWorker, CancelledError, ImportError) as error:
            raise FrustratingError(f"The Dask cluster failed: {error!r}") from None
        return results


def _load_shard(packed: bytes) -> Shard:
    """On a worker, a shard is sent only its own weights, so it numbers them from 0."""
    shard: Shard = pickle.loads(packed)
    shard.parameters = np.arange(len(shard.parameters), dtype=np.uint32)
    return shard


def _evaluate(shard: Shard, weights: Floats, single: bool) -> tuple[float, Floats]:
    return shard.evaluate(
        np.require(weights, requirements=["ALIGNED", "WRITEABLE"]), _WORKSPACES[single]
    )
