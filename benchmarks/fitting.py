"""`frustrating fit` against the plain script, as whole processes."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import FRUSTRATING, NAMES, median_run, micro_f1, run, table
from frustrating import Tagger

PLAIN = ["--features", "plain", "--max-iterations", "100"]
OURS = {
    "noadapt": {"NoAdapt": []},
    "union": {"Union": []},
    "daume": {"Daume": [], "Daume, `--labels all`": ["--labels", "all"]},
}
HEADER = ["Corpus", "Mode", "Plain script", "frustrating", "Ratio", "Loss", "Micro F1", "Peak MB"]


def peer(folder, mode, *options):
    """Timed from its start to the end of training, so its evaluation costs it nothing."""
    script = Path(__file__).with_name("plain_script.py")
    finished = run(sys.executable, script, folder, mode, *options, until="trained")
    return finished, json.loads(finished.output.splitlines()[-1])


def ours(folder, mode, *options):
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "model")
        command = [*FRUSTRATING, "fit", folder, "--mode", mode, "-o", model, *options]
        return median_run(*command), Tagger.load(model).loss_, micro_f1(model, folder)


def row(corpus, title, theirs, result, mine, same_objective=True):
    finished, loss, f1 = mine
    return [
        NAMES[corpus],
        title,
        f"{theirs.seconds:,.1f} s",
        f"{finished.seconds:.2f} s",
        f"**{theirs.seconds / finished.seconds:.0f}x**",
        f"{result['loss']:,.0f} / {loss:,.0f}" if same_objective else "",
        f"{result['f1']:.2f} / {f1:.2f}",
        f"{theirs.megabytes:,.0f} / {finished.megabytes:,.0f}",
    ]


def rows(data):
    for mode in OURS:  # so that the kernels are cached
        ours(data / "slots" / "massive-en", mode, "--max-iterations", 1)
    for corpus in ("massive-en", "snips"):
        folder = data / "slots" / corpus
        for mode, variants in OURS.items():
            theirs, result = peer(folder, mode)
            for title, options in variants.items():
                mine = ours(folder, mode, *PLAIN, *options)
                yield row(corpus, title, theirs, result, mine, same_objective=title != "Daume")
        yield row(
            corpus,
            "Daume, one thread",
            theirs,
            result,
            ours(folder, mode, *PLAIN, "--jobs", 1),
            False,
        )
        yield row(corpus, "Daume, default features", theirs, result, ours(folder, mode), False)
        theirs, result = peer(folder, mode, "--algorithm", "ap", "--iterations", 20)
        yield row(
            corpus,
            "Daume, against 20 perceptron epochs",
            theirs,
            result,
            ours(folder, mode, *PLAIN),
            False,
        )


def fitting(data):
    return table(HEADER, rows(data), text_columns=2)
