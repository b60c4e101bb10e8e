"""Tables in memory, and in the files of other libraries."""

import datetime
import json
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from frustrating.corpus.column import UNKNOWN
from frustrating.corpus.reading import read_corpus, read_parts, read_records
from frustrating.errors import DataError, SettingError

TWO = ["call [Ann](x)", "dial [911](y)"]
ROWS = [
    {"tokens": ["call", "Ann"], "tags": ["O", "B-x"]},
    {"tokens": ["dial", "911"], "tags": ["O", "B-y"]},
]
BY_TOKEN = [["Sentence #", "Word", "Tag"], [1, "call", "O"], [None, "Ann", "B-x"]]
BY_TOKEN += [[2, "dial", "O"], [None, 911, "B-y"]]
NAMES = {"names": ["O", "B-x", "B-y"], "_type": "ClassLabel"}
NUMBERED = {"tokens": [row["tokens"] for row in ROWS], "ner_tags": [[0, 1], [0, 2]]}


@pytest.mark.parametrize(
    "data",
    [
        ROWS,
        {"train": ROWS},
        [("call Ann", {"entities": [(5, 8, "x")]}), ("dial 911", {"entities": [(5, 8, "y")]})],
        [(row["tokens"], row["tags"]) for row in ROWS],
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS).map(np.array),
        pd.DataFrame(ROWS).map(str),
        pd.DataFrame({"text": TWO, "note": [None, 1.5]}),
        pd.DataFrame(BY_TOKEN[1:], columns=BY_TOKEN[0]).convert_dtypes(),
        pd.DataFrame(BY_TOKEN[1:], columns=BY_TOKEN[0]),
        pa.Table.from_pylist(ROWS),
    ],
    ids=lambda data: type(data).__name__,
)
def test_in_memory(marked, data):
    assert marked(read_corpus(data)) == TWO


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([ROWS[0], {"tokens": ["a"], "tags": []}], "data:1: There are 1 tokens but 0 tags"),
        (pd.DataFrame({"body": TWO}), "The fields are 'body'"),
        ({"test": [ROWS[0], {"tokens": ["a"]}]}, "data:1: This row has no 'tags'"),
        (NUMBERED, "keys must be train, dev or test"),
        ([], "holds no sentences"),
        (None, "Expected a path, a DataFrame"),
    ],
)
def test_mistakes_in_memory(data, message):
    with pytest.raises(DataError, match=message):
        read_corpus(data)


def test_a_hugging_face_dataset(marked, tmp_path):
    datasets = pytest.importorskip("datasets")
    tags = datasets.Sequence(datasets.ClassLabel(names=NAMES["names"]))
    features = datasets.Features(tokens=datasets.Sequence(datasets.Value("string")), ner_tags=tags)
    dataset = datasets.Dataset(pa.table(NUMBERED, features.arrow_schema), fingerprint="test")
    both = datasets.DatasetDict(train=dataset, validation=dataset)
    both.save_to_disk(tmp_path / "saved")
    dataset.to_parquet(tmp_path / "a.parquet")
    for data in (dataset.with_format("numpy"), both, tmp_path / "saved", tmp_path / "a.parquet"):
        assert marked(read_corpus(data, "train")) == TWO


@pytest.mark.parametrize("tags", [{"feature": NAMES, "_type": "List"}, [NAMES]])
def test_parquet_and_arrow_take_names_from_their_metadata(tmp_path, marked, tags):
    features = {"ner_tags": tags, "scenario": {"names": ["home", "work"]}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    table = pa.table({**NUMBERED, "scenario": [1, 0]}, metadata=metadata)
    pq.write_table(table, tmp_path / "train-00000-of-00001.parquet")
    with pa.ipc.new_stream(str(tmp_path / "dev.arrow"), table.schema) as stream:
        stream.write_table(table)
    hidden = table.set_column(1, "ner_tags", [[[-1, -1], [-1, -1]]])
    pq.write_table(hidden, tmp_path / "test-00000-of-00001.parquet")
    train, dev, test = read_parts(tmp_path).values()
    assert (marked(train), marked(dev), train.domains) == (TWO, TWO, ["work", "home"])
    assert test.tags.types == [UNKNOWN]


def test_numbers_without_names_are_refused(tmp_path):
    pq.write_table(pa.table(NUMBERED), tmp_path / "a.parquet")
    with pytest.raises(DataError, match="The tags are numbers"):
        read_corpus(tmp_path / "a.parquet")


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook(tmp_path, marked, caplog):
    texts = [["Our data"], [], [None, "Text"], *([None, text] for text in TWO)]
    path = workbook(tmp_path / "a.xlsx", train=BY_TOKEN, test=texts, notes=[["ask Ilka"]])
    assert {name: marked(part) for name, part in read_parts(path).items()} == {
        "train": TWO,
        "test": TWO,
    }
    assert "a.xlsx[notes]. It has no column" in caplog.text
    assert len(list(read_records(path))) == 4


def test_a_word_that_excel_made_a_date(tmp_path, caplog):
    read_corpus(workbook(tmp_path / "a.xlsx", a=[*BY_TOKEN, [None, datetime.time(7, 30), "O"]]))
    assert "a.xlsx[a]:6: Excel made a date" in caplog.text


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.arrow"])
def test_a_damaged_file_and_a_missing_library(write, monkeypatch, name):
    with pytest.raises(DataError, match=f"{name} can't be read as"):
        read_corpus(write(name, "text\n"))
    for module in ("openpyxl", "pyarrow.parquet", "pyarrow.ipc"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(SettingError, match=r"\[tables\]"):
        read_corpus(write(name, "text\n"))
