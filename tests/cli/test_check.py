import json

import pytest

from frustrating.cli import check as command
from frustrating.options.reading import ReadOptions
from frustrating.options.tagger import TaggerOptions


def check(data, as_json=False, **options):
    command.check(data, as_json=as_json, trying=TaggerOptions(**options), reading=ReadOptions())


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    (folder / "train.csv").write_text("domain,text\n[b]x\x1b,call [home](place)\nm,play jazz\n")
    (folder / "test.csv").write_text("domain,text\nm,play [jazz](genre)\n")
    return folder


def test_the_table_and_the_findings(data, capsys):
    check(data)
    output = capsys.readouterr().out
    rows = [line.split() for line in output.splitlines()]
    assert ["Domain", "Labels", "Train", "Test", "Vocabulary"] in rows
    assert ["[b]x\\x1b", "1", "1", "0", "2"] in rows
    assert ["Total", "2", "2", "1", "4"] in rows
    assert output.startswith(
        "Read csv (text and inline slots from 'text'), scheme bio: "
        "2 train sentences, 1 test sentence, 2 spans, 2 domains.\n"
    )
    assert "  [b]x\\x1b: call [home](place)\n" in output
    assert "'genre' in 'm' (1)" in output
    assert "test sentence 1 (m): play jazz/B-genre" in output


def test_clean_data(data, capsys):
    check(data / "train.csv")
    assert "No problems found." in capsys.readouterr().out


def test_a_warning_from_the_reader_is_a_finding(data, capsys):
    (data / "test.csv").write_text("domain,text,spans\nm,play,\n")
    check(data, as_json=True)
    first = json.loads(capsys.readouterr().out)["findings"][0]
    assert first["kind"] == "doubtful_reading"
    assert "test.csv" in first["examples"][0]


def test_json_with_gazetteers(data, tmp_path, capsys):
    lists = {tmp_path / "genres.txt": "Jazz\n", tmp_path / "cities.txt": "Paris\n"}
    for path, entries in lists.items():
        path.write_text(entries)
    check(data, gazetteers=list(lists), as_json=True)
    report = json.loads(capsys.readouterr().out)
    assert report["total"] == {"labels": 2, "sentences": {"train": 2, "test": 1}, "vocabulary": 4}
    examples = {finding["kind"]: finding["examples"] for finding in report["findings"]}
    assert examples["unmatched_gazetteers"] == ["cities"]
