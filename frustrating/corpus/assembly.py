"""Where all formats meet: records are checked and coded into corpora."""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import pairwise
from operator import itemgetter
from typing import Any

from frustrating.corpus.checks import FileRange
from frustrating.corpus.column import UNKNOWN, Column, ColumnBuilder, TextColumn, joined
from frustrating.corpus.corpus import DEFAULT_DOMAIN, Corpus
from frustrating.corpus.labelling import tag_text
from frustrating.corpus.normalize import compose
from frustrating.corpus.readers.record import Reading, Record
from frustrating.corpus.schemes import (
    Scheme,
    TagError,
    check_tags_are_not_words,
    detect_scheme,
    find_spans,
)
from frustrating.corpus.tokenizers import Tokenizer
from frustrating.errors import DataError, listing

_BATCH_SENTENCES = 64  # few enough to stay in the processor's cache


class PartBuilder:
    """Makes a corpus of one part's records, and keeps each sentence's file and line for errors."""

    def __init__(self, tokenizer: Tokenizer, reading: Reading) -> None:
        self._tokenizer, self._reading = tokenizer, reading
        self._tokens, self._tags = ColumnBuilder(), ColumnBuilder()
        self._uncoded: list[tuple[list[str], list[Any]]] = []  # tokens and tags
        self._columns: dict[str, ColumnBuilder] = {}
        self._domain_names: dict[str | None, str | None] = {}
        self._domains: list[str | None] = []
        self._lines = array("q")
        self._files: list[tuple[int, str]] = [(0, "")]  # each file's first sentence, and its name
        self._untagged: Record | None = None  # the first text with neither spans nor markup
        self.n_texts = self._n_spans = self._n_cuts_at_marks = 0
        self._has_cut_a_word = False
        self._texts: list[str | None] = []  # of the sentences that came as raw text

    def __len__(self) -> int:
        return len(self._lines)

    def add(self, record: Record) -> None:
        tokens, tags = record.tokens, record.tags
        if tokens is None:
            tokens, tags = self._tag_text(record)
        elif tags is None:
            raise record.error("The tokens have no tags.")
        if len(tokens) != len(tags):
            raise record.error(f"There are {len(tokens)} tokens but {len(tags)} tags.")
        if record.columns or self._columns:
            self._add_columns(record)
        if record.file is not self._files[-1][1]:
            self._files.append((len(self), record.file))
        self._lines.append(record.line)
        self._texts.append(record.text if record.tokens is None else None)
        self._domains.append(self._domain_names.setdefault(record.domain, record.domain))
        self._uncoded.append((tokens, tags))
        if len(self._uncoded) == _BATCH_SENTENCES:
            self._code_batch()

    def _code_batch(self) -> None:
        for side, builder in enumerate((self._tokens, self._tags)):
            try:
                builder.extend(list(map(itemgetter(side), self._uncoded)))
            except TypeError:
                problem = "Tokens and tags must be strings, not lists or objects."
                raise DataError(f"{self.place(len(builder))}: {problem}") from None
            except DataError as error:
                raise DataError(f"{self.place(len(builder))}: {error}") from None
        self._uncoded.clear()

    def _tag_text(self, record: Record) -> tuple[list[str], list[str]]:
        tokens, tags, cuts = tag_text(record, self._tokenizer)
        self.n_texts += 1
        self._n_spans += len(record.spans or ())
        text = record.text or ""
        for cut in cuts:
            if not text[cut - 1 : cut + 1].isalpha():
                self._n_cuts_at_marks += 1
            elif not self._has_cut_a_word:
                self._has_cut_a_word = True
                around = text[max(cut - 20, 0) : cut], text[cut : cut + 20]
                self._reading.warn(
                    f"{record.place}: A span starts or ends inside a word, which is split there: "
                    f"{'|'.join(around)!r}. If that isn't meant, check the offsets."
                )
        if record.spans is None and self._untagged is None:
            self._untagged = record
        return tokens, tags

    def _add_columns(self, record: Record) -> None:
        if not self._lines:
            self._columns = {name: ColumnBuilder() for name in record.columns}
        for name in list(self._columns):
            if name in record.columns or record.tokens == []:
                self._columns[name].append(record.columns.get(name, ()))
            else:
                del self._columns[name]
                self._reading.warn(
                    f"{record.place}: {name!r} lacks a value for each token, so it is no column."
                )

    def files(self) -> list[FileRange]:
        bounds = pairwise([*self._files, (len(self), "")])
        return [FileRange(name, first, end) for (first, name), (end, _) in bounds if end > first]

    def place(self, sentence: int) -> str:
        file = bisect_right(self._files, sentence, key=lambda entry: entry[0]) - 1
        return f"{self._files[file][1]}:{self._lines[sentence]}"

    def error_at(self, column: Column, type_id: int, message: str) -> DataError:
        sentence, token = column.locate_type(type_id)
        return DataError(f"{self.place(sentence)}: Token {token + 1} of this sentence: {message}")

    def build(self) -> Corpus:
        """The part, with a scheme that is still to be detected."""
        self._code_batch()
        # Text without markup is a sentence with no slots only if some other text has spans.
        if self._untagged and not self._n_spans:
            message = "The text has no tags, spans or inline slots."
            if fields := self._untagged.fields:
                message += f" The fields are {listing(fields)}. Choose one with --tag-field."
            raise self._untagged.error(message)
        if self._n_cuts_at_marks > max(self._n_spans / 50, 2) and self._tokenizer.name == "words":
            self._reading.warn(
                f"{self._files[1][1]}: {self._n_cuts_at_marks} words were split at a mark such as "
                "' or - only because a span ends there, which hints at the labels. "
                "--tokenizer punctuation splits all words alike."
            )
        tokens = self._as_strings(self._tokens.build(), _token)
        tags = self._as_strings(self._tags.build(), _tag)
        columns = {name: builder.build() for name, builder in self._columns.items()}
        if self.n_texts:
            tokens = TextColumn(tokens, self._texts)
        return Corpus(tokens, tags, self._checked_domains(), Scheme(), columns)

    def _as_strings(self, column: Column, spell: Callable[[Any], str]) -> Column:
        """The column with its distinct values, which from JSON may be anything, made strings."""
        names: list[str] = []
        try:
            for value in column.types:
                names.append(spell(value))
        except DataError as error:
            raise self.error_at(column, len(names), str(error)) from None
        return column if names == column.types else column.renamed(names)

    def _checked_domains(self) -> list[str]:
        if None in self._domain_names and len(self._domain_names) > 1:
            place = self.place(self._domains.index(None))
            raise DataError(f"{place}: This sentence has no domain, while others have one.")
        names = {name: compose(name or DEFAULT_DOMAIN) for name in self._domain_names}
        return list(map(names.__getitem__, self._domains))


