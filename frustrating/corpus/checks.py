"""Signs that a file was misread, looked for in the result, whatever its format."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from frustrating.corpus.column import UNKNOWN, Column
from frustrating.corpus.corpus import Corpus
from frustrating.corpus.readers.fields import FEATURE
from frustrating.corpus.readers.record import Reading
from frustrating.errors import DataError, listing
from frustrating.options.reading import ReadOptions

_ID = re.compile(r".*\d|_")
_BEGINS = re.compile(r"B\W?(.{2,})|(.{2,}?)\W?B")
_ENOUGH_TO_TELL = 4  # tokens or sentences
_LONG_SENTENCE = 200


class FileRange(NamedTuple):
    """The sentences of a part that came from one file."""

    name: str
    first: int
    end: int


def check_result(
    parts: Mapping[str, Corpus],
    files: Mapping[str, list[FileRange]],
    options: ReadOptions,
    reading: Reading,
) -> None:
    """Refuse what can't be meant, and warn of what may be."""
    without_spans, n_files = [], 0
    for name, part in parts.items():
        if options.token_field is None and options.text_field is None:
            _check_words(part, files[name], reading)
        _check_breaks(part, files[name], reading)
        if options.scheme is None:
            _check_prefixes(part, files[name][0].name)
        in_spans = _shares(part.tags, files[name], partial(_is_in_span, part))
        without_spans += [file.name for file, share, _ in in_spans if not share]
        n_files += len(files[name])
    if len(without_spans) == n_files:
        reading.warn("No sentence has a span. If the wrong field was taken, use --tag-field.")
    # Rasa's and Snips's files are always annotated, even one of greetings with no slots.
    elif bare := [f for f in without_spans if reading.formats.get(f) not in ("rasa", "snips")]:
        reading.warn(
            f"There are no spans at all in {listing(bare)}, which may be unannotated. "
            "If so, move it away, or its sentences teach that they have no slots."
        )


def _is_in_span(part: Corpus, tag: str) -> bool:
    return tag == UNKNOWN or part.scheme.read(tag).slot is not None


def _shares(
    column: Column, files: list[FileRange], test: Callable[[str], object]
) -> Iterator[tuple[FileRange, float, int]]:
    """For each file, the share of its tokens that pass the test, and their number."""
    passes = np.array([bool(test(value)) for value in column.types], bool)
    for file in files:
        ids = column.ids[column.starts[file.first] : column.starts[file.end]]
        yield file, np.count_nonzero(passes.take(ids)) / max(len(ids), 1), len(ids)


def _check_words(part: Corpus, files: list[FileRange], reading: Reading) -> None:
    advice = "Name the column of words with --token-field."
    for file, share, n_tokens in _shares(part.tokens, files, FEATURE.fullmatch):
        if share > 0.9 and n_tokens >= _ENOUGH_TO_TELL:
            shown = listing(part.tokens[file.first], 3)
            raise DataError(f"{file.name}: The words look like features ({shown}). {advice}")
    for file, share, n_tokens in _shares(part.tokens, files, _ID.fullmatch):
        if share > 0.95 and n_tokens >= _ENOUGH_TO_TELL:
            shown = listing(part.tokens[file.first], 3)
            reading.warn(
                f"{file.name}: The words are all numbers, ids or blanks ({shown}). {advice}"
            )


def _check_breaks(part: Corpus, files: list[FileRange], reading: Reading) -> None:
    advice = "In columns, a blank row or a new sentence id ends a sentence."
    for file in files:
        starts = part.tokens.starts[file.first : file.end + 1]
        n_sentences, longest = len(starts) - 1, np.diff(starts).max()
        if longest == 1 and n_sentences >= _ENOUGH_TO_TELL:
            message = f"{file.name}: Every sentence has just one token. {advice}"
            ids = np.unique(part.tags.ids[starts[0] : starts[-1]])
            meanings = [part.scheme.read(part.tags.types[tag]) for tag in ids]
            openings = {each.opens for each in meanings if each.slot is not None}
            if openings == {True, False}:  # so some tag continues a span
                raise DataError(message)
            reading.warn(message)
        elif n_sentences == 1 and longest > _LONG_SENTENCE:
            reading.warn(f"{file.name}: This is all one sentence of {longest:,} tokens. {advice}")


def _check_prefixes(part: Corpus, file: str) -> None:
    """`B.city` and `I.city` would be learned as two slots, or as parts of speech."""
    if part.scheme.name not in ("bare", "token"):
        return
    for tag in part.tags.types:
        if match := _BEGINS.fullmatch(tag):
            inner = f"I{tag[1:]}" if match[1] else f"{tag[:-1]}I"
            if inner in part.tags.types and (part.scheme.name == "bare" or not tag.isalnum()):
                raise DataError(
                    f"{file}: {tag!r} and {inner!r} look like the two tags of one span, but aren't "
                    f"read as such. Write them like 'B-city', or pass --scheme {part.scheme.name}."
                )
