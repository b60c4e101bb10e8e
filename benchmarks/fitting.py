"""`frustrating fit` against the plain script, as whole processes."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import FRUSTRATING, NAMES, median_run, micro_f1, run, table
from benchmarks.plain_script import read as read_rows
from benchmarks.typed_text import read
from frustrating import Tagger

PLAIN = ["--features", "plain", "--max-iterations", "100"]
OURS = {
    "noadapt": {"NoAdapt": []},
    "union": {"Union": []},
    "daume": {"Daume": [], "Daume, `--labels all`": ["--labels", "all"]},
}
STRIDE = 10  # CRFsuite would need hours on SGD, so it is timed on one turn in this many
HEADER = ["Corpus", "Mode", "Plain script", "frustrating", "Ratio", "Loss", "Micro F1", "Peak MB"]


def peer(folder, mode, *options):
    """Timed from its start to the end of training, so its evaluation costs it nothing."""
    script = Path(__file__).with_name("plain_script.py")
    finished = run(sys.executable, script, folder, mode, *options, until="trained")
    return finished, json.loads(finished.output.splitlines()[-1])


def ours(folder, mode, *options, times=3):
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "model")
        command = [*FRUSTRATING, "fit", folder, "--mode", mode, "-o", model, *options]
        finished = median_run(*command, times=times)
        return finished, Tagger.load(model).loss_, micro_f1(model, folder)


def row(corpus, title, theirs, result, mine, same_objective=True):
    finished, loss, f1 = mine
    return [
        NAMES.get(corpus, corpus),
        title,
        f"{theirs.seconds:,.1f} s",
        f"{finished.seconds:.2f} s",
        f"**{theirs.seconds / finished.seconds:.0f}x**",
        f"{result['loss']:,.0f} / {loss:,.0f}" if same_objective else "",
        f"{result['f1']:.2f} / {f1:.2f}",
        f"{theirs.megabytes:,.0f} / {finished.megabytes:,.0f}",
    ]


def cache_kernels(data):
    for mode in OURS:
        ours(data / "slots" / "massive-en", mode, "--max-iterations", 1, times=1)


def rows(data):
    cache_kernels(data)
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
    yield few_labels_row("wnut17", data / "slots" / "wnut17")
    with tempfile.TemporaryDirectory() as scratch:
        for part in ("train", "test"):
            corpus = read(data, "ewt", part)
            pairs = zip(corpus.tokens, corpus.tags, strict=True)
            lines = (json.dumps({"tokens": tokens, "tags": tags}) + "\n" for tokens, tags in pairs)
            Path(scratch, f"{part}.jsonl").write_text("".join(lines), "utf-8")
        yield few_labels_row("EWT", scratch)


def few_labels_row(corpus, folder):
    return row(corpus, "One domain", *peer(folder, "union"), ours(folder, "union", *PLAIN))


def fitting(data):
    return table(HEADER, rows(data), text_columns=2)


def one_pass(folder, mode):
    """The peer's seconds for a pass over the data, from its fastest one over a sample."""
    with tempfile.TemporaryDirectory() as scratch:
        lines = (json.dumps(row) + "\n" for row in read_rows(folder, "train")[::STRIDE])
        Path(scratch, "train.jsonl").write_text("".join(lines), "utf-8")
        _, log = peer(scratch, mode, "--iterations", 2, "--no-test")
    passes = [step["linesearch_trials"] + (step["num"] == 1) for step in log]
    return STRIDE * min(step["time"] / count for step, count in zip(log, passes, strict=True))


def large_rows(data):
    cache_kernels(data)
    folder = data / "slots" / "sgd"
    yield row("sgd", "NoAdapt", *peer(folder, "noadapt"), ours(folder, "noadapt", *PLAIN, times=1))
    for mode in ("union", "daume"):
        theirs = 100 * one_pass(folder, mode)
        for title, options in OURS[mode].items():
            finished, loss, f1 = ours(folder, mode, *PLAIN, *options, times=1)
            yield [
                NAMES["sgd"],
                title,
                f"about {round(theirs, -2):,.0f} s",
                f"{finished.seconds:.2f} s",
                f"**{theirs / finished.seconds:.0f}x**",
                f"- / {loss:,.0f}",
                f"- / {f1:.2f}",
                f"- / {finished.megabytes:,.0f}",
            ]


def large(data):
    return table(HEADER, large_rows(data), text_columns=2)
