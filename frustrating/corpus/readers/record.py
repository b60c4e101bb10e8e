"""What every reader takes (an `InputFile`) and gives (a `Record` for each sentence)."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from frustrating.corpus.readers.fields import Roles, find_field, roles_of
from frustrating.corpus.readers.lines import name_of, read_lines
from frustrating.errors import DataError, listing, suggest
from frustrating.options.reading import ReadOptions

logger = logging.getLogger(__name__)

SAMPLE_SIZE = 2000
"""The lines or rows from which a file's layout is decided."""

Lines = Iterator[tuple[int, str]]
Row = tuple[int, dict[str, Any]]  # its line and its fields. A blank row has none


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
    fields: dict[str, Any] = field(default_factory=dict)  # as in the input, for `tag` to echo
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
    """How a data set was read: the formats, the fields taken, what was skipped, and warnings."""

    formats: dict[str, str] = field(default_factory=dict)  # by file
    taken: dict[str, None] = field(default_factory=dict)  # such as "tags from column 4", in order
    passed_over: Counter[str] = field(default_factory=Counter)  # by kind, such as "rejected row"
    files_passed_over: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    gazetteers: dict[str, list[str]] = field(default_factory=dict)
    quiet: bool = False  # for a trial reading, whose warnings are kept but not logged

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
    keeps_gazetteers: bool = True  # False for dev and test, from which nothing may be learned
    reading: Reading = field(default_factory=Reading)
    _warned: set[str] = field(default_factory=set)

    @staticmethod
    def open(path: Path, options: ReadOptions, **settings: Any) -> InputFile:
        return InputFile(
            path, name_of(path), read_lines(path, options.encoding), options, **settings
        )

    def error(self, line: int, message: str) -> DataError:
        return DataError(f"{self.name}:{line}: {message}")

    def refusal(self, line: int, doubt: str, names: Iterable[str], option: str) -> DataError:
        """An error for a doubt about which field to take. It lists them, and the option to use."""
        found = listing(names, most=30) or "none"
        advice = f"The fields are {found}. Choose with {option}, by name or number."
        return self.error(line, f"{doubt}. {advice}")

    def roles(self, names: Iterable[str]) -> Roles:
        return roles_of(tuple(names), self.options)

    def checked_roles(self, line: int, names: Sequence[str]) -> Roles:
        """The roles of the file's fields. The words and all that options name must be there."""
        for option, wanted in self.options.named_fields.items():
            if find_field(wanted, names) is None:
                raise self.refusal(line, f"There is no field {wanted!r}", names, option)
        if not (roles := self.roles(names)).words:
            doubt = "No field is named 'text' or 'tokens'"
            raise self.refusal(line, doubt, names, "--text-field or --token-field")
        return roles

    def record(self, line: int, fields: dict[str, Any], roles: Roles | None = None) -> Record:
        """A record with the domain and part that the fields name, and no sentence yet."""
        roles = roles or self.roles(fields)
        record = Record(self.name, line, fields)
        if roles.domain in fields:
            record.domain = _name_in(record, roles.domain)
        elif self.options.domain_field is not None and self.labelled:
            wanted = str(self.options.domain_field)
            advice = suggest(wanted, fields) if fields else "Leave out --domain-field."
            raise record.error(f"There is no field {wanted!r}. {advice}")
        elif roles.intent in fields and isinstance(fields[roles.intent], str):
            record.intent = _name_in(record, roles.intent)
        if roles.part in fields:
            record.part = fields[roles.part]
        return record

    def warn_once(self, line: int, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.reading.warn(f"{self.name}:{line}: {message}")

    def take(self, what: str, fields: Iterable[str]) -> None:
        """Note which fields the tokens, the tags or the like come from, to tell the user."""
        if names := " or ".join(fields):
            self.reading.taken[f"{what} from {names}"] = None

    def pass_over(self, kind: str) -> None:
        self.reading.passed_over[kind] += 1

    def add_gazetteer(self, name: str, entries: Iterable[str]) -> None:
        kept = [entry.strip() for entry in entries if entry.strip()]
        if kept and self.keeps_gazetteers:
            self.reading.gazetteers.setdefault(name, []).extend(kept)

    def sample_size(self) -> int:
        """How many lines a reader may wait for before it gives the first sentence."""
        return SAMPLE_SIZE if self.labelled or self.path.is_file() else 1

    def head(self) -> list[tuple[int, str]]:
        """Peek at the first lines, leaving out the blank ones."""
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


def _name_in(record: Record, field: str) -> str | None:
    value = record.fields[field]
    if type(value) is str:
        return value.strip() or None
    if isinstance(value, list | dict):
        raise record.error(f"{field!r} must be one name, not {value!r:.60}.")
    return None if value is None else str(value)


def field_names(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(name for _, fields in rows for name in fields))


def peek[Item](items: Iterator[Item], count: int) -> tuple[list[Item], Iterator[Item]]:
    """The first items, and an iterator that still gives them all."""
    head = list(islice(items, count))
    return head, chain(head, items)
