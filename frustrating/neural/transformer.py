"""A frozen Hugging Face encoder: finding it, loading it safely, and a vector for each word."""

import ctypes
import gc
import hashlib
import os
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import torch
import transformers
from huggingface_hub import constants, snapshot_download
from huggingface_hub.utils.tqdm import tqdm

from frustrating.arrays import Floats, Ints, positions_of, row_of_each, starts_of
from frustrating.corpus.column import Column
from frustrating.errors import ModelError, SettingError
from frustrating.features.pretrained import EncoderId
from frustrating.jobs import count_threads, thread_map
from frustrating.neural.devices import choose_device, torch_threads

# Nothing else is downloaded, so no code, pickle or adapter is.
_WEIGHTS = "model*.safetensors"
_FILES = [
    *(_WEIGHTS, "model.safetensors.index.json", "config.json", "tokenizer.json"),
    *("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
    *("vocab.txt", "vocab.json", "merges.txt", "*.model"),
]
_LONGEST_WINDOW = 512  # in pieces. Longer ones cost more for each piece
_BATCH_PIECES = {"cpu": 1024, "cuda": 16_384}


def load(place: str, device: str | None = None, expected: EncoderId | None = None) -> Transformer:
    """From a folder or the Hub. If the encoder is `expected`, any other is an error."""
    name, folder, revision = _find(place, expected)
    digest = hashlib.sha256()
    for path in sorted(folder.glob(_WEIGHTS)):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    if expected and digest.hexdigest() != expected.hash:
        raise ModelError(
            f"The encoder {place} is not the one that this model was trained with: its weights "
            f"differ. Give a copy of {expected.name} as --encoder."
        )
    layers = expected and tuple(expected.layers)
    return _loaded(name, folder, revision, digest.hexdigest(), layers, choose_device(device))


class _DownloadBar(tqdm):
    """It shows only if there is something to wait for."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options | {"delay": 2})  # type: ignore[no-untyped-call]


def _download(name: str, revision: str | None) -> Path:
    # Mirrors have their users set a timeout of decades, which overflows the client's sockets.
    timeout = min(constants.HF_HUB_ETAG_TIMEOUT, 24 * 3600)
    with mock.patch.object(constants, "HF_HUB_ETAG_TIMEOUT", timeout):
        found = snapshot_download(
            name,
            revision=revision,
            allow_patterns=_FILES,
            ignore_patterns="*/*",
            tqdm_class=_DownloadBar,
        )
    return Path(found)


def _find(place: str, expected: EncoderId | None) -> tuple[str, Path, str | None]:
    """The name to record, the folder of files and, for one on the Hub, its commit."""
    name, _, revision = place.partition("@")
    if os.path.isdir(place):
        name, folder, revision = os.path.abspath(place), Path(place).absolute(), ""
    else:
        try:
            folder = _download(name, revision or (expected.revision if expected else None))
        except Exception as error:  # each release of the client has errors of its own
            raise SettingError(
                f"The encoder {place} is not a folder, and can't be had from the Hugging Face Hub "
                f"({type(error).__name__}). Check its name. Offline, fetch it elsewhere with "
                "'hf download NAME --local-dir FOLDER', and give that folder as --encoder."
            ) from None
        revision = folder.name
    if not any(folder.glob(_WEIGHTS)) or (folder / "adapter_config.json").exists():
        raise SettingError(
            f"The encoder {place} needs whole weights in model.safetensors. Other forms can run "
            "code, so they are not loaded. save_pretrained writes this one."
        )
    return name, folder, revision or None


@lru_cache(maxsize=2)
def _loaded(
    name: str,
    folder: Path,
    revision: str | None,
    digest: str,
    layers: tuple[int, ...] | None,
    device: torch.device,
) -> Transformer:
    safely: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
    try:
        with _quiet_and_local():
            config = transformers.AutoConfig.from_pretrained(folder, **safely)
            if config.is_encoder_decoder or not hasattr(config, "vocab_size"):
                raise ValueError("it is not a text encoder like BERT")
            if {"quantization_config", "transformers_weights"} & config.to_dict().keys():
                raise ValueError("its configuration asks for other kernels or weights")
            layers = layers or _best_layers(config.num_hidden_layers)
            config.num_hidden_layers = max(layers)
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                folder, add_prefix_space=True, split_special_tokens=True, **safely
            )
            network, report = transformers.AutoModel.from_pretrained(
                folder,
                config=config,
                dtype=_precision(device),
                use_safetensors=True,
                attn_implementation="eager",  # the configuration could name one on the Hub
                output_loading_info=True,
                **safely,
            )
        if missing := [key for key in report["missing_keys"] if "pooler" not in key]:
            raise ValueError(f"its file lacks {missing[0]}")
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError("it has no tokenizer")
    except Exception as error:  # transformers raises many kinds
        reason = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        raise SettingError(f"Can't load the encoder {name}: {reason}.") from None
    is_cased = tokenizer.tokenize("Home") != tokenizer.tokenize("home")
    return Transformer(
        EncoderId(name, revision, digest, list(layers), config.hidden_size, is_cased),
        tokenizer,
        network.to(device),
    )


def forget() -> None:
    _loaded.cache_clear()
    gc.collect()
    if platform.libc_ver()[0] == "glibc":  # it would keep the half gigabyte that encoding has freed
        ctypes.CDLL(None).malloc_trim(0)


def _best_layers(depth: int) -> tuple[int, ...]:
    """7 to 9 of 12. Later ones are tuned to the pretraining task, and tag no better."""
    last = max(1, 3 * depth // 4)
    return tuple(range(min(last, -(-7 * depth // 12)), last + 1))


@contextmanager
def _quiet_and_local() -> Iterator[None]:
    """transformers would list the layers left out, and fetch compiled kernels from the Hub."""
    logging = transformers.utils.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        with mock.patch.dict(os.environ, USE_HUB_KERNELS="NO"):
            yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


class PieceWindow(NamedTuple):
    """The pieces that the network reads at once, and those of them whose vectors are kept."""

    read: range
    kept: range


def windows_of(first: int, end: int, size: int) -> Iterator[PieceWindow]:
    """A long sentence's windows overlap, so that each piece has context on both sides."""
    margin, done = size // 8, first
    while done < end:
        start = max(first, min(done - margin, end - size))
        stop = min(start + size, end)
        kept = range(done, stop if stop == end else stop - margin)
        yield PieceWindow(range(start, stop), kept)
        done = kept.stop


class Transformer:
    def __init__(self, identity: EncoderId, tokenizer: Any, network: Any) -> None:
        self.identity, self._tokenizer, self._network = identity, tokenizer, network
        probe = tokenizer("a", return_special_tokens_mask=True)
        inner = np.flatnonzero(np.array(probe["special_tokens_mask"]) == 0)
        self._opening, self._closing = (
            probe["input_ids"][: inner[0]],
            probe["input_ids"][inner[-1] + 1 :],
        )
        # RoBERTa's first two positions are not for use.
        positions = getattr(network.config, "max_position_embeddings", _LONGEST_WINDOW + 2) - 2
        longest = min(_LONGEST_WINDOW, tokenizer.model_max_length, positions)
        self._window = longest - len(self._opening) - len(self._closing)
        self._lock = threading.Lock()

    def encode(self, sentences: Column, jobs: int | None) -> Floats:
        """float16 (tokens, width): the mean of each word's pieces, over the chosen layers."""
        with self._lock:  # a tokenizer serves one thread at a time
            pieces, word_starts = self._pieces(sentences)
        bounds, kind = word_starts[sentences.starts].tolist(), self._network.device.type
        windows = [w for ends in pairwise(bounds) for w in windows_of(*ends, self._window)]
        batches = list(_batches(windows, _BATCH_PIECES[kind]))
        owners = torch.from_numpy(row_of_each(word_starts))
        sums = torch.zeros(len(word_starts) - 1, self.identity.width)
        # A batch runs on one thread, so its sums don't depend on how many there are.
        threads = min(count_threads(jobs), len(batches)) if kind == "cpu" else 1
        with torch_threads(1), thread_map(threads) as map_:
            for kept, vectors in map_(lambda batch: self._run(batch, pieces), batches):
                sums.index_add_(0, owners[kept], vectors)
        sums /= torch.from_numpy(np.diff(word_starts))[:, None]
        return sums.clamp_(-6e4, 6e4).half().numpy()

    def _pieces(self, sentences: Column) -> tuple[Ints, Ints]:
        """All the words' pieces, and where each word's start. A word that gives none is unknown."""
        words = [[word.encode("utf-8", "replace").decode()] for word in sentences.types]
        split = self._tokenizer(
            words or [[""]], is_split_into_words=True, add_special_tokens=False, verbose=False
        )
        by_type = [own or [self._tokenizer.unk_token_id or 0] for own in split["input_ids"]]
        places, word_starts = positions_of(starts_of(list(map(len, by_type))), sentences.ids)
        return np.concatenate(by_type)[places], word_starts

    @torch.inference_mode()
    def _run(self, batch: list[PieceWindow], pieces: Ints) -> tuple[Ints, torch.Tensor]:
        """The numbers of the pieces that are kept, and their vectors."""
        length = len(self._opening) + len(batch[-1].read) + len(self._closing)
        ids = np.full((len(batch), length), self._tokenizer.pad_token_id or 0)
        mask, numbers = np.zeros_like(ids), np.full_like(ids, -1)
        for row, (read, kept) in enumerate(batch):
            own = [*self._opening, *pieces[read.start : read.stop], *self._closing]
            ids[row, : len(own)], mask[row, : len(own)] = own, 1
            at = len(self._opening) + kept.start - read.start
            numbers[row, at : at + len(kept)] = kept
        ids_there, mask_there = (torch.from_numpy(a).to(self._network.device) for a in (ids, mask))
        states = self._network(
            input_ids=ids_there, attention_mask=mask_there, output_hidden_states=True
        ).hidden_states
        is_kept = torch.from_numpy(numbers >= 0).to(ids_there.device)
        chosen = torch.stack([states[layer][is_kept] for layer in self.identity.layers])
        return numbers[numbers >= 0], chosen.mean(0, dtype=torch.float32).cpu()


def _batches(windows: list[PieceWindow], most_pieces: int) -> Iterator[list[PieceWindow]]:
    """Windows of like length, the longest last."""
    batch: list[PieceWindow] = []
    for window in sorted(windows, key=lambda window: len(window.read)):
        if batch and (len(batch) + 1) * (len(window.read) + 2) > most_pieces:
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch


def _precision(device: torch.device) -> torch.dtype:
    """bfloat16 is over twice as fast on a processor that has it, and scores the same."""
    has_it = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if has_it else torch.float32
