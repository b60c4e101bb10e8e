"""Tables that other libraries hold: Excel, Parquet and Arrow files, DataFrames and Datasets."""

import json
import math
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import date, time, timedelta
from typing import Any

from frustrating.corpus.readers.objects import read_objects
from frustrating.corpus.readers.record import InputFile, Record
from frustrating.corpus.readers.table import HEADER_SEARCH_ROWS, find_header, read_cells
from frustrating.corpus.split import part_named
from frustrating.errors import DataError, import_extra, listing


def read_xlsx(source: InputFile) -> Iterator[Record]:
    """Of several sheets, each one's name is its part or its domain."""
    sheets = _sheets(source)
    cells = {name: [list(map(_as_text, row)) for row in rows] for name, rows in sheets.items()}
    headers = {
        name: header
        for name, rows in cells.items()
        if (header := find_header(rows[:HEADER_SEARCH_ROWS], source.options))
    }
    tables = [name for name in headers if headers[name].evidence] or list(headers)
    for name, header in headers.items():
        sheet = replace(source, name=f"{source.name}[{name}]")
        if name not in tables:
            source.reading.warn(f"Left out {sheet.name}. It has no column of text or tokens.")
            continue
        _warn_of_dates(sheet, sheets[name][header.n_rows :], header.n_rows, header.names)
        rows = enumerate(cells[name][header.n_rows :], header.n_rows + 1)
        for record in read_cells(sheet, header, rows):
            if len(tables) > 1 and part_named(name):
                record.part = record.part or name
            elif len(tables) > 1:
                record.intent = record.intent or name
            yield record


def _sheets(source: InputFile) -> dict[str, list[list[Any]]]:
    openpyxl, sheets = import_extra("openpyxl"), {}
    with _opening(source, "an Excel workbook"), warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(source.path, read_only=True, data_only=True)
        with closing(book):
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs write wrong ones
                rows = list(sheet.iter_rows(values_only=True))
                width = max(map(len, rows), default=0)
                sheets[sheet.title] = [[*row, *[None] * (width - len(row))] for row in rows]
    return sheets


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()  # as Excel shows it
    return "" if value is None else str(_plain(value)).strip(" \t")


def _warn_of_dates(sheet: InputFile, rows: list[list[Any]], n_above: int, names: list[str]) -> None:
    """Excel turns `7:30` and `May 2` into dates, and keeps no trace of what was typed."""
    words = sheet.roles(names).words
    for number, row in enumerate(rows, n_above + 1):
        if words and isinstance(row[names.index(words[0])], date | time | timedelta):
            sheet.warn_once(number, "Excel made a date of this word. Format the column as text.")


def read_parquet(source: InputFile) -> Iterator[Record]:
    parquet = import_extra("pyarrow.parquet")

    def rows() -> Iterator[Any]:
        with _opening(source, "a Parquet file"), parquet.ParquetFile(source.path) as file:
            yield from _arrow_rows(file.schema_arrow, file.iter_batches(4096))

    return read_objects(source, enumerate(rows(), 1))


def read_arrow(source: InputFile) -> Iterator[Record]:
    """What a Hugging Face Dataset's `save_to_disk` writes."""
    ipc = import_extra("pyarrow.ipc")

    def rows() -> Iterator[Any]:
        with _opening(source, "an Arrow stream"), ipc.open_stream(str(source.path)) as stream:
            yield from _arrow_rows(stream.schema, stream)

    return read_objects(source, enumerate(rows(), 1))


def read_memory(source: InputFile, data: Any) -> Iterator[Record]:
    """A DataFrame, a Dataset or a list of dicts, or a mapping of such by part."""
    if not isinstance(data, Mapping):
        return read_objects(source, enumerate(_rows_in(data)))
    if not all(map(part_named, data)):
        raise DataError(f"A mapping's keys must be train, dev or test, not {listing(data)}.")
    rows = ((n, {part: [row]}) for part in data for n, row in enumerate(_rows_in(data[part])))
    return read_objects(source, rows)


def _rows_in(data: Any) -> Iterator[Any]:
    if hasattr(data, "with_format"):  # Hugging Face's
        features = data.features.to_dict() if data.features else {}
        return (_with_names(row, features) for row in data.with_format(None))
    if hasattr(data, "to_batches"):  # Arrow's
        return _arrow_rows(data.schema, data.to_batches())
    if hasattr(data, "iter_rows"):  # polars'
        data = data.iter_rows(named=True)
    elif hasattr(data, "iloc") and hasattr(data, "columns"):  # pandas'
        data = data.astype(object).where(data.notna(), None).to_dict("records")
    if isinstance(data, str | bytes) or not isinstance(data, Iterable):
        raise DataError(
            f"Expected a path, a DataFrame, a Dataset or a list of dicts, not {data!r:.60}."
        )
    return map(_plain, data)


def _arrow_rows(schema: Any, batches: Iterable[Any]) -> Iterator[Any]:
    metadata = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    features = metadata.get("info", {}).get("features", {})
    for batch in batches:
        yield from (_with_names(row, features) for row in batch.to_pylist())


def _with_names(value: Any, feature: Any) -> Any:
    """The value with class numbers replaced by their names, from its Hugging Face `feature`."""
    match value, feature:
        case int(), {"names": list(names)}:
            return names[value] if 0 <= value < len(names) else None  # -1 is "unknown"
        case list(), {"feature": inner} | [inner]:
            return [_with_names(item, inner) for item in value]
        case dict(), {"feature": dict(inner)}:  # a list of objects, kept as an object of lists
            return {name: _with_names(items, [inner.get(name)]) for name, items in value.items()}
        case dict(), dict():
            return {name: _with_names(item, feature.get(name)) for name, item in value.items()}
    return value if type(value) is str else _plain(value)


def _plain(value: Any) -> Any:
    """The value as JSON would give it. pandas makes floats of a column of numbers with gaps."""
    if hasattr(value, "tolist"):  # numpy's arrays and numbers
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [item if type(item) is str else _plain(item) for item in value]
    if isinstance(value, float) and (math.isnan(value) or value.is_integer()):
        return None if math.isnan(value) else int(value)
    return value if isinstance(value, int | float | None) else str(value)


@contextmanager
def _opening(source: InputFile, kind: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # these libraries raise a dozen kinds for a damaged file
        raise DataError(f"{source.name} can't be read as {kind}: {error}") from None
