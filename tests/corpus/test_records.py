import io
import json
import sys

import pytest

from frustrating.corpus.reading import read_records
from frustrating.errors import DataError
from frustrating.options.reading import ReadOptions


class Keyboard(io.RawIOBase):
    """Gives a line at each read, and counts the reads."""

    def __init__(self, text):
        self.lines, self.reads = text.encode().splitlines(keepends=True), 0

    def readable(self):
        return True

    def readinto(self, buffer):
        line = b"".join(self.lines[self.reads : self.reads + 1])
        self.reads += 1
        buffer[: len(line)] = line
        return len(line)


@pytest.fixture
def type_in(monkeypatch):
    def type_in(text):
        keyboard = Keyboard(text)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(keyboard)))
        return keyboard

    return type_in


@pytest.mark.parametrize(
    ("format", "typed", "reads"),
    [
        (None, "call home\n", 1),
        (None, "#1 hits please\n", 1),
        (None, "text\n", 1),
        (None, '{"text": "call home"}\n', 1),
        (None, "call [home](x)\n", 1),
        ("conll", "call\tO\nhome\tB-x\n\n", 3),
        ("conll", "call\nhome\n\n", 3),
        ("csv", "text\ncall home\n", 2),
    ],
)
def test_a_sentence_comes_without_waiting_for_the_next(type_in, format, typed, reads):
    keyboard = type_in(typed * 3)
    assert next(read_records("-", ReadOptions(format=format))).place.startswith("<stdin>:")
    assert keyboard.reads == reads
    assert not sys.stdin.closed


@pytest.mark.parametrize(
    "text",
    [
        "call mom\nplay jazz\n\nstop it\n",
        "stop\nplay\n",
        "Jackie O\nplay something else\n",
        "\n\n  indented\n",
        "# hello\nworld\n",
        "send an e-mail\nb-52 please\n",
        "[laughs] hello\n",
        "[urgent: call home]\n",
        "{curly} hello\n",
        "text\nword\n",
        "traffic on I-95\n",
        "call O\nhome B-x\n\n",
        "text,domain\ncall home,phone\n",
        "run fns[0](x) at [time : nine]\n",
        '["laughs"] hello\n',
        "{}\n",
        "## intent:call\n- call home\n",
        "and/or either/or\n",
        "hello\nword, tag\n",
        "1\tcall my mother\n2\tplay some jazz\n",
    ],
)
def test_text_stays_text(write, type_in, text):
    type_in(text)
    for path in ("-", write("a.txt", text)):
        records = list(read_records(path))
        assert [record.text for record in records] == text.splitlines()
        assert {record.tokens for record in records} == {None}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"tokens": ["call", "home"]}'),
        ("a.jsonl", '["call", "home"]\n'),
        ("a.json", '[["call", "home"]]'),
        ("a.conll", "call\nhome\n"),
        ("a.bio", "call O\nhome B-x\n"),
        ("a.tsv", "call\tVB\nhome\tNN\n\n"),
        ("a.csv", "sentence_id,token\n1,call\n1,home\n"),
        ("a.csv", "sentence_id,token,tag\n1,call,\n1,home,\n"),
        ("seq.in", "call home\n"),
    ],
)
def test_tags_are_optional(write, name, content):
    assert [record.tokens for record in read_records(write(name, content))] == [["call", "home"]]


@pytest.mark.parametrize("content", ["go VB\n", "go VB O\n", "go VB B-VP\n"])
def test_columns_keep_their_names_without_tags(write, content):
    assert next(read_records(write("a.conll", content))).columns["pos"] == ["VB"]


def test_tags_never_pass_for_a_column(write):
    assert next(read_records(write("a.conll", "go O\n"))).columns == {}


def test_a_record_keeps_the_users_text_and_fields(write):
    (record,) = read_records(write("a.csv", "id,Text,domain\n007,Call  [home](x)!,phone\n"))
    assert (record.text, record.tokens, record.domain) == ("Call  [home](x)!", None, "phone")
    assert record.fields == {"id": "007", "Text": "Call  [home](x)!", "domain": "phone"}
    assert record.place.endswith("a.csv:2")


@pytest.mark.parametrize("layout", ["%s", "[%s]"])
@pytest.mark.parametrize("number", [2**53 + 1, 2**64, -(2**63) - 1, 2**128 - 1])
def test_a_long_number_keeps_every_digit(write, layout, number):
    fields = {"id": number, "meta": {"ids": [number]}, "text": "call"}
    (record,) = read_records(write("a.json", layout % json.dumps(fields)))
    assert repr(record.fields) == repr(fields)


def test_a_folder_gives_everything(write, tmp_path):
    write("music.txt", "play\n")
    write("phone.txt", "call\n")
    found = [(record.domain, record.text) for record in read_records(tmp_path)]
    assert found == [("music", "play"), ("phone", "call")]


def test_the_rows_above_a_bad_line_are_given(write):
    records = read_records(write("a.jsonl", '{"text": "call"}\n{"text": }\n'))
    assert next(records).text == "call"
    with pytest.raises(DataError, match=r"a\.jsonl:2: This is not valid JSON"):
        next(records)
