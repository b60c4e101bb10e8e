import gzip
import json

import pytest

from frustrating.corpus.reading import data_files, read_corpus, read_parts
from frustrating.errors import DataError, SettingError
from frustrating.options.reading import ReadOptions

CONLL = "call\tO\nhome\tB-x\n"


def layout(folder, **options):
    parts = read_parts(folder, ReadOptions(**options))
    return {name: " ".join(part.domains) for name, part in parts.items()}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("train.txt valid.txt test.txt", dict.fromkeys(["train", "dev", "test"], "default")),
        ("eng.train eng.testa eng.testb", dict.fromkeys(["train", "dev", "test"], "default")),
        ("x17train.conll y.test.annotated", {"train": "default", "test": "default"}),
        ("train/train.txt test/test.txt", {"train": "default", "test": "default"}),
        ("train-00-of-02.txt train-01-of-02.txt", {"train": "default default"}),
        ("a_train.conll b_train.conll a_test.conll", {"train": "a b", "test": "a"}),
        ("train_a.txt train_b_c.txt", {"train": "a b_c"}),
        ("GetWeatherTrain.txt PlayTrain.txt", {"train": "GetWeather Play"}),
        ("a/train.txt b/train.txt b/eval.txt", {"train": "a b", "dev": "b"}),
        ("v1/Train/a.txt v1/Train/b.txt v1/Test/a.txt", {"train": "a b", "test": "a"}),
        ("a/1.txt a/2.txt b/1.txt", {"all": "a a b"}),
        ("latest/x.txt devices/x.txt contest.txt", {"all": "contest devices latest"}),
        ("BookTrainTicket.txt Media_1.txt Media_2.txt", {"all": "BookTrainTicket Media_1 Media_2"}),
        ("train_times.txt weather.txt test_drive.txt music.txt", None),
        ("data.txt notice.conll", {"all": "data notice"}),
        ("hotel/test.txt train/test.txt", {"test": "hotel train"}),
        ("hotel_test.txt train_test.txt", {"test": "hotel train"}),
        ("test/hotel.txt test/train.txt", {"test": "hotel train"}),
        ("train.txt README.md LICENSE .DS_Store a.model .git/x", {"train": "default"}),
    ],
)
def test_names_give_parts_and_domains(write, tmp_path, caplog, files, expected):
    for name in files.split():
        write(name, CONLL)
    if expected is None:
        with pytest.raises(DataError, match="as no part"):
            layout(tmp_path)
    else:
        assert layout(tmp_path) == expected
    assert not caplog.text


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ("train.conll train.txt", "same data twice"),
        ("train.conll train.conll.gz", "same data twice"),
        ("conll/train.conll tsv/train.tsv", "same data twice"),
        ("train.txt train_small.txt", "Both .* are named as the train part"),
        ("hotel.txt taxi.txt train.txt", "as no part"),
        ("README.md", "no data files"),
        ("train.spacy", "save it as CSV or JSON"),
    ],
)
def test_ambiguous_folders_are_errors(write, tmp_path, files, message):
    for name in files.split():
        write(name, CONLL)
    with pytest.raises(DataError, match=message):
        layout(tmp_path)


def test_format_chooses_between_twins(write, tmp_path):
    write("train.conll", CONLL)
    write("train.jsonl", "not read")
    assert layout(tmp_path, format="conll") == {"train": "default"}


def test_a_stray_file_is_left_out_aloud(write, tmp_path, caplog):
    for name in ("train.conll", "test.conll", "notes.txt"):
        write(name, CONLL)
    assert list(layout(tmp_path)) == ["train", "test"]
    assert "notes.txt" in caplog.text


@pytest.mark.parametrize("labels", ["O\nB-x\nI-x\n", "O\t0\nB-x\t1\n", "0 O\n1 B-x\n"])
def test_a_list_of_labels_is_left_out_and_aloud_unless_there_are_parts(
    write, tmp_path, caplog, labels
):
    for name in ("parted/train.txt", "whole/a.txt", "whole/b.txt"):
        write(f"{name.partition('/')[0]}/classes.txt", labels)
        write(name, CONLL)
    assert layout(tmp_path / "parted") == {"train": "default"}
    assert not caplog.text
    assert layout(tmp_path / "whole") == {"all": "a b"}
    assert "classes.txt" in caplog.text


