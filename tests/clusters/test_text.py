import gzip
import random
import tracemalloc

import pytest

from benchmarks.clustering import mutual_information, read_tokens
from frustrating.clusters import text
from frustrating.clusters.brown import brown_clusters
from frustrating.clusters.paths import read_paths
from frustrating.clusters.text import cluster
from frustrating.corpus.column import Column
from frustrating.errors import DataError, SettingError


def random_sentences(n_sentences):
    rng = random.Random(0)
    words = [f"w{number**3}" for number in range(40)]
    return [rng.choices(words, range(1, 41), k=rng.randint(0, 9)) for _ in range(n_sentences)]


def write(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def lines(sentences):
    return "\n".join(map(" ".join, sentences))


def test_files_and_sentences_give_the_same_clusters(tmp_path):
    sentences = random_sentences(200)
    expected = brown_clusters(Column.of(sentences, "sentences"), 5)
    first = write(tmp_path / "a.txt", "\ufeff" + lines(sentences[:80]).replace("\n", "\r\n"))
    second = write(tmp_path / "b.txt.gz", gzip.compress(lines(sentences[80:]).encode()))
    assert cluster([first, str(second)], 5) == expected
    assert cluster(iter(sentences), 5) == expected


@pytest.mark.parametrize("piece", [7, 8, 13])
def test_where_pieces_and_batches_end_changes_nothing(tmp_path, monkeypatch, piece):
    source = write(tmp_path / "text", lines(random_sentences(100)))
    cluster(source, 5, output=tmp_path / "whole")
    monkeypatch.setattr(text, "_PIECE_CHARACTERS", piece)
    monkeypatch.setattr(text, "_BATCH_TOKENS", piece)
    monkeypatch.setattr(text, "_CACHED_CHUNKS", piece)
    cluster(source, 5, output=tmp_path / "cut")
    assert (tmp_path / "cut").read_text() == (tmp_path / "whole").read_text()


@pytest.mark.parametrize(
    ("unit", "tokenizer", "repeats"),
    [("call home now ", "whitespace", 20_000), ("打電話", "characters", 16_000)],
)
def test_memory_does_not_grow_with_one_long_line(tmp_path, monkeypatch, unit, tokenizer, repeats):
    """Even the shorter line fills the file's buffer, of 128 KiB."""
    monkeypatch.setattr(text, "_PIECE_CHARACTERS", 200)
    monkeypatch.setattr(text, "_BATCH_TOKENS", 200)
    cluster(write(tmp_path / "warm-up", unit), 1, tokenizer=tokenizer)

    def peak(times):
        source = write(tmp_path / "text", unit * times)
        tracemalloc.start()
        try:
            assert len(cluster(source, 1, tokenizer=tokenizer)) == 3
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(2 * repeats) - peak(repeats) < 4 * 3 * repeats / 2  # half the added tokens' ids


def test_words_are_split_and_lower_cased_as_the_tagger_does(tmp_path):
    source = write(tmp_path / "text", "IŞIK, ışık İzmir cafe\u0301 CAFÉ\n")
    assert set(cluster(source, 2, language="turkish")) == {"ışık", ",", "izmir", "café"}
    assert "işik," in cluster(source, 2, tokenizer="whitespace")


def test_given_tokens_are_lower_cased_but_not_split():
    assert set(cluster([["New York", "a,b"]], 2)) == {"new york", "a,b"}


def test_the_output_holds_the_result_and_the_counts(tmp_path):
    paths = cluster([["a", "b", "A", "rare"], ["b", "a"]], 2, output=tmp_path / "out", min_count=2)
    assert (tmp_path / "out").read_text() == "0\ta\t3\n1\tb\t2\n"
    assert read_paths(tmp_path / "out") == paths


def test_progress_covers_counting_and_clustering():
    reports = []
    cluster([["a", "b", "c"]], 2, progress=lambda *report: reports.append(report))
    assert reports == [("Counted 3 tokens", 0, 0), ("Clustering", 4, 4)]


def test_fewer_words_than_clusters_is_reported(caplog):
    assert cluster([["a", "b"]], 10) == {"a": "0", "b": "1"}
    assert "only 2 words" in caplog.text


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (None, "texts must be files or a list of sentences"),
        ([["a"], 3], r"texts\[1\] must be a file or a list of strings"),
        ([["a", None]], r"texts\[0\] must be"),
        ([["a", ["b"]]], r"texts\[0\] must be"),
        ([{"a", "b"}], r"texts\[0\] must be"),
        (["call home"], "Can't read call home"),
        ([[]], "no words"),
    ],
)
def test_wrong_shapes_are_refused(texts, message):
    with pytest.raises(DataError, match=message):
        cluster(texts, 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a b\ncaf\xe9\n", "text:2: This is not UTF-8"),
        ("a b".encode("utf-16-le"), "text:1: This is not UTF-8"),
        (gzip.compress(b"a b c", mtime=0)[:-6], "gzip file is damaged"),
    ],
)
def test_unreadable_files_are_refused(tmp_path, content, message):
    with pytest.raises(DataError, match=message):
        cluster(write(tmp_path / "text", content), 2)


def test_a_bad_output_is_refused_before_the_text_is_read(tmp_path):
    sentences = iter([["a"]])
    with pytest.raises(SettingError, match="no folder"):
        cluster(sentences, 2, output=tmp_path / "missing" / "paths")
    assert list(sentences) == [["a"]]


def test_state_of_the_union_reaches_the_target_information(public_data):
    tokens = read_tokens([public_data / "text" / "en-sotu.txt.gz"])
    assert mutual_information(tokens, cluster([tokens], 200)) >= 1.655
