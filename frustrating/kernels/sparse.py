"""Sparse matrices in compressed-row form, as kernels take them.

SciPy's would do but for three things: these need no values when all are 1, they keep repeated
and zero entries, and they cost nothing to import.
"""

from typing import NamedTuple

import numpy as np

from frustrating.arrays import Bools, Floats, Ints, starts_of
from frustrating.kernels import portable_kernel, subroutine

ALL_ONES = np.empty(0)


class Rows(NamedTuple):
    starts: Ints  # int64 (rows + 1,)
    indices: Ints  # int32 (entries,)
    values: Floats = ALL_ONES  # float64 (entries,), or empty when every value is 1

    def full_values(self) -> Floats:
        return self.values if len(self.values) else np.ones(len(self.indices))

    def compact(self) -> Rows:
        """A small copy, for keeping. Kernels index faster with its unsigned integers."""
        values = ALL_ONES if np.all(self.values == 1) else self.values.copy()
        return Rows(self.starts.astype(np.uint32), self.indices.astype(np.uint32), values)


@subroutine
def value_at(rows: Rows, entry: int) -> float:
    return rows.values[entry] if len(rows.values) else 1.0


def single_entries(indices: Ints, present: Bools | None = None) -> Rows:
    """One entry a row, but none in the rows that are not `present`."""
    if present is None:
        return Rows(np.arange(len(indices) + 1), indices.astype(np.int32, copy=False))
    return Rows(starts_of(present), indices[present].astype(np.int32, copy=False))


def members_of(groups: Ints, n_groups: int, values: Floats | None = None) -> Rows:
    """For each group, the positions that are in it, in order."""
    # Sorting packed integers is several times faster than a stable argsort.
    packed = groups.astype(np.int64)
    packed <<= 32
    packed |= np.arange(len(groups))
    packed.sort()
    members = packed.astype(np.int32)
    rows = Rows(np.searchsorted(packed, np.arange(n_groups + 1) << 32), members)
    return rows if values is None else rows._replace(values=values[members])


def stack(*tables: Rows) -> Rows:
    offsets = starts_of([len(table.indices) for table in tables])
    starts = [table.starts[:-1] + offset for table, offset in zip(tables, offsets, strict=False)]
    rows = Rows(
        np.concatenate([*starts, offsets[-1:]]), np.concatenate([t.indices for t in tables])
    )
    if any(len(table.values) for table in tables):
        return rows._replace(values=np.concatenate([table.full_values() for table in tables]))
    return rows


def side_by_side(left: Rows, right: Rows) -> Rows:
    """Each row has the left one's entries, then the right one's."""
    in_turn = np.arange(2 * (len(left.starts) - 1)).reshape(2, -1).T.ravel()
    halves = take(stack(left, right), in_turn)
    return halves._replace(starts=halves.starts[::2].copy())


def take(rows: Rows, chosen: Ints) -> Rows:
    """The chosen rows. -1 chooses an empty one."""
    return multiply(single_entries(chosen, chosen >= 0), rows)


def multiply(left: Rows, right: Rows, merge_among: int = 0) -> Rows:
    """The matrix product. Given the number of columns, repeats in a row merge into one entry."""
    size = _product_size(left, right)
    if merge_among:
        size = min(size, merge_among * (len(left.starts) - 1))
    weighted = merge_among or len(left.values) or len(right.values)
    product = Rows(
        np.zeros_like(left.starts), np.empty(size, np.int32), np.empty(size if weighted else 0)
    )
    _multiply(left, right, np.zeros(merge_among, np.int64), product)
    end = product.starts[-1]
    return Rows(product.starts, product.indices[:end], product.values[:end])


@portable_kernel
def _product_size(left: Rows, right: Rows) -> int:
    size = 0
    for index in left.indices:
        size += right.starts[index + 1] - right.starts[index]
    return size


@portable_kernel
def _multiply(left: Rows, right: Rows, written_before: Ints, product: Rows) -> None:
    """`written_before[column]` is one past the column's latest entry. Empty, nothing merges."""
    end = 0
    for row in range(len(left.starts) - 1):
        for outer in range(left.starts[row], left.starts[row + 1]):
            middle = left.indices[outer]
            for inner in range(right.starts[middle], right.starts[middle + 1]):
                column = right.indices[inner]
                value = value_at(left, outer) * value_at(right, inner)
                if len(written_before):
                    if written_before[column] > product.starts[row]:
                        product.values[written_before[column] - 1] += value
                        continue
                    written_before[column] = end + 1
                product.indices[end] = column
                if len(product.values):
                    product.values[end] = value
                end += 1
        product.starts[row + 1] = end
