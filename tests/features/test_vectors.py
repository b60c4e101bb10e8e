import numpy as np
import pytest

from frustrating import FrustratingError, Tagger
from frustrating.features.vectors import read_vectors

CLEAN = "rome 1 0.1 0\noslo 0.9 0 0.1\nsleep -1 0.5 0\nwork -0.9 0.4 0.1\n"


def read(tmp_path, text):
    (tmp_path / "vectors.txt").write_bytes(text.encode())
    return read_vectors(tmp_path / "vectors.txt")


@pytest.mark.parametrize(
    "text",
    [
        "4 3\n" + CLEAN.replace("\n", " \n"),
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace(" ", "\t").upper(),
        CLEAN + "Rome 5 5 5\n",
    ],
)
def test_the_usual_forms_read_alike(tmp_path, text):
    clean, other = read(tmp_path, CLEAN), read(tmp_path, text)
    assert other.words == clean.words == ["rome", "oslo", "sleep", "work"]
    assert other.values.tolist() == clean.values.tolist()


def test_a_word_may_hold_spaces(tmp_path):
    assert read(tmp_path, CLEAN + ". . . 1 2 3\n\u00a0 1 2 3\n").words[4:] == [". . .", "\u00a0"]


@pytest.mark.parametrize("line", ["bad 1 2", "bad 0.5 2 3 4", "bad 1 nan 3", "bad 1,5 2 3", "bad"])
def test_a_bad_line_is_named(tmp_path, line):
    with pytest.raises(FrustratingError, match=r"vectors\.txt:5: Expected a word and 3"):
        read(tmp_path, CLEAN + line)


def test_long_vectors_are_shortened_and_clusters_follow_them(tmp_path):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(2, 300))[np.arange(200) % 2] + rng.normal(0, 0.3, (200, 300))
    vectors = read(
        tmp_path, "".join(f"w{n} {' '.join(map(str, row))}\n" for n, row in enumerate(points))
    )
    assert vectors.values.shape == (200, 50)
    first_bits = "".join(path[0] for path in vectors.cluster_paths().values())
    assert first_bits in ("01" * 100, "10" * 100)


@pytest.mark.parametrize("features", ["vector[0]", "vector_cluster(1)[0]", "default"])
def test_words_unseen_in_training_benefit(tmp_path, features):
    read(tmp_path, CLEAN)
    tagger = Tagger(features=features, vectors=tmp_path / "vectors.txt")
    tagger.fit([["rome"], ["sleep"]] * 5, [["B-city"], ["O"]] * 5)
    assert tagger.predict([["Oslo"], ["work"]]) == [["B-city"], ["O"]]
