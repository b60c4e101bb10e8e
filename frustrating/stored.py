"""Checks on what a model file holds.

A right checksum shows only that the file is as it was written, and kernels check no bounds. So each
`from_state` first states the form that it expects, and then checks that the sizes agree. Every
check raises `ValueError`, which the archive turns into a message that names the file.
"""

from collections.abc import Callable, Collection
from types import UnionType
from typing import Any

import numpy as np

from frustrating.arrays import Ints, starts_of

Test = Callable[[Any], bool]
NUMBER = int | float


def check_form(value: Any, form: Any, place: str = "the model") -> None:
    """A form is a type, a `Test`, or a container of forms:

    [form]           a list of any length
    (form, form)     a list of just those
    {str: form}      a table with any keys
    {"name": form}   a table with at least those
    """
    if isinstance(form, dict):
        require(isinstance(value, dict), f"{place} is not a table")
        for key in value if str in form else form:
            require(key in value, f"{place} has no {key}")
            check_form(value[key], form[str] if str in form else form[key], key)
    elif isinstance(form, list | tuple):
        require(isinstance(value, list | tuple), f"{place} is not a list")
        forms = form * len(value) if isinstance(form, list) else form
        require(len(forms) == len(value), f"{place} has the wrong length")
        for member, own in zip(value, forms, strict=True):
            check_form(member, own, place)
    else:
        fits = isinstance(value, form) if isinstance(form, type | UnionType) else form(value)
        require(fits, f"{place} has a wrong value")


def require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def strings(value: Any) -> bool:
    """As `[str]`, but quick on a large vocabulary."""
    return isinstance(value, list) and {*map(type, value)} <= {str}


def names(value: Any) -> bool:
    """Strings that are known by their positions, so none may be there twice."""
    return strings(value) and len(set(value)) == len(value)


def string_table(value: Any) -> bool:
    return isinstance(value, dict) and {*map(type, value.values())} <= {str}


def one_of(choices: Collection[str | None]) -> Test:
    return lambda value: isinstance(value, str | None) and value in choices


def between(least: float, most: float, kind: Any = int) -> Test:
    return lambda value: isinstance(value, kind) and least <= value <= most


def array_of(dtype: type, ndim: int | None = 1) -> Test:
    """Of finite numbers."""
    return lambda value: (
        isinstance(value, np.ndarray)
        and value.dtype == dtype
        and ndim in (None, value.ndim)
        and bool(np.isfinite(value).all())
    )


INTS, FLOATS = array_of(np.int32), array_of(np.float64)


def check_indices(indices: Any, limit: int, dtype: type = np.int32) -> Ints:
    check_form(indices, array_of(dtype), "an array of indices")
    require(np.all((indices >= 0) & (indices < limit)), "an index is out of range")
    return np.asarray(indices)


def checked_starts(lengths: Any, n_rows: int, n_entries: int) -> Ints:
    """Where rows of those lengths start."""
    starts = starts_of(check_indices(lengths, n_entries + 1))
    require(len(lengths) == n_rows and starts[-1] == n_entries, "rows don't add up")
    return starts
