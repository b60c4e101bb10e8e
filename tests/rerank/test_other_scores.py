"""A hypothesis's scores besides the one that ranks it."""

from frustrating.rerank.annotation.conllu import Treebank
from frustrating.rerank.lists import ListsBuilder, Utterance


def test_other_scores_stay_with_their_hypotheses():
    builder = ListsBuilder(Treebank())
    builder.add(Utterance("", "a", ["a1"], [-1.0]))
    builder.add(Utterance("", "b", ["b1", "b2"], [-1.0, -2.0], other_scores=[{"lm": 3.0}, {}]))
    builder.add(Utterance("", "c"))
    builder.add(Utterance("", "a", ["a2"], [-5.0], other_scores=[{"am": 4.0, "lm": 0.0}]), 0)
    assert [each["hypotheses"] for each in builder.build()[::-1]] == [
        [{"text": "", "score": 0.0}],
        [{"text": "b1", "score": -1.0, "lm": 3.0}, {"text": "b2", "score": -2.0}],
        [{"text": "a1", "score": -1.0}, {"text": "a2", "score": -5.0, "lm": 0.0, "am": 4.0}],
    ]


def test_scores_past_the_hundredth_name_are_left_out_with_one_warning(caplog):
    builder = ListsBuilder(Treebank())
    for number in range(150):
        builder.add(Utterance("f:1", number, ["a"], [0.0], other_scores=[{f"s{number}": 1.0}]))
    assert list(builder.build().other_scores) == [f"s{number}" for number in range(100)]
    assert caplog.messages == ["f:1: Only the first 100 other scores are used, and not 's100'."]
