"""Brown clustering against PyPI's `brown-clustering`, on one thread.

Liang's `wcluster` is the stronger peer, but it is in no registry. The docs give its time in words.

Both get the same lower-cased tokens in memory, as one stream, after a warm-up that compiles them.
A time covers counting, the merges and the tree. The peer takes several minutes.
"""

import gzip
import math
import sys
import time
from collections import Counter
from itertools import pairwise

import numba

from benchmarks.harness import table
from frustrating import cluster


def ours(tokens, k):
    return cluster([tokens], k)


def peer(tokens, k):
    from brown_clustering import BigramCorpus, BrownClustering

    numba.set_num_threads(1)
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


def measure(method, tokens, k):
    """The CPU seconds and the bits."""
    method(tokens[:200], 5)
    started = time.process_time()
    class_of = method(tokens, k)
    return time.process_time() - started, mutual_information(tokens, class_of)


def rows(data):
    speeches = read_tokens([data / "text" / "en-sotu.txt.gz"])
    (slow, their_bits), (fast, bits) = (measure(method, speeches, 200) for method in (peer, ours))
    yield [
        *("State of the Union", f"{len(speeches):,}", 200, f"{slow:.0f} / {fast:.2f}"),
        *(f"{slow / fast:.0f}x", f"{their_bits:.4f} / {bits:.4f}"),
    ]
    english = read_tokens(sorted((data / "text").glob("en-*.txt.gz")))
    seconds, bits = measure(ours, english, 1000)
    yield ["Both texts", f"{len(english):,}", "1,000", f"- / {seconds:.1f}", "", f"- / {bits:.4f}"]


def clustering(data):
    return table(["Text", "Tokens", "Clusters", "CPU seconds", "Ratio", "Bits"], rows(data))
