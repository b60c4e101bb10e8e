"""Columns laid end to end."""

import numpy as np

from frustrating.arrays import starts_of
from frustrating.corpus.column import Column, code


def joined(columns: list[Column]) -> Column:
    if len(columns) == 1:
        return columns[0]
    types, new_ids = code(name for column in columns for name in column.types)
    firsts = starts_of([len(column.types) for column in columns])
    ids = [new_ids[first:][column.ids] for first, column in zip(firsts, columns, strict=False)]
    lengths = np.concatenate([column.lengths for column in columns])
    return Column(types, np.concatenate(ids), starts_of(lengths))
