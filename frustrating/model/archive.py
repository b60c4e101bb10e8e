"""The model file: a tree of JSON values and arrays, with a version and a checksum.

    magic | format version (uint32) | SHA-256 of the rest | JSON length (uint64) | JSON | arrays

Numbers are little-endian. In the JSON, an array is {"dtype", "shape", "array at"}, where the last
is its offset after the JSON. Nothing is compressed, and reading runs no code.
"""

import hashlib
import json
import math
import os
import struct
from collections.abc import Callable
from typing import Any

import numpy as np

from frustrating.errors import MAX_MODEL_BYTES, ModelError, SettingError, TemplateError
from frustrating.files import PathLike, write_atomically

FORMAT_VERSION = 2
MAGIC = b"frustrating\n"
_HEADER = struct.Struct("<12sI32s")
_DTYPES = ("<i4", "<i8", "<f2", "<f4", "<f8")
_KINDS = {"tagger": "a Tagger", "crf": "a CRF over feature dicts", "reranker": "a Reranker"}


def write_archive(path: PathLike, chunks: list[bytes]) -> None:
    _check_size(path, sum(map(len, chunks)))
    write_atomically(path, chunks)


def pack(kind: str, tree: dict[str, Any]) -> list[bytes]:
    """The bytes of a file, in chunks."""
    blobs: list[bytes] = []
    size = 0

    def set_aside(array: np.ndarray) -> dict[str, Any]:
        nonlocal size
        entry = {"dtype": array.dtype.str, "shape": array.shape, "array at": size}
        blobs.append(array.tobytes() + bytes(-array.nbytes % 8))
        size += len(blobs[-1])
        return entry

    text = json.dumps({"kind": kind, **tree}, default=set_aside, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    body = [len(text).to_bytes(8, "little"), text, *blobs]
    digest = hashlib.sha256()
    for chunk in body:
        digest.update(chunk)
    return [_HEADER.pack(MAGIC, FORMAT_VERSION, digest.digest()), *body]


def read_archive[Loaded](
    path: PathLike, kind: str, build: Callable[[dict[str, Any], int], Loaded]
) -> Loaded:
    """What `build` makes of the file's tree and its format version."""
    try:
        with open(path, "rb") as file:
            version, checksum = _read_header(path, file.read(_HEADER.size))
            _check_size(path, os.fstat(file.fileno()).st_size)
            body = bytearray(file.read())
    except OSError as error:
        raise ModelError(f"Can't read the model {path}: {error.strerror}.") from None
    if hashlib.sha256(body).digest() != checksum:
        raise ModelError(f"{path} is damaged or cut short: its checksum is wrong.")
    arrays_at = 8 + int.from_bytes(body[:8], "little")

    def restore(entry: dict[str, Any]) -> Any:
        if not isinstance(entry.get("array at"), int):
            return entry
        dtype, count = _DTYPES[_DTYPES.index(entry["dtype"])], math.prod(entry["shape"])
        array = np.frombuffer(body, dtype, count, arrays_at + entry["array at"])
        return np.require(array, requirements="A").reshape(entry["shape"])

    try:
        tree = json.loads(body[8:arrays_at], object_hook=restore)
        if tree["kind"] != kind:
            raise ModelError(f"{path} holds {_KINDS[tree['kind']]}, not {_KINDS[kind]}.")
        return build(tree, version)
    except ModelError, SettingError, TemplateError:  # such as an extra that isn't installed
        raise
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as e:
        raise ModelError(f"{path} does not hold a valid model ({e!r:.100}).") from None


def _read_header(path: PathLike, header: bytes) -> tuple[int, bytes]:
    if header.startswith(b"lCRF"):
        raise ModelError(f"{path} is a CRFsuite model. Open it with frustrating.CRF.from_crfsuite.")
    if not header or not header.startswith(MAGIC[: len(header)]):
        raise ModelError(f"{path} is not a model file, or is damaged. 'frustrating fit' makes one.")
    if len(header) < _HEADER.size:
        raise ModelError(f"{path} is damaged or cut short: it ends inside its header.")
    _, version, checksum = _HEADER.unpack(header)
    if not 1 <= version <= FORMAT_VERSION:
        raise ModelError(
            f"{path} has format version {version}, and this release reads versions up to "
            f"{FORMAT_VERSION}. Upgrade frustrating, unless the file is damaged."
        )
    return version, checksum


def _check_size(path: PathLike, size: int) -> None:
    if size > MAX_MODEL_BYTES:
        raise ModelError(f"{path}: a model can be {MAX_MODEL_BYTES >> 30} GiB at most.")