def _token(value: Any) -> str:
    if type(value) not in (str, int):
        raise DataError(f"A token must be a string, not {value!r:.60}.")
    return str(value)


def _tag(value: Any) -> str:
    if value is None:
        return UNKNOWN
    if type(value) not in (str, int) or not str(value).strip():
        raise DataError(f"A tag must be a name, or null if it is unknown, not {value!r:.60}.")
    return compose(str(value).strip())


def build_parts(builders: Mapping[str, PartBuilder], scheme_name: str | None) -> dict[str, Corpus]:
    """The parts, with the one scheme that their tags are in."""
    parts = {name: builder.build() for name, builder in builders.items()}
    only_text = all(builder.n_texts == len(builder) for builder in builders.values())
    tags = joined([part.tags for part in parts.values()])
    try:
        # Spans in characters became BIO tags. They are spelled again below in the scheme asked for.
        scheme = detect_scheme(tags, "bio" if only_text else scheme_name)
        if scheme_name is None and not scheme.has_spans:
            for part in parts.values():
                check_tags_are_not_words(part.tokens, part.tags)
    except TagError as error:
        name = next(name for name, part in parts.items() if error.tag in part.tags.types)
        tags = parts[name].tags
        raise builders[name].error_at(tags, tags.types.index(error.tag), str(error)) from None
    if only_text:
        scheme = Scheme(scheme_name or "bio")
        for name, part in parts.items():
            parts[name] = replace(part, tags=find_spans(part.tags, Scheme()).spell(scheme))
    return {name: replace(part, scheme=scheme) for name, part in parts.items()}
