"""A sentence a line: plain, with inline slots, as nltk's `word/TAG`, or in `seq.in` files."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from frustrating.corpus.readers.columns import choose_columns
from frustrating.corpus.readers.conll import split_on_spaces
from frustrating.corpus.readers.fields import mostly
from frustrating.corpus.readers.lines import read_lines
from frustrating.corpus.readers.markup import choose_markup
from frustrating.corpus.readers.record import InputFile, Record

_LABEL_AT_END = {mark: re.compile(rf"(.+?)[{mark}]([BIESLU][-_]\w.*)") for mark in "/|_"}
SEQ_NAMES = ("seq.in", "seq.out", "label")


def read_text(source: InputFile) -> Iterator[Record]:
    for number, line in source.lines:
        if not source.labelled:
            yield Record(source.name, number, text=line)
        elif line.strip():
            raise source.error(
                number,
                "This looks like plain text, with no tags or slots to learn from. If it isn't, "
                "name its format with --format, or its columns with --text-field and --tag-field.",
            )


def read_inline(source: InputFile) -> Iterator[Record]:
    head = source.head()
    read_markup = choose_markup(source, head[0][0] if head else 1, (line for _, line in head))
    for number, line in source.lines:
        if line.strip() or not source.labelled:
            record = source.record(number, {})
            read_markup(source, record, line)
            yield record


def tag_separator(lines: list[str]) -> str | None:
    """The mark that joins nearly every word to its tag, if there is one."""
    items = [item for line in lines for item in split_on_spaces(line)]
    return next(
        (mark for mark in "/|_" if mostly((mark in item[1:-1] for item in items), 0.9)), None
    )


def read_nltk(source: InputFile) -> Iterator[Record]:
    """`word/TAG`, or with more columns, as in spaCy's `word|POS|TAG`."""
    if not (head := source.head()):
        return
    mark = tag_separator([line for _, line in head]) or "/"
    items = [item for _, line in head for item in split_on_spaces(line)]
    # A word or a label may hold the mark too, but most items have no more of it than they must.
    counts = Counter(item.count(mark, 1) for item in items if mark in item[1:])
    n_marks = min((n for n in counts if 10 * counts[n] >= len(items)), default=1)

    def rows(number: int, line: str) -> list[list[str]]:
        found = [_cells(item, mark, n_marks) for item in split_on_spaces(line)]
        for cells in found:
            if len(cells) <= n_marks or not all(cells):
                shape = mark.join(["word", *["TAG"] * n_marks])
                raise source.error(number, f"Expected {shape}, not {mark.join(cells)!r:.60}.")
        return found

    columns = choose_columns(source, head[0][0], [row for line in head for row in rows(*line)])
    for number, line in source.lines:
        if line.strip():
            yield columns.record(source, number, rows(number, line), {})


def _cells(item: str, mark: str, n_marks: int) -> list[str]:
    if item.count(mark) > n_marks and (match := _LABEL_AT_END[mark].fullmatch(item[:1000])):
        return [*match[1].rsplit(mark, n_marks - 1), item[match.start(2) :]]
    return item.rsplit(mark, n_marks)


def seq_files(folder: Path) -> dict[str, Path]:
    """Those of the three files that the folder has, plain or gzipped."""
    paths = {name: (folder / name, folder / f"{name}.gz") for name in SEQ_NAMES}
    return {name: path for name in SEQ_NAMES for path in paths[name][::-1] if path.is_file()}


def read_seq(source: InputFile) -> Iterator[Record]:
    files = seq_files(source.path.parent)
    files.pop("seq.in", None)
    if source.labelled and "seq.out" not in files:
        raise source.error(1, "There is no seq.out beside this file to give its tags.")
    others = [read_lines(path, source.options.encoding) for path in files.values()]
    for number, row in enumerate(zip_longest(source.lines, *others), 1):
        lines = [numbered[1] if numbered else "" for numbered in row]
        if not "".join(lines).strip():
            if row[0] and not source.labelled:
                yield Record(source.name, number, tokens=[])
            continue
        if None in row:
            short = [source.path, *files.values()][row.index(None)]
            raise source.error(number, f"{short} ends before this line, and the others go on.")
        beside = dict(zip(files, lines[1:], strict=True))
        fields = {"label": beside["label"].strip()} if "label" in beside else {}
        record = source.record(number, fields)
        record.intent = fields.get("label") or None
        record.tokens = split_on_spaces(lines[0])
        record.tags = beside["seq.out"].split() if "seq.out" in beside else None
        yield record
