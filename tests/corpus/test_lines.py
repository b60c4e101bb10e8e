import gzip

import pytest

from frustrating.corpus.readers import lines
from frustrating.corpus.readers.lines import read_lines
from frustrating.errors import DataError, SettingError


def test_only_cr_and_lf_end_lines(write):
    path = write("a", "\ufeffa\r\nb\rc\u2028\x85\x0c\n\ufeffjoined\n\ufeff\tO")
    texts = ["a", "b", "c\u2028\x85\x0c", "joined", "\ufeff\tO"]
    assert list(read_lines(path)) == list(enumerate(texts, 1))


@pytest.mark.parametrize(
    ("content", "encoding", "line"),
    [
        (b"fine\n" * 5000 + "café\n".encode("cp1252"), None, 5001),
        ("a\nb\n".encode("utf-16"), None, 1),
        ("a\nb\n".encode("utf-16-le"), None, 1),
        ("a\nb".encode("utf-16")[:-1], "utf-16", 2),
    ],
    ids=["cp1252", "utf-16", "utf-16-le", "cut"],
)
def test_bad_bytes_name_the_line_and_the_option(write, content, encoding, line):
    with pytest.raises(DataError, match=f"a:{line}: .*--encoding"):
        list(read_lines(write("a", content), encoding))


@pytest.mark.parametrize("encoding", ["utf-9", "hex"])
def test_unknown_encoding(write, encoding):
    with pytest.raises(SettingError, match="Unknown encoding"):
        list(read_lines(write("a", "a"), encoding))


def test_files_that_cannot_be_read(write, tmp_path, monkeypatch):
    with pytest.raises(DataError, match="No such file"):
        list(read_lines(tmp_path / "absent"))
    with pytest.raises(DataError, match="gzip file is damaged"):
        list(read_lines(write("a.gz", gzip.compress(b"line\n" * 99)[:-9])))
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 4)
    with pytest.raises(DataError, match="a:2: The line is over 4"):
        list(read_lines(write("a", "four\nlonger\n")))
