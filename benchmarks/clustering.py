"""Brown clustering against PyPI's `brown-clustering`, on one thread.

    pip install brown-clustering
    python benchmarks/clustering.py DATA_FOLDER

Both get the same lower-cased tokens in memory, as one stream, after a warm-up that compiles them.
A time covers counting, the merges and the tree. The peer takes several minutes.
"""

import argparse
import gzip
import math
import os
import platform
import sys
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

for variable in ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[variable] = "1"

TARGET_BITS = 1.655
TARGET_SPEED_UP = 60


def ours(tokens, k):
    from frustrating.clusters.text import cluster

    return cluster([tokens], k)


def peer(tokens, k):
    from brown_clustering import BigramCorpus, BrownClustering

    # Its default adds 1 to the count of every pair, which is not the objective measured here.
    clusters = BrownClustering(BigramCorpus([tokens], alpha=1e-9), m=k).train()
    return {word: number for number, words in enumerate(clusters) for word in words}


def mutual_information(tokens, class_of):
    """Between the classes of adjacent tokens, in bits."""
    classes = [class_of[token] for token in tokens]
    lefts, rights, total = Counter(classes[:-1]), Counter(classes[1:]), len(classes) - 1
    return sum(
        count / total * math.log2(count * total / (lefts[left] * rights[right]))
        for (left, right), count in Counter(pairwise(classes)).items()
    )


def read_tokens(paths):
    tokens = []
    for path in paths:
        with gzip.open(path, "rt", encoding="utf-8") as file:
            tokens += map(sys.intern, file.read().lower().split())
    return tokens


def measure(name, method, text, tokens, k):
    """Print a row of the table, and return the CPU seconds and the bits."""
    method(tokens[:200], 5)
    start = time.process_time()
    class_of = method(tokens, k)
    seconds = time.process_time() - start
    bits = mutual_information(tokens, class_of)
    print(
        f"| {text} | {len(tokens):,} | {len(class_of):,} | {len(set(class_of.values())):,} "
        f"| {name} | {seconds:.2f} | {bits:.4f} |",
        flush=True,
    )
    return seconds, bits


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds text/en-*.txt.gz")
    parser.add_argument("--no-peer", action="store_true", help="measure this library alone")
    arguments = parser.parse_args()
    speeches = read_tokens([arguments.data / "text" / "en-sotu.txt.gz"])
    english = read_tokens(sorted((arguments.data / "text").glob("en-*.txt.gz")))

    print(f"Python {platform.python_version()} on {platform.machine()}, one thread\n")
    print("| Text | Tokens | Types | Clusters | Program | CPU seconds | Bits |")
    print("|---|---|---|---|---|---|---|")
    seconds, bits = measure("frustrating", ours, "State of the Union", speeches, 200)
    verdicts = [f"{bits:.4f} bits (target {TARGET_BITS})"]
    if not arguments.no_peer:
        peer_seconds, _ = measure("brown-clustering", peer, "State of the Union", speeches, 200)
        verdicts.append(f"{peer_seconds / seconds:.0f}x faster (target {TARGET_SPEED_UP}x)")
    measure("frustrating", ours, "All English", english, 1000)
    print(f"\nWith 200 clusters: {', '.join(verdicts)}.")


if __name__ == "__main__":
    main()
