"""Reading a file or a folder, in any format. docs/formats.md describes what is taken."""

import logging
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from frustrating.corpus.assembly import PartBuilder, build_parts
from frustrating.corpus.corpus import Corpus
from frustrating.corpus.folders import DataFile, candidate_files, list_data
from frustrating.corpus.parts import PARTS, UNSPLIT, part_named
from frustrating.corpus.readers.formats import READERS, choose_format, format_by_name
from frustrating.corpus.readers.lines import name_of, read_lines
from frustrating.corpus.readers.record import Record, Source
from frustrating.corpus.readers.seq import seq_files
from frustrating.corpus.schemes import SCHEMES
from frustrating.corpus.tokenizers import TOKENIZERS, Tokenizer
from frustrating.errors import DataError, SettingError, check_choice, listing
from frustrating.files import PathLike

__all__ = ["ReadOptions", "Record", "data_files", "read_corpus", "read_parts", "read_records"]

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReadOptions:
    """Each is told from the data when it is `None`."""

    format: str | None = None
    encoding: str | None = None
    domain_field: str | None = None
    scheme: str | None = None
    tokenizer: str | None = None  # splits the raw text of labelled files

    def __post_init__(self) -> None:
        known = {"format": tuple(READERS), "scheme": SCHEMES, "tokenizer": TOKENIZERS}
        for option, choices in known.items():
            if getattr(self, option) is not None:
                check_choice(option, getattr(self, option), choices)


_DEFAULTS = ReadOptions()


def read_corpus(
    path: PathLike,
    part: str | None = None,
    *,
    format: str | None = None,
    encoding: str | None = None,
    domain_field: str | None = None,
    scheme: str | None = None,
    tokenizer: str | None = None,
) -> Corpus:
    """Read labelled sentences from a file or a folder.

    Data that has parts needs `part`: "train", "dev" or "test". The other arguments override what
    is told from the data, as the command line's options of the same names do.
    """
    options = ReadOptions(format, encoding, domain_field, scheme, tokenizer)
    if part is not None:
        part = part_named(part) or part
        check_choice("part", part, PARTS)
    parts = read_parts(path, options, None if part is None else [part])
    if part is None and len(parts) > 1:
        raise SettingError(f"{path} has the parts {listing(parts)}. Choose one with part=.")
    if UNSPLIT in parts and part is not None and part not in Path(path).name.lower():
        logger.warning("%s has no parts, so its %r part is all of it.", path, part)
    return next(iter(parts.values()))


def read_parts(
    path: PathLike, options: ReadOptions = _DEFAULTS, wanted: Collection[str] | None = None
) -> dict[str, Corpus]:
    """The `wanted` ones of "train", "dev" and "test" that the data has, or "all" if it has none."""
    wanted = {*(PARTS if wanted is None else wanted), UNSPLIT}
    files = list_files(path, options.format)
    tokenizer = Tokenizer(options.tokenizer or "words")
    builders = {part: PartBuilder(tokenizer) for part in (*PARTS, UNSPLIT) if part in wanted}
    found = {file.part for file in files if file.part and file.part not in wanted}
    for file in files:
        if file.part is None or file.part in wanted:
            _read_file(file, options, builders, found)
    if filled := {part: builder for part, builder in builders.items() if builder}:
        return build_parts(filled, options.scheme)
    if not found:
        raise DataError(f"{name_of(path)} holds no sentences.")
    missing = " or ".join(part for part in PARTS if part in wanted)
    raise DataError(
        f"{name_of(path)} has no {missing} sentences, only "
        f"{' and '.join(part for part in PARTS if part in found)}."
    )


def read_records(path: PathLike, options: ReadOptions = _DEFAULTS) -> Iterator[Record]:
    """Every sentence to be tagged, as soon as it is read. `-` is standard input."""
    for file in list_files(path, options.format):
        for record in _records(file, options, labelled=False):
            if record.tokens and not all(type(token) is str for token in record.tokens):
                if not all(type(token) in (str, int) for token in record.tokens):
                    raise record.error("Every token must be a string.")
                record.tokens = list(map(str, record.tokens))
            yield record


def data_files(path: PathLike) -> list[Path]:
    """Every file that reading `path` could take as data."""
    files: list[Path] = []
    for file in candidate_files(Path(path)):
        files += seq_files(file.parent).values() if format_by_name(file) == "seq" else [file]
    return files


def list_files(
    path: PathLike, format: str | None, skipped: Collection[Path] = ()
) -> list[DataFile]:
    """The files to read, with a warning about any that are left out."""
    if not isinstance(path, str | os.PathLike) or path == "":
        raise DataError(f"Expected the path of a file or a folder, not {path!r:.60}.")
    files, left_out = list_data(Path(path), format, skipped)
    for file, reason in list(left_out.items())[:5]:
        logger.warning("Left out %s. %s", file, reason)
    if len(left_out) > 5:
        logger.warning("Left out %d more files.", len(left_out) - 5)
    return files


def _records(file: DataFile, options: ReadOptions, labelled: bool) -> Iterator[Record]:
    lines = read_lines(file.path, options.encoding)
    name = name_of(file.path)
    source = Source(file.path, name, lines, options.encoding, options.domain_field, labelled)
    for record in READERS[options.format or choose_format(source)](source):
        if record.domain is None:
            record.domain = file.domain or record.intent
        yield record


def _read_file(
    file: DataFile, options: ReadOptions, builders: dict[str, PartBuilder], found: set[str]
) -> None:
    """Add each sentence to its part's builder, if that is wanted, and the part to `found`."""
    record, overruled = None, False
    for record in _records(file, options, labelled=True):
        part = file.part or UNSPLIT
        if record.part not in (None, ""):
            named = part_named(record.part)
            if file.part is None and named is None:
                raise record.error(f"The part {record.part!r:.40} is not train, dev or test.")
            if file.part and named and named != part and not overruled:
                overruled = True
                logger.warning(
                    "%s: A field says %s, but the file's name says %s and is followed.",
                    *(record.place, named, part),
                )
            part = file.part or named or part
        if part not in found:
            found.add(part)
            if UNSPLIT in found and len(found) > 1:
                raise record.error("Some sentences have a 'partition' or 'split' and some don't.")
        if part in builders:
            builders[part].add(record)
    if record is None and file.part:
        logger.warning("%s holds no sentences.", file.path)
