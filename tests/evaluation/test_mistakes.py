import numpy as np

from frustrating import Corpus
from frustrating.evaluation.mistakes import (
    count_confusions,
    only_right_in,
    sample_sentences,
    tagged_pieces,
)
from frustrating.evaluation.scores import score_tags

WORDS = [list("abc"), list("defg"), list("hi"), list("hi")]
GOLD = [["B-x", "I-x", "B-y"], ["B-x", "O", "O", "B-y"], ["B-x", "O"], ["B-x", "O"]]
GUESS = [["O", "B-x", "B-z"], ["O", "B-z", "I-z", "B-y"], ["B-x", "O"], ["B-x", "B-z"]]
TEST, PERFECT, FLAWED = Corpus.of(WORDS, GOLD), score_tags(GOLD, GOLD), score_tags(GOLD, GUESS)


def test_confusions():
    assert {str(confusion): n for confusion, n in count_confusions(FLAWED).items()} == {
        "x with wrong edges": 1,
        "y taken for z": 1,
        "x missed": 1,
        "z found where no slot is": 2,
    }
    assert not count_confusions(PERFECT)


def test_a_sentence_is_right_only_without_any_mistake():
    assert only_right_in(PERFECT, FLAWED).tolist() == [0, 1, 3]
    assert only_right_in(FLAWED, PERFECT).tolist() == []


def test_examples_are_different_sentences():
    assert sample_sentences(TEST, np.array([1, 2, 3]), 5, seed=0) == [1, 2]


def test_pieces():
    assert [piece[:2] for piece in tagged_pieces(TEST, FLAWED, 1)] == [
        ("d", None),
        ("e f", "z"),
        ("g", "y"),
    ]
