"""Reading gazetteers from files and folders."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from frustrating.corpus.readers.formats import plain_path
from frustrating.corpus.readers.lines import read_lines
from frustrating.errors import DataError
from frustrating.files import PathLike

_NOT_LISTS = frozenset({"readme", "license", "licence", "copying", "notice"})
_HEADERS = frozenset(
    {"name", "names", "entry", "entries", "value", "term", "word", "phrase", "text"}
)
_NOT_ENTRY = re.compile(r"\s*$|#\s|sep=.$")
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
    """Each file's entries, under its name. Of a table, the first column is taken."""
    files = gazetteer_files(paths)
    repeats = Counter(plain_path(file).stem for file in files)
    lists: dict[str, list[str]] = {}
    for file in files:
        plain = plain_path(file)
        lines = [line for _, line in read_lines(file, encoding) if not _NOT_ENTRY.match(line)]
        if plain.suffix.lower() in (".csv", ".tsv"):
            entries = _first_column(lines, file)
        else:
            entries = [line.strip().partition("\t")[0].rstrip() for line in lines]
        if not entries:
            raise DataError(f"{file}: this gazetteer has no entries.")
        folder = "" if repeats[plain.stem] == 1 else f"{file.absolute().parent.name}/"
        lists.setdefault(folder + plain.stem, []).extend(entries)
    return lists


def _first_column(lines: list[str], file: Path) -> list[str]:
    """Without the header, if there is one, or anything above it."""

    def splits_most(delimiter: str) -> bool:
        widths = [len(row) for row in csv.reader(lines[:200], delimiter=delimiter)]
        return 2 * widths.count(1) < len(widths)

    try:
        delimiter = next(filter(splits_most, "\t;,"), "\t")
        rows = csv.reader((line + "\n" for line in lines), delimiter=delimiter, strict=True)
        cells = [" ".join(row[0].split()) for row in rows if row and row[0].strip()]
    except csv.Error as error:
        raise DataError(f"{file}: a quotation mark is out of place ({error}).") from None
    headers = _HEADERS | {plain_path(file).stem.lower()}
    above = [n for n, cell in enumerate(cells[:_HEADER_SEARCH_ROWS], 1) if cell.lower() in headers]
    return cells[above[0] :] if above else cells
