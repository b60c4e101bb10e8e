"""The publishers' files become the benchmarks' corpora."""

import json

import pytest

from benchmarks import prepare_data
from benchmarks.plain_script import read
from benchmarks.prepare_data import main

PARTS = ("train", "dev", "test")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


@pytest.mark.parametrize(
    ("name", "source"),
    [("massive-en", "massive/en-US.jsonl"), ("snips", "snips-seq"), ("wnut17", "conll")],
)
def test_the_measured_data_comes_back(name, source, public_data, tmp_path, capsys):
    shipped = public_data / "formats" / source
    if not shipped.exists():
        pytest.skip("the publisher's files are absent")
    main([str(tmp_path), f"{name}={shipped}"])
    assert "is the same as" in capsys.readouterr().out
    for part in PARTS:
        assert read(tmp_path / "slots" / name, part) == read(public_data / "slots" / name, part)


def test_chinese_is_downloaded_and_split_into_characters(tmp_path, monkeypatch, capsys):
    row = {"scenario": "alarm", "annot_utt": "[time : 五點] 叫我olly"}
    text = "\n".join(json.dumps(row | {"partition": part}) for part in PARTS)
    monkeypatch.setitem(
        prepare_data.DOWNLOADS, "massive-zh", lambda to: write(to / "z.jsonl", text)
    )
    main([str(tmp_path), "massive-zh"])
    assert "differs from" in capsys.readouterr().out
    assert read(tmp_path / "slots" / "massive-zh", "dev") == [
        {"domain": "alarm", "tokens": [*"五點叫我", "olly"], "tags": ["B-time", "I-time", *"OOO"]}
    ]


def test_crossner_leaves_out_its_source_domain(tmp_path):
    domains = ["ai", "literature", "music", "politics", "science"]
    for domain in [*domains, "conll2003"]:
        for part in PARTS:
            write(tmp_path / "ner_data" / domain / f"{part}.txt", f"Ada\tB-person\n{part}s\tO\n")
    main([str(tmp_path), f"crossner={tmp_path}"])
    assert read(tmp_path / "slots" / "crossner", "test") == [
        {"domain": domain, "tokens": ["Ada", "tests"], "tags": ["B-person", "O"]}
        for domain in domains
    ]


def test_sgd_keeps_flat_turns_and_splits_by_dialogue(tmp_path):
    slot = {"slot": "time", "start": 3, "exclusive_end": 7}
    frame = {"service": "Alarm_1", "slots": [slot]}
    frames = [[frame], [frame, frame], [frame | {"slots": [slot, slot | {"slot": "date"}]}]]
    dialogues = [
        {"turns": [{"utterance": f"At 1:3{number}.", "frames": each} for each in frames]}
        for number in range(10)
    ]
    write(tmp_path / "train" / "dialogues_001.json", json.dumps(dialogues))
    main([str(tmp_path), f"sgd={tmp_path}"])
    train, dev, test = (read(tmp_path / "slots" / "sgd", part) for part in PARTS)
    assert [row["tokens"][3] for row in train + dev] == [f"3{number}" for number in range(9)]
    assert test == [
        {
            "domain": "Alarm",
            "service": "Alarm_1",
            "tokens": ["At", "1", ":", "39", "."],
            "tags": ["O", "B-time", "I-time", "I-time", "O"],
        }
    ]


def test_nothing_is_half_written_or_written_over(tmp_path):
    write(tmp_path / "wnut17train.conll", "Ada\tB-person\nruns\tO\n")
    with pytest.raises(SystemExit, match=r"emerging\.dev\.conll"):
        main([str(tmp_path), f"wnut17={tmp_path}"])
    assert not list((tmp_path / "slots").iterdir())
    mine = write(tmp_path / "slots" / "wnut17" / "train.jsonl", "mine")
    main([str(tmp_path), f"wnut17={tmp_path}"])
    assert mine.read_text() == "mine"


@pytest.mark.parametrize(("name", "message"), [("sgd", "sgd=PATH"), ("atis=x", "not one of")])
def test_bad_arguments(name, message, tmp_path, capsys):
    with pytest.raises(SystemExit):
        main([str(tmp_path), name])
    assert message in capsys.readouterr().err
