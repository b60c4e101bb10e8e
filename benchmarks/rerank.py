"""Regenerate docs/results/rerank-results.md:  python -m benchmarks.rerank DATA [SECTION]..."""

import json
import subprocess
import tempfile
import time
from itertools import islice
from pathlib import Path

from benchmarks import rerank_plain as plain
from benchmarks.harness import FRUSTRATING, main, run, table
from benchmarks.rerank_simulation import read_sentences, write_parts
from benchmarks.rerank_udpipe import read_treebank, train_udpipe
from frustrating.options.reranker import MARGINS
from frustrating.rerank.model import RerankModel

WORD_SETS = ["W(1)", "W(1,2)", "W(1,2,3)", "W(1,2,3)+C_B(1,2,3)"]
PARSED_SETS = ["W(1)+PoS(1,2)", "W(1)+PoS(1,2)+H2H(all)", "W(1,2,3)+PoS(1,2,3)"]
SLICE = 50  # the peer gets one in this many lists


def compare(data, sets, *options):
    features = [argument for name in sets for argument in ("--features", name)]
    command = [*FRUSTRATING, "rerank", "compare", data, "--json", *features, *options]
    return json.loads(subprocess.check_output(command))


def results_table(results):
    def row(name, line):
        counts = [
            f"{line[key]:,}" if key in line else "" for key in ("features", "active_features")
        ]
        dev = f"{line['dev_wer']:.2f}"
        dev = f"**{dev}**" if name.strip("`") == results["best"] else dev
        z = f"{line['mapsswe']['z']:.1f}" if "mapsswe" in line else ""
        return [name, *counts, dev, f"{line['wer']:.2f}", z]

    lines = {f"`{name}`": line for name, line in results["sets"].items()}
    lines = {"First-best": results["first_best"], **lines, "Oracle": results["oracle"]}
    header = ["Set", "Features", "Active", "Dev WER", "Test WER", "Z"]
    return table(header, map(row, lines, lines.values(), strict=True))


def dstc2(data):
    with tempfile.TemporaryDirectory() as folder:
        treebank = read_treebank(data / "treebanks" / "en_ewt-ud-dev.conllu.gz")
        udpipe = train_udpipe(treebank, Path(folder, "en.udpipe"))
        sets = WORD_SETS + PARSED_SETS
        return results_table(compare(data / "nbest" / "dstc2", sets, "--udpipe", udpipe))


def options(data):
    def row(*options):
        sets = compare(data / "nbest" / "dstc2", WORD_SETS, *options)["sets"]
        return [f"`{' '.join(options)}`", *(f"{line['dev_wer']:.2f}" for line in sets.values())]

    rows = [row("--update", "plain"), row("--mode", "daume"), row("--mode", "noadapt")]
    return table(["Dev WER with", *(f"`{name}`" for name in WORD_SETS)], rows)


def turkish(data):
    sentences = read_sentences(data / "text" / "tr-mixed.txt.gz", "turkish")
    parts = {"train": sentences[:3000], "dev": sentences[3000:3300], "test": sentences[3300:3600]}
    with tempfile.TemporaryDirectory() as name:
        folder, treebanks = Path(name), data / "treebanks"
        write_parts(folder / "lists", parts, 10)
        (folder / "text").write_text("\n".join(map(" ".join, parts["train"])), "utf-8")
        treebank = read_treebank(treebanks / "tr_boun-ud-dev.conllu.gz")
        tools = ["--udpipe", train_udpipe(treebank, folder / "tr.udpipe")]
        tools += ["--morfessor", folder / "text", "--analyses", treebanks / "trmor2016.test.gz"]
        return results_table(compare(folder / "lists", [], *tools))


def write_large(data, folder, n_lists):
    """English sentences of the paper's mean length, 18 words, and a fiftieth as many for dev."""
    texts = map(read_sentences, sorted((data / "text").glob("en-*.txt.gz")))
    sentences = [words[:21] for text in texts for words in text if len(words) >= 6]
    dev = sentences[n_lists : n_lists + n_lists // 50]
    write_parts(folder, {"train": sentences[:n_lists], "dev": dev}, 50)
    return sum(map(len, sentences[:n_lists]))


def time_peer(folder, outcome):
    """Its seconds for the passes that `fit` made, on a slice, and scaled up."""
    for part in ("train", "dev"):
        with open(folder / "lists" / f"{part}.jsonl", "rb") as file:
            (folder / part).write_bytes(b"".join(islice(file, 0, None, SLICE)))
    started = time.perf_counter()
    train, dev = plain.read(folder / "train"), plain.read(folder / "dev")
    runs = {score_weight: passes for _, passes, score_weight in outcome.tried if passes}
    for score_weight, passes in runs.items():
        for weights in plain.train(train, score_weight, MARGINS["loss"], passes):
            plain.count_errors(dev, weights, score_weight)
    list(plain.train(train, outcome.score_weight, MARGINS["loss"], outcome.passes))
    return SLICE * (time.perf_counter() - started)


def speed(data, n_lists=100_000):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        words = write_large(data, folder / "lists", n_lists)
        fit = [*FRUSTRATING, "rerank", "fit", "-o", folder / "model"]
        run(*fit)  # on the sample, to compile

        def row(name, *options):
            ours = run(*fit, folder / "lists", *options)
            outcome = RerankModel.load(folder / "model").submodels[0].outcome
            peer = time_peer(folder, outcome)
            passes = len(outcome.tried[1:]) + outcome.passes
            times = [f"{peer:,.0f} s", f"{ours.seconds:.1f} s", f"**{peer / ours.seconds:.0f}x**"]
            return [name, f"{outcome.n_features:,}", passes, *times, f"{ours.megabytes:,.0f}"]

        header = [
            "`fit`",
            "Features",
            "Passes",
            "Plain perceptron",
            "frustrating",
            "Ratio",
            "Peak MB",
        ]
        rows = [row("No options"), row("One thread", "--jobs", "1")]
        rows.append(row("Nothing tuned", "--passes", "3", "--score-weight", "4"))
        return f"{table(header, rows)}\n\nThe {n_lists:,} references have {words:,} words."


SECTIONS = {"dstc2": dstc2, "options": options, "turkish": turkish, "speed": speed}

if __name__ == "__main__":
    main("rerank-results.md", __doc__, SECTIONS)
