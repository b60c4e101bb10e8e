"""Default settings, against release 0.2.0 as this clone's history has it."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import DOCS, FRUSTRATING, NAMES, run, table

RELEASE = "2faf3d3"


def rows(data, scratch):
    archive = subprocess.check_output(["git", "-C", DOCS.parent, "archive", RELEASE])
    subprocess.run(["tar", "-x", "-C", scratch], input=archive, check=True)
    models = [scratch / "theirs.model", scratch / "ours.model"]
    sides = [[sys.executable, "-P", "-m", "frustrating"], FRUSTRATING]

    def row(title, arguments, times=3, **env):
        """The sides take turns. `arguments` takes the side's model."""
        envs = [env | {"PYTHONPATH": str(scratch)}, env]
        rounds = [
            [run(*sides[n], *arguments(models[n]), env=envs[n]) for n in range(2)]
            for _ in range(times)
        ]
        theirs, ours = (sorted(runs)[times // 2] for runs in zip(*rounds, strict=True))
        return [
            title,
            f"{theirs.seconds:.2f} / {ours.seconds:.2f}",
            f"**{theirs.seconds / ours.seconds:.1f}x**",
            f"{theirs.megabytes:,.0f} / {ours.megabytes:,.0f}",
        ]

    def fit(*options):
        return lambda model: ["fit", *options, "-o", model]

    def text(model):
        return ["tag", model, "--domain", "alarm", "--text", "Wake me at seven"]

    slots = data / "slots"
    yield row("The first `fit`, on the sample", fit(), 1, NUMBA_CACHE_DIR=str(scratch / "cache"))
    row("To fill the caches", fit(slots / "wnut17"), 1)
    for corpus in ("wnut17", "crossner", "snips", "massive-en"):
        yield row(f"`fit`, {NAMES.get(corpus, 'CrossNER')}", fit(slots / corpus))
    yield row("The first `tag --text`", text, 1, NUMBA_CACHE_DIR=str(scratch / "empty"))
    yield row("Later ones", text, 7)
    yield row("`fit`, SGD, Union", fit(slots / "sgd", "--mode", "union"), 1)
    yield row("`fit`, SGD, Daume", fit(slots / "sgd"), 1)
    turns = slots / "sgd" / "train.jsonl.gz"
    yield row("`tag`, 242,000 turns of SGD", lambda model: ["tag", model, turns], 1)


def release(data):
    with tempfile.TemporaryDirectory() as scratch:
        return table(["Work", "Seconds", "Ratio", "Peak MB"], rows(data, Path(scratch)))
