"""A hypothesis's scores besides the one that ranks it."""

import random

import pytest

from frustrating import FrustratingError, Reranker
from frustrating.rerank.annotation.conllu import Treebank
from frustrating.rerank.lists import ListsBuilder, Utterance


def test_other_scores_stay_with_their_hypotheses(tmp_path):
    file, others = tmp_path / "lists", [{"am": 4.0, "lm": 0.0}]
    builder = ListsBuilder(Treebank())
    builder.add(Utterance("", "a", ["a1"], [-1.0], joins_within=file))
    builder.add(Utterance("", "b", ["b1", "b2"], [-1.0, -2.0], other_scores=[{"lm": 3.0}, {}]))
    builder.add(Utterance("", "c"))
    builder.add(Utterance("", "a", ["a2"], [-5.0], other_scores=others, joins_within=file))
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


def lists_told_by(score_of, count=60, seed=0, domains="x"):
    """Words and the recogniser tell nothing. `score_of` gets the errors and the domain."""
    chance, builder = random.Random(seed), ListsBuilder(Treebank())
    for number in range(count):
        words, domain = [f"w{chance.random()}" for _ in range(4)], domains[number % len(domains)]
        errors = chance.sample(range(4), 4)
        utterance = Utterance("", number, reference=" ".join(words), domain=domain)
        utterance.texts = [" ".join([*(w + "x" for w in words[:n]), *words[n:]]) for n in errors]
        utterance.scores = [0.0, -1.0, -2.0, -3.0]
        utterance.other_scores = [score_of(n, domain) | {"noise": chance.random()} for n in errors]
        builder.add(utterance)
    return builder.build()


@pytest.mark.parametrize("scale", [-1, 1e-9, 1e12])
def test_a_score_that_tells_the_best_is_learned_on_any_scale(scale, tmp_path):
    def score_of(errors, domain):
        return {"lm": scale * (100 - errors if errors < 3 else -1e10), "constant": 5.0}

    Reranker().fit(lists_told_by(score_of)).save(tmp_path / "model")
    reranker, unseen = Reranker.load(tmp_path / "model"), lists_told_by(score_of, seed=1)
    assert reranker.wer(unseen) == 0 < Reranker(passes=0).fit(unseen).wer(unseen)
    assert reranker.weights_["score lm"] * scale > 0
    assert "score constant" not in reranker.weights_


def test_one_update_by_hand():
    """The median is 10 and the gaps are -2 and 6, so the unit is 4. The oracle leads by 8."""
    builder, scores = ListsBuilder(Treebank()), [{"lm": 8.0}, {"lm": 10.0}, {"lm": 16.0}, {}]
    texts = ["b b", "b", "a", "c"]
    builder.add(Utterance("", 0, texts, [0.0, -1, -2, -3], "a", other_scores=scores))
    reranker = Reranker("W(1)", passes=1, score_weight=1).fit(builder.build())
    assert reranker.weights_ == {"score lm": 2, "W(1) a": 1, "W(1) b": -2}


@pytest.mark.parametrize("mode", ["daume", "noadapt"])
def test_a_domain_has_its_own_weight(mode):
    def lists(seed):
        return lists_told_by(lambda n, domain: {"lm": n if domain == "x" else -n}, 200, seed, "xy")

    reranker = Reranker(mode=mode).fit(lists(0))
    assert reranker.wer(lists(1)) < 3 < 20 < Reranker().fit(lists(0)).wer(lists(1))
    assert reranker.weights_["x: score lm"] < 0 < reranker.weights_["y: score lm"]


def test_a_score_that_training_always_had_must_be_given():
    always = Reranker().fit(lists_told_by(lambda n, _: {"lm": -n}))
    with pytest.raises(FrustratingError, match="utterance 1 has no 'lm'"):
        always.predict([[("a", 0)], [("a", 0), ("b", -1)]])
    sometimes = Reranker().fit(lists_told_by(lambda n, _: {"lm": -n} if n < 3 else {}))
    assert len(sometimes.predict(lists_told_by(lambda n, _: {}))) == 60
