"""Reading gazetteers from files and folders."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise, zip_longest
from pathlib import Path

from frustrating.corpus.readers.fields import plain_name
from frustrating.corpus.readers.formats import format_by_name, plain_path, read_source
from frustrating.corpus.readers.json_values import read_values
from frustrating.corpus.readers.record import InputFile
from frustrating.corpus.readers.table import csv_rows
from frustrating.errors import DataError
from frustrating.files import PathLike
from frustrating.options.reading import ReadOptions

log = logging.getLogger(__name__)

_NOT_LISTS = frozenset({"readme", "license", "licence", "copying", "notice"})
_HEADERS = frozenset({"name", "names", "entry", "entries"})
_DOUBTFUL_HEADERS = frozenset({"value", "term", "word", "phrase", "text"})  # may be entries too
_NOT_ENTRY = re.compile(r"#\s|sep=.$|```")
_NUMBER = re.compile(r"[-+]?[\d.,]+")
_HEADER_SEARCH_ROWS = 5


def gazetteer_files(paths: Iterable[PathLike]) -> list[Path]:
    """The files named, and the lists in the folders named."""
    files = []
    for path in map(Path, paths):
        inside = [
            file
            for file in sorted(path.rglob("*"))
            if file.is_file()
            and file.stem.lower() not in _NOT_LISTS
            and not any(part.startswith((".", "__")) for part in file.relative_to(path).parts)
        ]
        if path.is_dir() and not inside:
            raise DataError(f"{path}: there are no gazetteer files in this folder.")
        files += inside or [path]
    return list({file.resolve(): file for file in files}.values())


def read_gazetteers(paths: Iterable[PathLike], encoding: str | None = None) -> dict[str, list[str]]:
    """Each file's entries, under its name. Rasa's and Snips's YAML names its own lists."""
    files = gazetteer_files(paths)
    repeats = Counter(plain_path(file).stem for file in files)
    lists: dict[str, list[str]] = {}
    for file in files:
        source, stem = InputFile.open(file, ReadOptions(encoding=encoding)), plain_path(file).stem
        name = stem if repeats[stem] == 1 else f"{file.absolute().parent.name}/{stem}"
        match format_by_name(file):
            case "rasa":
                list(read_source(source))
            case "json" | "jsonl":
                source.add_gazetteer(name, _strings(source))
            case "xlsx" | "parquet" | "arrow":
                raise DataError(f"{file}: save this gazetteer as text or CSV.")
            case "csv" | "tsv":
                source.add_gazetteer(name, _entries(_table(source), file))
            case _:
                rows = [line.strip().split("\t") for line in _lines(source) if line.strip()]
                column = _first_column_of_words(rows)
                source.add_gazetteer(name, (row[column] for row in rows if row[column:]))
        if not source.reading.gazetteers:
            raise DataError(f"{file}: this gazetteer has no entries.")
        for name, entries in source.reading.gazetteers.items():
            lists.setdefault(name, []).extend(entries)
    return lists


def _lines(source: InputFile) -> list[str]:
    return [line for _, line in source.lines if not _NOT_ENTRY.match(line)]


def _strings(source: InputFile) -> Iterator[str]:
    for line, value in read_values(source):
        for item in value if isinstance(value, list) else [value]:
            if not isinstance(item, str):
                raise source.error(line, f"A gazetteer is a list of strings, not {item!r:.60}.")
            yield item


def _table(source: InputFile) -> list[list[str]]:
    lines = _lines(source)

    def splits_most(delimiter: str) -> bool:
        widths = [len(row) for row in csv.reader(lines[:200], delimiter=delimiter) if row]
        return 2 * widths.count(1) < len(widths)

    try:
        delimiter = next(filter(splits_most, "\t;,|"), "\t")
        return [[" ".join(cell.split()) for cell in row] for row in csv_rows(lines, delimiter)]
    except csv.Error as error:
        raise DataError(f"{source.name}: a quotation mark is out of place ({error}).") from None


def _entries(rows: list[list[str]], file: Path) -> list[str]:
    """The column that the header names, or else the first that isn't numbers."""
    sure = _HEADERS | {plain_name(plain_path(file).stem)}
    sizes = [sum(map(bool, row)) for row in rows]
    filled = [index for index, size in enumerate(sizes) if size]
    column = _first_column_of_words([rows[index] for index in filled])
    for index in filled[:_HEADER_SEARCH_ROWS]:
        row, below = rows[index], rows[index + 1 :]
        names = list(map(plain_name, row))
        known = [name for name in names if name in sure]
        if index == filled[0]:
            known += [name for name in names if name in _DOUBTFUL_HEADERS]
        # A title has fewer cells than the table, or a blank row under it.
        under_title = max(sizes[:index], default=0) < sizes[index] or not sizes[index - 1]
        over_numbers = len(row) > 1 and len(below) > 1 and _heads_numbers(row, below)
        if over_numbers or (under_title and (known or (column and not row[0]))):
            if len(row) == 1 and known and known[0] not in sure:
                log.warning("%s: %r is taken as a header. A .txt file has none.", file, row[0])
            rows, column = below, names.index(known[0]) if known else column
            break
    return [row[column] for row in rows if row[column:]]


def _heads_numbers(row: list[str], below: list[list[str]]) -> bool:
    """Whether a word of the row stands above a column of numbers."""
    columns = zip_longest(row, *below[:200], fillvalue="")
    return any(
        top[:1].isalpha() and any(cells) and all(map(_NUMBER.fullmatch, filter(None, cells)))
        for top, *cells in columns
    )


def _first_column_of_words(rows: list[list[str]]) -> int:
    """1 if the first column numbers the rows (1, 2, 3), else 0. Postcodes are entries."""
    numbers = [int(row[0]) for row in rows[:200] if row[1:] and re.fullmatch(r"\d{1,9}", row[0])]
    return int(len(numbers) > 1 and numbers[0] < 2 and all(a < b for a, b in pairwise(numbers)))
