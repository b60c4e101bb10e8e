"""What every reader takes and gives."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from frustrating.errors import DataError

logger = logging.getLogger(__name__)

Lines = Iterator[tuple[int, str]]
Item = TypeVar("Item")


class CharacterSpan(NamedTuple):
    start: int
    end: int
    slot: str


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
class Source:
    """A file being read. It may be a pipe, so its lines are read only once."""

    path: Path
    name: str
    lines: Lines
    encoding: str | None
    domain_field: str | None
    labelled: bool  # False for text to be tagged, where tags are optional and never checked
    _warned: set[str] = field(default_factory=set)

    def error(self, line: int, message: str) -> DataError:
        return DataError(f"{self.name}:{line}: {message}")

    def warn_once(self, line: int, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            logger.warning("%s:%d: %s", self.name, line, message)

    def sample_size(self) -> int:
        """How many lines a reader may wait for before it gives the first sentence."""
        return 2000 if self.labelled or self.path.is_file() else 1


def peek(items: Iterator[Item], count: int) -> tuple[list[Item], Iterator[Item]]:
    """The first items, and all the items."""
    head = list(islice(items, count))
    return head, chain(head, items)
