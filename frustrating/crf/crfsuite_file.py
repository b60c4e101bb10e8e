"""Reads the weights out of a CRFsuite model file.

CRFsuite's own reader trusts the file, and crashes on a damaged one; its dump rounds the weights
and garbles odd names. The layout, all little-endian:

    header    "lCRF", size, "FOMC", version, 3 counts, then the offsets of the sections
    features  "FEAT", size, count, then (kind, source, label, weight) records
    labels and attributes, each a "CQDB" with a table of offsets to (id, length, name) records
"""

import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Floats, Ints
from frustrating.errors import MAX_LABELS, ModelError
from frustrating.files import PathLike
from frustrating.stored import check_indices

_HEADER = struct.Struct("<4sI4s9I")
_FEATURE = np.dtype([("kind", "<i4"), ("source", "<i4"), ("label", "<i4"), ("weight", "<f8")])


class CRFsuiteModel(NamedTuple):
    label_names: list[str]
    attribute_names: list[str]
    attributes: Ints  # (state weights,)
    labels: Ints
    values: Floats
    transitions: Floats  # (labels, labels)


def read_crfsuite(path: PathLike) -> CRFsuiteModel:
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise ModelError(f"Can't read the model {path}: {error.strerror}.") from None
    if not data.startswith(b"lCRF"):
        raise ModelError(f"{path} is not a CRFsuite model.")
    try:
        return _parse(data)
    except (ValueError, struct.error) as error:
        raise ModelError(f"{path} is damaged or cut short: {error}.") from None


def _parse(data: bytes) -> CRFsuiteModel:
    _, size, _, _, _, n_labels, n_attributes, *offsets = _HEADER.unpack_from(data)
    if size != len(data):
        raise ValueError(f"it has {len(data):,} bytes, and should have {size:,}")
    if not 0 < n_labels <= MAX_LABELS:
        raise ValueError(f"it has {n_labels:,} labels")
    mark, _, n_features = struct.unpack_from("<4sII", data, offsets[0])
    features = np.frombuffer(data, _FEATURE, n_features, offsets[0] + 12)
    if mark != b"FEAT" or not np.isfinite(features["weight"]).all():
        raise ValueError("its weights can't be read")
    check_indices(features["kind"], 2)
    check_indices(features["label"], n_labels)
    states, pairs = features[features["kind"] == 0], features[features["kind"] == 1]
    transitions = np.zeros((n_labels, n_labels))
    transitions[check_indices(pairs["source"], n_labels), pairs["label"]] = pairs["weight"]
    return CRFsuiteModel(
        _names(data, offsets[1], n_labels),
        _names(data, offsets[2], n_attributes),
        check_indices(states["source"], n_attributes),
        states["label"],
        states["weight"],
        transitions,
    )


def _names(data: bytes, section: int, count: int) -> list[str]:
    mark, _, _, _, listed, table = struct.unpack_from("<4s5I", data, section)
    if mark != b"CQDB" or listed != count:
        raise ValueError("its names can't be read")
    names = []
    for number, record in enumerate(np.frombuffer(data, "<u4", count, section + table).tolist()):
        stated, length = struct.unpack_from("<II", data, section + record)
        if stated != number:
            raise ValueError("its names are out of order")
        start = section + record + 8
        names.append(data[start : start + length - 1].decode("utf-8", "surrogateescape"))
    if len(set(names)) < count:
        raise ValueError("a name is repeated")
    return names
