"""What every reader takes and gives."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from frustrating.corpus.readers.lines import name_of, read_lines
from frustrating.errors import DataError
from frustrating.options.reading import ReadOptions

logger = logging.getLogger(__name__)

SAMPLE_SIZE = 2000
"""The lines or rows from which a file's layout is decided."""

Lines = Iterator[tuple[int, str]]
Row = tuple[int, dict[str, Any]]  # its line and its fields. A blank row has none
Item = TypeVar("Item")


class CharacterSpan(NamedTuple):
    start: int
    end: int
    slot: str
    quoted: str | None = None  # the span's text, if the file repeats it


@dataclass(slots=True)
class Record:
    """One sentence as a file has it: tokens with tags, or raw text with spans."""

    file: str
    line: int
    fields: dict[str, Any] = field(default_factory=dict)  # the input's own, for echoing
    text: str | None = None
    tokens: list[str] | None = None
    tags: list[Any] | None = None
    spans: list[CharacterSpan] | None = None
    domain: str | None = None
    intent: str | None = None  # stands in for the domain where nothing else names one
    part: Any = None  # the value of a `partition` or `split` field
    columns: dict[str, list[str]] = field(default_factory=dict)

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    def error(self, message: str) -> DataError:
        return DataError(f"{self.place}: {message}")


@dataclass
class Reading:
    """What the readers decided and met on the way, over all the files of a data set."""

    formats: dict[str, str] = field(default_factory=dict)  # by file
    taken: dict[str, None] = field(default_factory=dict)  # such as "tags from column 4", in order
    passed_over: Counter[str] = field(default_factory=Counter)  # by kind, such as "rejected row"
    files_passed_over: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    gazetteers: dict[str, list[str]] = field(default_factory=dict)
    quiet: bool = False  # for a first look at a file that may be read again

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        if not self.quiet:
            logger.warning("%s", message)


@dataclass
class InputFile:
    """A file being read. It may be a pipe, so its lines are read only once."""

    path: Path
    name: str
    lines: Lines
    options: ReadOptions
    labelled: bool = True  # False for text to be tagged, where tags are optional and never checked
    predicted: bool = False  # another system's output, where gold tags may stand before its own
    reading: Reading = field(default_factory=Reading)
    _warned: set[str] = field(default_factory=set)

    @staticmethod
    def open(path: Path, options: ReadOptions, **settings: Any) -> "InputFile":
        return InputFile(
            path, name_of(path), read_lines(path, options.encoding), options, **settings
        )

    def error(self, line: int, message: str) -> DataError:
        return DataError(f"{self.name}:{line}: {message}")

    def warn_once(self, line: int, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.reading.warn(f"{self.name}:{line}: {message}")

    def take(self, what: str, fields: Iterable[str]) -> None:
        """Note where the tokens, the tags or the like come from."""
        if names := " or ".join(fields):
            self.reading.taken[f"{what} from {names}"] = None

    def pass_over(self, kind: str) -> None:
        self.reading.passed_over[kind] += 1

    def add_gazetteer(self, name: str, entries: Iterable[str]) -> None:
        if kept := [entry.strip() for entry in entries if entry.strip()]:
            self.reading.gazetteers.setdefault(name, []).extend(kept)

    def sample_size(self) -> int:
        """How many lines a reader may wait for before it gives the first sentence."""
        return SAMPLE_SIZE if self.labelled or self.path.is_file() else 1

    def head(self) -> list[tuple[int, str]]:
        """The lines that aren't blank among the first ones, which are still there to be read."""
        seen, filled = [], []
        size = self.sample_size()
        for number, line in self.lines:
            seen.append((number, line))
            if line.strip():
                filled.append((number, line))
            if filled and len(seen) >= size:
                break
        self.lines = chain(seen, self.lines)
        return filled


def peek(items: Iterator[Item], count: int) -> tuple[list[Item], Iterator[Item]]:
    """The first items, and all the items."""
    head = list(islice(items, count))
    return head, chain(head, items)
