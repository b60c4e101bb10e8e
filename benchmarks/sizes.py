"""Start-up, and corpora of other shapes and sizes, up to the paper's 2.64 million queries."""

import json
import logging
import random
import sys
import tempfile
import time
from collections import defaultdict
from itertools import chain, groupby, pairwise
from pathlib import Path

from benchmarks.harness import FRUSTRATING, median_run, median_seconds, run, table
from benchmarks.plain_script import read
from frustrating import Tagger, read_corpus

PAPER_QUERIES = 2_640_000
PAPER_WORDS = 139_310


def write(path, rows):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def paper_sized(rows):
    """Slot-bearing turns, each value swapped for another of its slot. One swap in 25 also gets a
    made-up word, which brings the vocabulary to about the paper's."""
    frames, values = [], defaultdict(list)
    for row in rows:
        frame = []
        for word, tag in zip(row["tokens"], row["tags"], strict=True):
            if tag[0] == "B" or not frame or (tag == "O" and frame[-1][0]):
                frame.append((tag[2:], []))
            frame[-1][1].append(word)
        for slot, words in frame:
            values[row["domain"], slot].append(words)
        if any(slot for slot, _ in frame):
            frames.append((row["domain"], frame))
    draw = random.Random(0)
    for domain, frame in draw.choices(frames, k=PAPER_QUERIES):
        tokens, tags = [], []
        for slot, words in frame:
            if slot:
                words = draw.choice(values[domain, slot])
                if draw.random() < 0.04:
                    digits = f"{draw.randrange(int(1.3 * PAPER_WORDS)):x}"
                    words = [
                        *words[:-1],
                        digits.translate(str.maketrans("0123456789", "iouklmnrst")).title(),
                    ]
            tokens += words
            tags += [f"B-{slot}", *[f"I-{slot}"] * (len(words) - 1)] if slot else ["O"] * len(words)
        yield {"domain": domain, "tokens": tokens, "tags": tags}


def documents(rows, size):
    """The same tokens, joined into one sentence for every `size`."""
    for domain, group in groupby(
        sorted(rows, key=lambda row: row["domain"]), lambda row: row["domain"]
    ):
        own = list(group)
        for start in range(0, len(own), size):
            joined = {
                key: list(chain(*(row[key] for row in own[start : start + size])))
                for key in ("tokens", "tags")
            }
            yield {"domain": domain, **joined}


def timed_fit(path, iterations):
    """Run in a process of its own, so that its peak memory can be told."""
    times = []

    class Clock(logging.Handler):
        def emit(self, record):
            times.append(time.perf_counter())

    logger = logging.getLogger("frustrating.training.crf")
    logger.setLevel(logging.DEBUG)
    logger.addHandler(Clock())
    corpus = read_corpus(path)
    Tagger(features="plain", max_iterations=iterations).fit(
        corpus.tokens, corpus.tags, corpus.domains
    )
    steps = sorted(after - before for before, after in pairwise(times))
    distinct = {
        hash((domain, *tokens)): len(tokens)
        for tokens, domain in zip(corpus.tokens, corpus.domains, strict=True)
    }
    print(
        json.dumps(
            [
                len(corpus),
                len(corpus.tokens.types),
                len(corpus.tokens.ids),
                sum(distinct.values()),
                steps[len(steps) // 2],
            ]
        )
    )


def shape_rows(data, scratch):
    massive, sgd = (read(data / "slots" / name, "train") for name in ("massive-en", "sgd"))
    shapes = {
        "MASSIVE, 200 sentences": massive[::57][:200],
        "MASSIVE": massive,
        "MASSIVE, 150 sentences joined into each": documents(massive, 150),
        "SGD": sgd,
        "SGD, 45 domains": (row | {"domain": row["service"]} for row in sgd),
        "SGD, 500 domains": (
            row | {"domain": f"{row['domain']} {n % 25}"} for n, row in enumerate(sgd)
        ),
        "The paper's size": paper_sized(sgd),
    }
    for name, rows in shapes.items():
        finished = run(
            sys.executable, "-m", "benchmarks.sizes", write(scratch / "data.jsonl", rows)
        )
        *counts, distinct, seconds = json.loads(finished.output.splitlines()[-1])
        yield [
            name,
            *(f"{n:,}" for n in (*counts, distinct)),
            f"{1e9 * seconds / distinct:.0f}",
            f"{finished.seconds:.1f}",
            f"{finished.megabytes:,.0f}",
        ]


def shapes(data):
    header = [
        "Data",
        "Sentences",
        "Words",
        "Tokens",
        "Less repeats",
        "ns a token and iteration",
        "Seconds",
        "Peak MB",
    ]
    with tempfile.TemporaryDirectory() as scratch:
        return table(header, shape_rows(data, Path(scratch)))


def command_rows(data, scratch):
    massive, sgd, model = data / "slots" / "massive-en", data / "slots" / "sgd", scratch / "model"
    fit = [*FRUSTRATING, "fit", "-o", model]
    yield "`fit`, the sample", median_run(*fit)
    run(*fit, massive)
    yield (
        '`python -c "import sklearn_crfsuite"`',
        median_run(sys.executable, "-c", "import sklearn_crfsuite", times=7),
    )
    yield (
        '`python -c "from frustrating import Tagger"`',
        median_run(sys.executable, "-c", "from frustrating import Tagger", times=7),
    )
    yield "`--help`", median_run(*FRUSTRATING, "--help", times=7)
    text = ["--domain", "alarm", "--text", "Wake me at seven"]
    yield "`tag --text`, MASSIVE", median_run(*FRUSTRATING, "tag", model, *text, times=7)
    cold = {"NUMBA_CACHE_DIR": str(scratch / "empty")}
    yield "The same, with nothing cached", run(*FRUSTRATING, "tag", model, *text, env=cold)
    yield "`warm-up`, with nothing cached", run(*FRUSTRATING, "warm-up", model, env=cold)
    yield "`evaluate`, MASSIVE", median_run(*FRUSTRATING, "evaluate", model, massive)
    yield "`compare`, MASSIVE", run(*FRUSTRATING, "compare", massive)
    yield "`check`, SGD's 303,000 turns", run(*FRUSTRATING, "check", sgd)
    run(*fit, sgd, "--max-iterations", 5)
    yield "`tag`, 30,000 turns of SGD", run(*FRUSTRATING, "tag", model, sgd / "test.jsonl.gz")


def commands(data):
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        rows = [
            [name, f"{done.seconds:.2f}", f"{done.megabytes:,.0f}"]
            for name, done in command_rows(data, scratch)
        ]
        tagger, size = Tagger.load(scratch / "model"), (scratch / "model").stat().st_size / 1e6
        in_process = {
            "Reading SGD's train part": lambda: read_corpus(data / "slots" / "sgd", "train"),
            f"Saving SGD's model, {size:.0f} MB": lambda: tagger.save(scratch / "model"),
            "Loading it": lambda: Tagger.load(scratch / "model"),
        }
        rows += [[name, f"{median_seconds(work):.2f}", ""] for name, work in in_process.items()]
        return table(["Work, with default features", "Seconds", "Peak MB"], rows)


if __name__ == "__main__":
    timed_fit(sys.argv[1], iterations=10)
