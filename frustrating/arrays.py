"""Array types, and the index arithmetic for rows of uneven length laid end to end."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


def starts_of(lengths: ArrayLike) -> Ints:
    """Where each row starts, then where the last one ends."""
    sizes = np.asarray(lengths, np.int64)
    starts = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=starts[1:])
    return starts


def positions_of(starts: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The positions that `rows` cover, in order, and the rows' starts among those positions."""
    lengths = starts[rows + 1] - starts[rows]
    new_starts = starts_of(lengths)
    positions = np.repeat(starts[rows] - new_starts[:-1], lengths)
    positions += np.arange(len(positions))
    return positions, new_starts


def row_of_each(starts: Ints) -> Ints:
    """The row that each position lies in."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def group_by(keys: Ints, n_groups: int) -> list[Ints]:
    """For each key from 0 to `n_groups` - 1, the positions that hold it."""
    # numpy sorts small integers by radix, which is much faster.
    order = np.argsort(keys.astype(np.min_scalar_type(n_groups)), kind="stable")
    return np.split(order, np.bincount(keys, minlength=n_groups).cumsum()[:-1])


def batches_of(rows: Ints, starts: Ints, size: int) -> list[Ints]:
    """The rows, cut into runs that cover about `size` positions."""
    ends = (starts[rows + 1] - starts[rows]).cumsum()
    return np.split(rows, np.flatnonzero(np.diff(ends // size)) + 1)
