"""A folder of `seq.in`, `seq.out` and `label`, each with a line per sentence."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from frustrating.corpus.readers.conll import split_on_spaces
from frustrating.corpus.readers.fields import new_record
from frustrating.corpus.readers.lines import read_lines
from frustrating.corpus.readers.record import Record, Source

SEQ_NAMES = ("seq.in", "seq.out", "label")


def seq_files(folder: Path) -> dict[str, Path]:
    """Those of the three files that the folder has, plain or gzipped."""
    paths = {name: (folder / name, folder / f"{name}.gz") for name in SEQ_NAMES}
    return {name: path for name in SEQ_NAMES for path in paths[name][::-1] if path.is_file()}


def read_seq(source: Source) -> Iterator[Record]:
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
        record = new_record(source, number, fields)
        record.intent = fields.get("label") or None
        record.tokens = split_on_spaces(lines[0])
        record.tags = beside["seq.out"].split() if "seq.out" in beside else None
        yield record
