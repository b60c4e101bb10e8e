"""From files or sentences to clusters, without ever holding the text."""

import logging
import os
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from functools import partial
from itertools import chain, count

import numpy as np

from frustrating.clusters.bigrams import BOUNDARY, BigramCounter, Bigrams
from frustrating.clusters.brown import check_settings, cluster_bigrams
from frustrating.clusters.paths import write_paths
from frustrating.corpus.normalize import check_language, lower_case
from frustrating.corpus.readers.lines import BOM, read_pieces
from frustrating.corpus.tokenizers import Tokenizer
from frustrating.errors import DataError
from frustrating.files import PathLike, check_output
from frustrating.jobs import Report, no_report

log = logging.getLogger(__name__)

_BATCH_TOKENS = 1 << 19
_PIECE_CHARACTERS = 1 << 18
_CACHED_CHUNKS = 1 << 18
_CACHED_CHUNK_CHARACTERS = 40


def cluster(
    texts: PathLike | Iterable[PathLike] | Iterable[Iterable[str]],
    k: int,
    *,
    output: PathLike | None = None,
    min_count: int = 1,
    language: str | None = None,
    tokenizer: str | None = None,
    encoding: str | None = None,
    progress: Report | None = None,
) -> dict[str, str]:
    """Group words into `k` Brown clusters. Returns each word's bit string, most frequent first.

    Args:
        texts: Plain or gzipped files with a sentence a line, or sentences as lists of tokens.
            A string is always a file's name. An iterator is read once, and not stored.
        output: A `paths` file to write as well.
        min_count: Rarer words get no cluster.
        language: Words are lower-cased by its rules, as the tagger's are.
        tokenizer: How the lines of files are split; by default, "words".
        progress: Called with what is being done, how much of it is done, and the total.
    """
    check_settings(k, min_count)
    if isinstance(texts, str | os.PathLike):
        texts = [texts]
    if not isinstance(texts, Iterable):
        raise DataError(f"texts must be files or a list of sentences, not {texts!r:.60}.")
    report = progress or no_report
    stream = _WordStream(Tokenizer(tokenizer or "words"), check_language(language), report)
    if output is not None:
        check_output(output)
    for number, text in enumerate(texts):
        if isinstance(text, str | os.PathLike):
            if output is not None:
                check_output(output, [text])
            stream.add_file(text, encoding)
        else:
            stream.add_sentence(text, number)
    bigrams = stream.finish(min_count)
    if not bigrams.words:
        raise DataError(
            "The text has no words."
            if min_count == 1
            else f"No word occurs {min_count:,} times. Lower the minimum count, or add text."
        )
    if len(bigrams.words) < k:
        log.warning("There are only %d words, so each is a cluster.", len(bigrams.words))
    paths = cluster_bigrams(bigrams, k, partial(report, "Clustering"))
    if output is not None:
        write_paths(output, paths, dict(zip(paths, bigrams.word_counts.tolist(), strict=True)))
    return paths


def _read_chunks(path: PathLike, encoding: str | None) -> Iterator[tuple[list[str], bool]]:
    """The strings between white space, and whether a line ends there. Long lines come in pieces."""
    unfinished = ""
    for _, piece in read_pieces(path, encoding, _PIECE_CHARACTERS):
        chunks = (unfinished + piece.replace(BOM, " ")).split()
        # A chunk that fills a whole piece is cut there, or it could grow without end.
        continues = (
            chunks and piece.endswith(chunks[-1][-1]) and len(chunks[-1]) < _PIECE_CHARACTERS
        )
        unfinished = chunks.pop() if continues else ""
        yield chunks, piece.endswith("\n")
    yield unfinished.split(), True


class _IdCache(dict[str, list[int]]):
    """Remembers the ids of short strings. Unspaced scripts make a new long one of every line."""

    def __init__(self, ids_of: Callable[[str], list[int]]) -> None:
        self._ids_of = ids_of

    def __missing__(self, string: str) -> list[int]:
        ids = self._ids_of(string)
        if len(self) >= _CACHED_CHUNKS:
            self.clear()
        if len(string) <= _CACHED_CHUNK_CHARACTERS:
            self[string] = ids
        return ids


class _WordStream:
    """Splits, lower-cases and numbers words, and counts their pairs in batches."""

    def __init__(self, tokenizer: Tokenizer, language: str | None, report: Report) -> None:
        self._tokenizer, self._language, self._report = tokenizer, language, report
        self._word_ids: defaultdict[str, int] = defaultdict(count(BOUNDARY + 1).__next__)
        self._tokens, self._chunks = _IdCache(self._code_token), _IdCache(self._code_chunk)
        self._batch = array("i")
        self._counter = BigramCounter()
        self._n_read = 0

    def add_file(self, path: PathLike, encoding: str | None) -> None:
        for chunks, ends_line in _read_chunks(path, encoding):
            self._add(map(self._chunks.__getitem__, chunks), ends_line)

    def add_sentence(self, tokens: Iterable[str], number: int) -> None:
        try:
            if isinstance(tokens, bytes | Mapping | Set):
                raise TypeError
            self._add(map(self._tokens.__getitem__, tokens), True)
        except TypeError:
            raise DataError(
                f"texts[{number}] must be a file or a list of strings, not {tokens!r:.60}."
            ) from None

    def finish(self, min_count: int) -> Bigrams:
        self._count_batch()
        return self._counter.finish(list(self._word_ids), min_count)

    def _code_token(self, token: str) -> list[int]:
        return [self._word_ids[lower_case(token, self._language)]]

    def _code_chunk(self, chunk: str) -> list[int]:
        return [self._tokens[chunk[start:end]][0] for start, end in self._tokenizer.offsets(chunk)]

    def _add(self, ids: Iterable[list[int]], ends_sentence: bool) -> None:
        self._batch.extend(chain.from_iterable(ids))
        if ends_sentence:
            self._batch.append(BOUNDARY)
        # A batch costs a pass over the counter, so batches grow with it.
        if len(self._batch) >= max(_BATCH_TOKENS, len(self._counter) // 4):
            self._count_batch()

    def _count_batch(self) -> None:
        ids = np.frombuffer(self._batch, np.int32)
        self._counter.add(ids)
        self._batch = array("i")
        self._n_read += int(np.count_nonzero(ids != BOUNDARY))
        self._report(f"Counted {self._n_read:,} tokens", 0, 0)
