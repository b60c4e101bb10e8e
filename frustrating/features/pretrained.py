"""A pretrained encoder as a lexicon: which one it is, and the vectors that it has given.

The network itself is in `neural/transformer.py`, and is loaded when it is first needed.
"""

import hashlib
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Floats, batches_of
from frustrating.corpus.column import Column
from frustrating.errors import SettingError, import_extra
from frustrating.files import PathLike
from frustrating.jobs import Report, no_report
from frustrating.stored import between, check_form, require

_BATCH_TOKENS = 4_000  # between writes to the store
_RECENT_TOKENS = 100_000  # outside `working`, enough for a guess and the tagging after it


class EncoderId(NamedTuple):
    """All that a model file keeps of its encoder."""

    name: str  # on the Hugging Face Hub, or a folder
    revision: str | None
    hash: str  # of its weights
    layers: list[int]  # whose outputs are averaged
    width: int
    is_cased: bool


class TextEncoder:
    def __init__(self, identity: EncoderId) -> None:
        self.identity, self._place = identity, identity.name
        self._network: Any = None
        self._device: str | None = None
        self._cache: PathLike | None = None
        self._lock = threading.RLock()
        self._store: sqlite3.Connection | None = None
        self._keeps_all, self._n_tokens = False, 0
        self._jobs: int | None = None
        self._report: Report = no_report

    @staticmethod
    def of(
        value: PathLike | TextEncoder, device: str | None, cache: PathLike | None
    ) -> TextEncoder:
        """From a folder, a name on the Hub with any @revision, or a loaded model's encoder."""
        if isinstance(value, TextEncoder):
            self = TextEncoder(value.identity)
            self.run_with(value._place, device, cache)
        else:
            network = _transformer().load(os.fspath(value), device)
            self = TextEncoder(network.identity)
            self.run_with(value, device, cache)
            self._network = network
        return self

    def __str__(self) -> str:
        """For signatures, so with no path."""
        name, revision, digest, *_ = self.identity
        return f"{name if revision else Path(name).name}@{(revision or digest)[:8]}"

    def run_with(self, place: object, device: str | None, cache: PathLike | None) -> None:
        """`place` is where the same encoder is now, if it is a name or a folder."""
        place = os.fspath(place) if isinstance(place, str | os.PathLike) else self._place
        if (place, device, cache) != (self._place, self._device, self._cache):
            with self._lock:
                self._close_store()
                self._place, self._device, self._cache, self._network = place, device, cache, None

    @contextmanager
    def working(self, jobs: int | None, report: Report) -> Iterator[None]:
        """Within it, progress is reported and no sentence is encoded twice."""
        if self._keeps_all:
            yield
            return
        self._close_store()
        self._keeps_all, self._jobs, self._report = True, jobs, report
        try:
            yield
        finally:
            self._keeps_all, self._jobs, self._report = False, None, no_report
            self._close_store()

    def prepare(self, sentences: Column) -> None:
        """Encode those that are not yet in the store, unless they wouldn't all stay there."""
        with self._stored() as store:
            if self._keeps_all or self._cache or sentences.starts[-1] < _RECENT_TOKENS:
                self._add(store, sentences, _keys(sentences))

    def vectors(self, sentences: Column) -> Floats:
        """float32 (tokens, width)."""
        with self._stored() as store:
            self._add(store, sentences, keys := _keys(sentences))
            query = "SELECT vectors FROM sentences WHERE key = ?"
            found = b"".join(store.execute(query, (key,)).fetchone()[0] for key in keys)
        return np.frombuffer(found, np.float16).reshape(-1, self.identity.width).astype(np.float32)

    def unload(self) -> None:
        """Free the network's memory, until it is next needed."""
        self._network = None
        _transformer().forget()

    def _add(self, store: sqlite3.Connection, sentences: Column, keys: list[bytes]) -> None:
        query = "SELECT 1 FROM sentences WHERE key = ?"
        distinct = {key: number for number, key in enumerate(keys)}
        new = np.array(
            [n for k, n in distinct.items() if not store.execute(query, (k,)).fetchone()]
        )
        if not len(new):
            return
        new = new[np.argsort(sentences.lengths[new], kind="stable")]
        done, total = 0, int(sentences.lengths[new].sum())
        for batch in batches_of(new, sentences.starts, _BATCH_TOKENS):
            self._report("Encoding", done, total)
            own = sentences.take(batch)
            vectors = self._loaded().encode(own, self._jobs)
            rows = zip(batch.tolist(), np.split(vectors, own.starts[1:-1]), strict=True)
            with store:
                store.executemany(
                    "INSERT OR IGNORE INTO sentences VALUES (?, ?)",
                    ((keys[number], each.tobytes()) for number, each in rows),
                )
            done += len(vectors)
        self._n_tokens += total

    def _loaded(self) -> Any:
        if self._network is None:
            # A pickle may name the folder by a path that was relative to somewhere else.
            folders = filter(os.path.isdir, [self._place, self.identity.name])
            place = next(folders, self._place)
            self._network = _transformer().load(place, self._device, self.identity)
        return self._network

    @contextmanager
    def _stored(self) -> Iterator[sqlite3.Connection]:
        """The vectors are in the cache's folder, a temporary file, or memory."""
        with self._lock:
            if self._n_tokens > 2 * _RECENT_TOKENS and not self._keeps_all:
                self._close_store()
            path: PathLike = "" if self._keeps_all else ":memory:"
            if self._cache is not None:
                layers = "-".join(map(str, self.identity.layers))
                path = Path(self._cache, f"{self.identity.hash[:32]}-{layers}.sqlite")
            try:
                if self._store is None:
                    if self._cache is not None:
                        os.makedirs(self._cache, exist_ok=True)
                    store = sqlite3.connect(path, timeout=60, check_same_thread=False)
                    store.execute("CREATE TABLE IF NOT EXISTS sentences (key BLOB UNIQUE, vectors)")
                    self._store = store
                yield self._store
            except (sqlite3.Error, FileExistsError, NotADirectoryError, PermissionError) as error:
                raise SettingError(
                    f"Can't keep the encoder's vectors in {path or 'a temporary file'}: {error}. "
                    "Name another folder with --cache."
                ) from None

    def _close_store(self) -> None:
        with self._lock:
            if self._store is not None:
                self._store.close()
            self._store, self._n_tokens = None, 0

    def __reduce__(self) -> tuple[Any, ...]:
        return TextEncoder.from_state, (self.state(),)

    def state(self) -> dict[str, Any]:
        return self.identity._asdict()

    @staticmethod
    def from_state(state: dict[str, Any]) -> TextEncoder:
        form: dict[str, Any] = {
            "name": str,
            "revision": str | None,
            "layers": [between(1, 1000)],
            "hash": lambda text: isinstance(text, str) and text.isalnum(),
            "width": between(1, 1 << 20),
            "is_cased": bool,
        }
        check_form(state, form)
        require(state["layers"], "the encoder has no layers")
        return TextEncoder(EncoderId(**state))


def _transformer() -> Any:
    import_extra("torch")
    import_extra("transformers")
    return import_module("frustrating.neural.transformer")


def _keys(sentences: Column) -> list[bytes]:
    return [hashlib.blake2b(ascii(words).encode(), digest_size=16).digest() for words in sentences]
