"""What an iteration costs on a Dask cluster, against threads."""

import time
from itertools import pairwise
from statistics import median
from unittest.mock import patch

from benchmarks.harness import NAMES, table
from frustrating import read_corpus
from frustrating.crf.objective import Objective
from frustrating.options.tagger import TaggerOptions
from frustrating.training.examples import Job
from frustrating.training.recipe import Recipe
from frustrating.training.tagger import train_model


def seconds_an_iteration(corpus, scheduler):
    times = []
    recipe = Recipe.of(TaggerOptions(features="plain", max_iterations=15))
    train_model(
        corpus,
        recipe,
        Job(jobs=2, scheduler=scheduler, report=lambda *_: times.append(time.perf_counter())),
    )
    return median(after - before for before, after in pairwise(times))


def row(data, name, client):
    corpus = read_corpus(data / "slots" / name, "train")
    with patch("frustrating.crf.native.Objective", wraps=Objective) as spy:
        local = seconds_an_iteration(corpus, None)
    shards = spy.call_args.args[0]
    megabytes = 2 * 8 * sum(len(shard.parameters) for shard in shards) / 1e6
    remote = seconds_an_iteration(corpus, client)
    return [
        NAMES[name],
        len(shards),
        f"{1000 * local:.0f}",
        f"{1000 * remote:.0f}",
        f"{megabytes:.0f}",
    ]


def dask(data):
    from distributed import Client, LocalCluster

    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        header = ["An iteration on", "Shards", "Threads, ms", "Dask, ms", "MB sent, both ways"]
        return table(header, (row(data, name, client) for name in ("massive-en", "sgd")))
