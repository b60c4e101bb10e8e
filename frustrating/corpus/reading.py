"""Reading a file, a folder or a table in memory. docs/formats.md describes what is taken."""

import logging
import os
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from frustrating.corpus.assembly import PartBuilder, build_parts
from frustrating.corpus.checks import check_result
from frustrating.corpus.corpus import Corpus
from frustrating.corpus.folders import DataFile, candidate_files, list_data
from frustrating.corpus.parts import PartFinder, parts_asked_for
from frustrating.corpus.readers.formats import format_by_name, read_source
from frustrating.corpus.readers.frames import read_memory
from frustrating.corpus.readers.lines import name_of
from frustrating.corpus.readers.record import InputFile, Reading, Record
from frustrating.corpus.readers.text import seq_files
from frustrating.corpus.split import PARTS, UNSPLIT, part_named
from frustrating.corpus.summary import describe_reading
from frustrating.corpus.tokenizers import Tokenizer
from frustrating.errors import DataError, SettingError, listing
from frustrating.files import PathLike
from frustrating.options.reading import ReadOptions
from frustrating.text import counted

logger = logging.getLogger(__name__)

_DEFAULTS = ReadOptions()
_IN_MEMORY = "data"  # what messages call a table that has no file. Its rows count from 0


def read_corpus(path: Any, part: str | None = None, **options: Any) -> Corpus:
    """Read labelled sentences from a file, a folder, a DataFrame, a Dataset or a list of dicts.

    Data that has parts needs `part`: "train", "dev" or "test". The `options`, which are those of
    `ReadOptions` and of the command line, override what is told from the data.
    """
    wanted = parts_asked_for(part)
    parts = read_parts(path, ReadOptions(**options), wanted)
    name = _name(path)
    if part is None and len(parts) > 1:
        raise SettingError(f"{name} has the parts {listing(parts)}. Choose one with part=.")
    if UNSPLIT in parts and part is not None and wanted[0] not in Path(name).name.lower():
        logger.warning("%s has no parts, so its %r part is all of it.", name, wanted[0])
    return next(iter(parts.values()))


def read_parts(
    data: Any, options: ReadOptions = _DEFAULTS, wanted: Collection[str] | None = None
) -> dict[str, Corpus]:
    """The `wanted` ones of "train", "dev" and "test" that the data has, or "all" if it has none."""
    parts, reading = read_data(data, options, wanted)
    if logger.isEnabledFor(logging.INFO):
        logger.info("%s", describe_reading(parts, reading))
    return parts


def read_data(
    data: Any, options: ReadOptions = _DEFAULTS, wanted: Collection[str] | None = None
) -> tuple[dict[str, Corpus], Reading]:
    """The parts, and how they were read."""
    wanted = {*(PARTS if wanted is None else wanted), UNSPLIT}
    reading, tokenizer = Reading(), Tokenizer(options.tokenizer or "words")
    builders = {
        part: PartBuilder(tokenizer, reading) for part in (*PARTS, UNSPLIT) if part in wanted
    }
    finder = PartFinder("sentences", reading.warn)
    if isinstance(data, str | os.PathLike):
        for file in finder.files_to_read(list_data(data, options, reading), wanted):
            source = InputFile.open(file.path, options, reading=reading)
            source.keeps_gazetteers = file.part in (None, "train")
            if not _add(read_source(source), file, finder, builders) and file.part:
                reading.warn(f"{file.path} holds no sentences.")
    else:
        reading.formats[_IN_MEMORY] = type(data).__name__
        source = InputFile(Path(), _IN_MEMORY, iter(()), options, reading=reading)
        _add(read_memory(source, data), DataFile(source.path), finder, builders)
    if not (filled := {part: builder for part, builder in builders.items() if builder}):
        if finder.found:
            raise finder.none_wanted(_name(data), wanted)
        skipped = "".join(f" Every {kind} is passed over." for kind in reading.passed_over)
        raise DataError(f"{_name(data)} holds no sentences.{skipped}")
    parts = build_parts(filled, options.scheme)
    check_result(parts, {part: filled[part].files() for part in parts}, options, reading)
    for part in parts.keys() & {"train", UNSPLIT}:
        parts[part] = replace(parts[part], gazetteers=reading.gazetteers)
    return parts, reading


def read_records(path: PathLike, options: ReadOptions = _DEFAULTS) -> Iterator[Record]:
    """Every sentence to be tagged, as soon as it is read. `-` is standard input."""
    for file in list_data(path, options, Reading()):
        source = InputFile.open(file.path, options, labelled=False)
        for record in read_source(source):
            record.domain = record.domain or file.domain or record.intent
            if record.tokens and set(map(type, record.tokens)) != {str}:
                if not all(type(token) in (str, int) for token in record.tokens):
                    raise record.error("Every token must be a string.")
                record.tokens = list(map(str, record.tokens))
            yield record


def read_unlabelled(path: PathLike, options: ReadOptions) -> Iterator[Record]:
    """As `read_records`, for training on. So any test part is passed over."""
    test_files = {name_of(f.path) for f in list_data(path, options, Reading()) if f.part == "test"}
    n_passed = 0
    for record in read_records(path, options):
        if record.file in test_files or part_named(record.part) == "test":
            n_passed += 1
        else:
            yield record
    if n_passed:
        logger.warning(
            "Passed over the %s of a test part in %s.", counted(n_passed, "sentence"), path
        )


def data_files(path: PathLike) -> list[Path]:
    """Every file that reading `path` could take as data."""
    files: list[Path] = []
    for file in candidate_files(Path(path)):
        files += seq_files(file.parent).values() if format_by_name(file) == "seq" else [file]
    return files


def _name(data: Any) -> str:
    return name_of(data) if isinstance(data, str | os.PathLike) else "The data"


def _add(
    records: Iterator[Record], file: DataFile, finder: PartFinder, builders: dict[str, PartBuilder]
) -> bool:
    """Add each sentence to its part's builder, if that is wanted. True if there were any."""
    part = part_field = None
    for record in records:
        record.domain = record.domain or file.domain or record.intent
        if part is None or record.part != part_field:  # else it is in the last record's part
            part, part_field = finder.part_of(record, file), record.part
        if part in builders:
            builders[part].add(record)
    return part is not None
