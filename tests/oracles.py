"""Slow and plain: every path is listed, and nothing is shared with the code under test."""

from itertools import pairwise, product

import numpy as np
from scipy.special import logsumexp


def path_scores(emissions, transitions, choices):
    """The score of each path that takes token t's label from `choices[t]`."""
    return {
        path: sum(emissions[t, label] for t, label in enumerate(path))
        + sum(transitions[pair] for pair in pairwise(path))
        for path in product(*choices)
    }


def log_partition(emissions, transitions, choices):
    return logsumexp(list(path_scores(emissions, transitions, choices).values()))


def dense(rows, n_columns):
    matrix = np.zeros((len(rows.starts) - 1, n_columns))
    for row, (start, end) in enumerate(pairwise(rows.starts)):
        for entry in range(start, end):
            matrix[row, rows.indices[entry]] += rows.values[entry] if len(rows.values) else 1
    return matrix


def spans_of(tags):
    """(label, start, end) for well-formed tags in BIO, IOB1, IOBES or BILOU."""
    spans = []
    for position, tag in enumerate(tags):
        before = tags[position - 1] if position else "O"
        if tag[0] in "IEL" and before[0] in "BI" and before[2:] == tag[2:]:
            spans[-1] = (tag[2:], spans[-1][1], position + 1)
        elif tag != "O":
            spans.append((tag[2:], position, position + 1))
    return spans


def spell(spans, length, scheme):
    tags = ["O"] * length
    for label, start, end in spans:
        prefixes = ["B"] + ["I"] * (end - start - 1)
        if scheme == "iob1" and not (start and tags[start - 1][2:] == label):
            prefixes[0] = "I"
        if scheme in ("iobes", "bilou"):
            single, last = "SE" if scheme == "iobes" else "UL"
            prefixes[-1] = single if end - start == 1 else last
        tags[start:end] = [f"{prefix}-{label}" for prefix in prefixes]
    return tags


def is_legal(tags, scheme):
    return list(tags) == spell(spans_of(tags), len(tags), scheme)
