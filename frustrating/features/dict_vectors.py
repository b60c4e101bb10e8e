"""Finding the vectors in users' feature dicts, so that they can go through matrix products.

A vector is an array or list of numbers under one key, many keys with a float each, or both. A token
that lacks any of it is read in the usual way, so the model is the same either way.
"""

from array import array
from contextlib import suppress
from operator import itemgetter
from typing import Any

import numpy as np

from frustrating.arrays import Floats

_LEAST_WIDTH = 16
_FLOATS = (float, np.floating)


class VectorKeys:
    """Where one token has its numbers. A token that is itself an array has them under `None`."""

    def __init__(self, token: Any) -> None:
        self._floats, self._sizes = [], {}
        for key, value in _as_dict(token).items():
            if isinstance(value, _FLOATS) and type(key) is str:
                self._floats.append(key)
            elif (type(key) is str or token is value) and (size := len(_numbers(value))):
                self._sizes[key] = size
        if len(self._floats) < _LEAST_WIDTH:
            self._floats = []
        self.names = self._floats + [
            str(number) if key is None else f"{key}:{number}"
            for key, size in self._sizes.items()
            for number in range(size)
        ]

    @staticmethod
    def among(tokens: list[Any]) -> VectorKeys | None:
        """The keys of a vector that most of a sample of the tokens have."""
        sample = tokens[:: max(16, len(tokens) // 8)]
        for keys in map(VectorKeys, sample):
            is_wide = _LEAST_WIDTH <= len(keys.names) == len(set(keys.names))
            if is_wide and 2 * np.count_nonzero(keys.split(sample)[0].any(axis=1)) > len(sample):
                return keys
        return None

    def split(self, tokens: list[Any]) -> tuple[Floats, list[Any]]:
        """(tokens, names), and the tokens without those values. One that doesn't fit gets zeros."""
        values, n_floats = np.zeros((len(tokens), len(self.names))), len(self._floats)
        floats_of = itemgetter(*self._floats) if n_floats else lambda token: ()
        for row, token in zip(values, map(_as_dict, tokens), strict=True):
            try:
                floats = array("d", floats_of(token))
            except KeyError, OverflowError, TypeError:
                continue
            arrays = [_numbers(token.get(key)) for key in self._sizes]
            if list(map(len, arrays)) == list(self._sizes.values()):
                np.concatenate([floats, *arrays], out=row)
        values[~np.isfinite(values).all(axis=1)] = 0
        taken = {*self._floats, *self._sizes}
        return values, [
            {key: value for key, value in _as_dict(token).items() if key not in taken}
            if fits
            else token
            for token, fits in zip(tokens, np.any(values, axis=1).tolist(), strict=True)
        ]


def _as_dict(token: Any) -> dict[Any, Any]:
    return token if type(token) is dict else {None: token}


def _numbers(value: Any) -> Any:
    """The value if it is a vector, or else an empty one."""
    if isinstance(value, np.ndarray):
        return value if value.ndim == 1 and value.dtype.kind in "biuf" else ()
    if isinstance(value, (list, tuple)) and value and isinstance(value[0], _FLOATS):
        with suppress(OverflowError, TypeError):
            return array("d", value)
    return ()