def test_a_single_file_is_unsplit_whatever_its_name(write):
    assert list(read_parts(write("test.conll", CONLL), wanted=["train"])) == ["all"]


def test_only_wanted_parts_are_read(write, tmp_path):
    write("train.conll", CONLL)
    write("test.jsonl", "broken")
    assert list(read_parts(tmp_path, wanted=["train", "dev"])) == ["train"]
    with pytest.raises(DataError, match="no dev sentences, only train and test"):
        read_corpus(tmp_path, "valid")


def test_a_field_gives_the_part(write):
    rows = [{"tokens": [part], "tags": ["O"], "split": part} for part in ("test", "Validation")]
    path = write("a.json", json.dumps(rows))
    assert read_corpus(path, "dev").tokens == [["Validation"]]
    with pytest.raises(SettingError, match="Choose one with part="):
        read_corpus(path)


def test_a_name_overrules_a_field_aloud(write, tmp_path, caplog):
    write("train.jsonl", '{"tokens": ["a"], "tags": ["O"], "split": "test"}')
    assert list(read_parts(tmp_path)) == ["train"]
    assert "A field says test" in caplog.text


def test_parts_share_one_scheme(write, tmp_path):
    write("train.conll", "a\tS-x\n")
    write("test.conll", "a\tO\n")
    assert [part.scheme.name for part in read_parts(tmp_path).values()] == ["iobes", "iobes"]


def test_a_domain_field_beats_the_name_and_the_name_beats_an_intent(write, tmp_path):
    write("a.jsonl", '{"tokens": ["a"], "tags": ["O"], "domain": "field"}')
    write("b.jsonl", '{"tokens": ["a"], "tags": ["O"], "intent": "intent"}')
    assert layout(tmp_path) == {"all": "field b"}


def test_a_link_back_to_the_folder_is_followed_once(write, tmp_path):
    write("train.conll", CONLL)
    (tmp_path / "loop").symlink_to(tmp_path)
    assert layout(tmp_path) == {"train": "default"}


def test_data_files(write, tmp_path):
    names = ["test.conll", "train/label", "train/seq.in", "train/seq.out"]
    paths = [write(name, "") for name in names]
    write("README.md", "")
    assert sorted(data_files(tmp_path)) == paths
    assert sorted(data_files(paths[2])) == paths[1:]


@pytest.mark.parametrize(
    ("name", "respell", "encoding"),
    [
        ("travel.md.gz", lambda text: gzip.compress(text.encode()), None),
        ("travel.md", lambda text: text.replace("\n", "\r"), None),
        ("travel.md", lambda text: text.replace("##", " ##"), None),
        ("travel.md", lambda text: text.encode("cp1252"), "cp1252"),
        ("travel.md", lambda text: text.encode("utf-16"), "utf-16"),
    ],
)
def test_rasa_markdown_is_found_however_it_is_saved(write, name, respell, encoding):
    write("data/nlu.md", "## intent:call\n- call [home](place)\n".encode(encoding or "utf-8"))
    write("data/notes.md", "Café notes\n".encode("cp1252"))
    path = write(f"data/{name}", respell("# Trips\n## intent:go\n- to [Malmö](city)\n"))
    corpus = read_corpus(path.parent, encoding=encoding)
    assert corpus.tokens == [["call", "home"], ["to", "Malmö"]]


def test_a_lookup_file_of_the_test_part_is_not_learned_from(write, caplog):
    for part, city in (("train", "Oslo"), ("test", "Bergen")):
        write(f"data/{part}/nlu.yml", f"nlu:\n- intent: go\n  examples: |\n    - to [{city}](c)\n")
        path = write(f"data/{part}/lists.yml", f"nlu:\n- lookup: c\n  examples: |\n    - {city}\n")
    assert read_corpus(path.parents[1], "train").gazetteers == {"c": ["Oslo"]}
    assert f"Left out {path}" in caplog.text


def test_a_file_beside_seq_in_is_left_out_aloud(write, tmp_path, caplog):
    write("train/seq.in", "call home\n")
    write("train/seq.out", "O B-x\n")
    write("train/more.conll", CONLL)
    assert len(read_corpus(tmp_path, "train")) == 1
    assert "more.conll. A folder with a seq.in" in caplog.text
