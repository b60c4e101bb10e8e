"""Is one system better than another, or was it the luck of the test sentences?

A metric is a row of counts for each sentence and a function of their sum, so nothing here knows
of tags. The interval is a paired percentile bootstrap that resamples within each group. The test
is approximate randomisation: it swaps the two systems' rows at random.

Sentences with equal rows are interchangeable, so a draw only decides how many of each kind to
take, and the time depends on the number of kinds rather than of sentences.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Floats, Ints, group_by

Metric = Callable[[Floats], Floats]
"""From summed counts (..., k) to scores (...), with NaN where there is nothing to score."""

RESAMPLES = 2_000
ALPHA = 0.05
_RESAMPLES_AT_ONCE = 500  # bounds the memory when nearly every sentence is its own kind
_TIE = 1e-9


class Gain(NamedTuple):
    """A system's score less the baseline's, its 95% interval, and a two-sided p-value."""

    gain: float
    low: float
    high: float
    p: float

    @property
    def is_significant(self) -> bool:
        return self.p < ALPHA


class Gains(NamedTuple):
    """Each is `None` where there is nothing to score."""

    groups: list[Gain | None]
    average: Gain | None  # in the plain mean of the groups' scores
    micro: Gain | None  # in the score of all sentences together


def paired_gains(
    system: Ints,
    baseline: Ints,
    metric: Metric,
    groups: Ints | None = None,
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> Gains:
    """`system` and `baseline` are counts (sentences, k). `groups` numbers the sentences' groups."""
    pairs = np.stack([system, baseline], axis=1)
    groups = np.zeros(len(pairs), int) if groups is None else groups
    by_group: list[Gain | None] = []
    all_sums, all_differences = np.zeros(1), np.zeros(1)
    for group, members in enumerate(group_by(groups, groups.max() + 1)):
        if not len(members):
            by_group.append(None)
            continue
        sums = _sums(pairs[members], np.random.default_rng([seed, group]), resamples)
        differences = _differences(sums, metric)
        by_group.append(_summarise(differences))
        all_sums = all_sums + sums
        if by_group[-1]:
            all_differences = all_differences + differences
    scored = sum(gain is not None for gain in by_group)
    average = _summarise(all_differences / scored) if scored else None
    return Gains(by_group, average, _summarise(_differences(all_sums, metric)))


def _sums(pairs: Ints, random: np.random.Generator, resamples: int) -> Floats:
    """From (sentences, 2, k) to (1 + 2 * resamples, 2, k): as observed, resampled, then swapped."""
    observed = pairs.sum(axis=0, keepdims=True, dtype=float)
    kinds, sizes = np.unique(pairs, axis=0, return_counts=True)
    kinds = kinds.astype(float)
    differs = (kinds[:, 0] != kinds[:, 1]).any(axis=1)
    change_on_swap = (kinds[:, ::-1] - kinds)[differs]
    resampled, swapped = [], []
    for done in range(0, resamples, _RESAMPLES_AT_ONCE):
        count = min(_RESAMPLES_AT_ONCE, resamples - done)
        taken = random.multinomial(len(pairs), sizes / len(pairs), count)
        resampled.append(np.tensordot(taken, kinds, 1))
        swaps = random.binomial(sizes[differs], 0.5, (count, len(change_on_swap)))
        swapped.append(observed + np.tensordot(swaps, change_on_swap, 1))
    return np.concatenate([observed, *resampled, *swapped])


def _differences(sums: Floats, metric: Metric) -> Floats:
    differences = metric(sums[:, 0]) - metric(sums[:, 1])
    differences[1:] = np.nan_to_num(differences[1:])  # a draw with nothing to score favours neither
    return differences


def _summarise(differences: Floats) -> Gain | None:
    observed = float(differences[0])
    if np.isnan(observed):
        return None
    resampled, swapped = np.split(differences[1:], 2)
    low, high = np.quantile(resampled, [ALPHA / 2, 1 - ALPHA / 2]).tolist()
    # Ties count, and so does the observed order: p is 1 for equal systems, and never 0.
    as_extreme = int(np.sum(np.abs(swapped) >= abs(observed) - _TIE))
    return Gain(observed, low, high, (as_extreme + 1) / (len(swapped) + 1))
