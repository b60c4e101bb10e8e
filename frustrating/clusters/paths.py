"""`paths` files: a line `bits<TAB>word<TAB>count` for each word, as Liang's `wcluster` writes."""

import re
from collections.abc import Iterator, Mapping

from frustrating.corpus.readers.lines import name_of, read_lines
from frustrating.errors import DataError
from frustrating.files import PathLike, write_atomically

_BITS = re.compile("[01]+")
_COUNT = re.compile(r"[0-9]{1,18}(\.0)?")


def read_paths(path: PathLike, encoding: str | None = None) -> dict[str, str]:
    """Each word's bit string, most frequent word first. Without counts, in the file's order."""
    paths: dict[str, str] = {}
    counts: dict[str, float] = {}
    for row, (number, fields) in enumerate(_rows(path, encoding)):
        if row == 0 and _is_header(fields):
            continue
        if problem := _problem(fields):
            raise DataError(
                f"{name_of(path)}:{number}: {problem}. A line of a paths file holds a bit string, "
                "a word and optionally a count, such as '0110<TAB>monday<TAB>25'."
            )
        bits, word, *count = fields
        if paths.setdefault(word, bits) != bits:
            raise DataError(
                f"{name_of(path)}:{number}: {word!r:.60} is already in another cluster. "
                "Keep one line for each word."
            )
        counts[word] = float(count[0]) if count else 0
    if not paths:
        raise DataError(f"{name_of(path)} holds no clusters.")
    return {word: paths[word] for word in sorted(paths, key=counts.__getitem__, reverse=True)}


def write_paths(path: PathLike, paths: Mapping[str, str], counts: Mapping[str, int]) -> None:
    """Write the clusters in the tree's order, each from its most frequent word down."""
    for word in paths:
        if _fields(f"0\t{word}") != ["0", word] or "\n" in word or "\r" in word:
            raise DataError(f"A paths file can't hold the word {word!r:.60}.")
    words = sorted(paths, key=lambda word: (paths[word], -counts[word], word))
    lines = (f"{paths[word]}\t{word}\t{counts[word]}\n" for word in words)
    write_atomically(path, map(str.encode, lines))


def _rows(path: PathLike, encoding: str | None) -> Iterator[tuple[int, list[str]]]:
    for number, line in read_lines(path, encoding):
        if line.strip():
            yield number, _fields(line)


def _fields(line: str) -> list[str]:
    # Between tabs a word may hold spaces, and other white space is always part of a word.
    line = line.strip(" \t")
    if "\t" in line:
        return [field.strip(" ") for field in line.split("\t")]
    return [field for field in line.split(" ") if field]


def _is_header(fields: list[str]) -> bool:
    return not any(map(str.isdigit, "".join(fields)))


def _problem(fields: list[str]) -> str | None:
    if not _BITS.fullmatch(fields[0]):
        return f"{fields[0]!r:.60} is not a string of 0s and 1s"
    if len(fields) == 1 or not fields[1]:
        return "the word is missing"
    if len(fields) > 3:
        return f"there are {len(fields)} columns"
    if len(fields) == 3 and not _COUNT.fullmatch(fields[2]):
        return f"{fields[2]!r:.60} is not a count"
    return None
