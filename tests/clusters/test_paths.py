import gzip

import pytest

from frustrating.clusters.paths import read_paths, write_paths
from frustrating.errors import DataError

PLAIN = "00\tcafé\t2\n00\tbar\t7\n01\t1\t5\n"
BY_COUNT = [("bar", "00"), ("1", "01"), ("café", "00")]


@pytest.fixture
def read(tmp_path):
    def read(content, encoding=None):
        path = tmp_path / "paths"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_paths(path, encoding).items())

    return read


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.rstrip(),
        PLAIN.replace("\t", "  "),
        PLAIN.replace("\t", " \t "),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\t\n\n\t\t\n"),
        PLAIN.replace("\n", ".0\n"),
        "\ufeff" + PLAIN,
        "\nbits\tword\tcount\n" + PLAIN,
        gzip.compress(PLAIN.encode(), mtime=0),
    ],
)
def test_spellings_of_one_file_read_alike(read, content):
    assert read(content) == BY_COUNT


def test_a_named_encoding(read):
    assert read(PLAIN.encode("cp1252"), "cp1252") == BY_COUNT


def test_without_counts_the_order_is_the_files(read):
    assert read("1 b\n0 a\n1 c\n") == [("b", "1"), ("a", "0"), ("c", "1")]


@pytest.mark.parametrize("word", ["new york", '"', "#", "0101", "\u00a0", "a\u2028b", "NaN"])
def test_odd_words_survive_a_round_trip(tmp_path, word):
    write_paths(tmp_path / "paths", {word: "0", "x": "1"}, {word: 2, "x": 1})
    assert read_paths(tmp_path / "paths") == {word: "0", "x": "1"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0\ta\t1\n012\tb\t1\n", "paths:2: '012' is not a string of 0s and 1s"),
        ("the\t01\t5\n", "paths:1: 'the' is not a string"),
        ("0\ta\t1\n\n1\n", "paths:3: the word is missing"),
        ("0\t\t5\n", "paths:1: the word is missing"),
        ("0\ta\t1.200\n", "paths:1: '1.200' is not a count"),
        ("0\ta\tmany\n", "paths:1: 'many' is not a count"),
        ("0 new york 3\n", "paths:1: there are 4 columns"),
        ("0\ta\n1\ta\n", "paths:2: 'a' is already in another cluster"),
        ("bits\tword\n", "paths holds no clusters"),
        ("", "paths holds no clusters"),
    ],
)
def test_mistakes_name_their_place(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


def test_files_are_written_by_cluster_then_by_count(tmp_path):
    write_paths(tmp_path / "paths", {"a": "1", "b": "0", "c": "0"}, {"a": 9, "b": 1, "c": 2})
    assert (tmp_path / "paths").read_bytes() == b"0\tc\t2\n0\tb\t1\n1\ta\t9\n"


@pytest.mark.parametrize("word", ["", " a", "a\tb", "a\nb", "a\rb"])
def test_words_that_would_not_read_back_are_refused(tmp_path, word):
    with pytest.raises(DataError, match="can't hold the word"):
        write_paths(tmp_path / "paths", {word: "0"}, {word: 1})
    assert not list(tmp_path.iterdir())
