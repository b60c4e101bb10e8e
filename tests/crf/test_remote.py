"""Training on real Dask worker processes, on loopback."""

import os
import signal
import socket
import subprocess
import sys

import pytest

from frustrating import FrustratingError, Tagger
from frustrating.jobs import no_report
from frustrating.options.tagger import TaggerOptions
from frustrating.training.examples import Job
from frustrating.training.recipe import Recipe
from frustrating.training.tagger import train_model

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    # Not Dask's default client: users who give an address have none.
    with (
        distributed.LocalCluster(**options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def saved(corpus, path, report=None, **options):
    job = Job(scheduler=options.pop("scheduler", None), report=report or no_report)
    train_model(corpus, Recipe.of(TaggerOptions(**{"max_iterations": 8} | options)), job).save(path)
    return path.read_bytes()


@pytest.mark.parametrize(
    "options", [{"mode": "noadapt"}, {"tune": True, "max_iterations": 2}], ids=str
)
def test_the_model_equals_the_local_one(client, train, tmp_path, options):
    remote = saved(train, tmp_path / "remote", scheduler=client.scheduler.address, **options)
    assert remote == saved(train, tmp_path / "local", **options)


def test_the_command_trains_on_a_cluster_from_a_process_of_its_own(client, tmp_path):
    command = [sys.executable, "-m", "frustrating", "fit", "--max-iterations", "3", "-o"]
    scheduler = ["--scheduler", client.scheduler.address]
    subprocess.run([*command, tmp_path / "remote", *scheduler], check=True)
    subprocess.run([*command, tmp_path / "local"], check=True)
    assert (tmp_path / "remote").read_bytes() == (tmp_path / "local").read_bytes()


def test_a_killed_worker_costs_only_time(client, train, tmp_path):
    held = []

    def kill_a_worker(text, done, total):
        if "iteration 3," in text:
            held.extend(map(len, client.has_what().values()))
            os.kill(min(client.run(os.getpid).values()), signal.SIGTERM)

    assert saved(train, tmp_path / "remote", kill_a_worker, scheduler=client) == saved(
        train, tmp_path / "local"
    )
    assert len(held) == 2
    assert min(held) > 0


def test_an_unreachable_scheduler_is_an_error():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(FrustratingError, match="No Dask scheduler answers"):
            Tagger().fit([["a"]], [["B-x"]], scheduler=address)
