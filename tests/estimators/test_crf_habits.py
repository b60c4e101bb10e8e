"""What sklearn-crfsuite's users do beyond `fit` and `predict`, with it as the oracle."""

import pickle
from collections import OrderedDict
from itertools import product

import pytest
import sklearn_crfsuite
from sklearn_crfsuite.metrics import sequence_accuracy_score

from frustrating import CRF, FrustratingError

X = [[{"w": "a"}, {"w": "b"}], [{"w": "b"}, {"w": "a", "n": -0.1}, {"w": "c"}]] * 5
Y = [["A", "B"], ["B", "A", "C"]] * 5
TIGHT = {"epsilon": 1e-8, "delta": 1e-10, "min_freq": -1}


@pytest.mark.parametrize(
    "y",
    [Y, ["AB", "BAC"] * 5, [["", "city"], ["city", "", "\1"]] * 5],
    ids=["lists", "strings", "an empty label"],
)
def test_the_tagger_answers_as_crfsuites(y):
    ours, theirs = (kind(**TIGHT).fit(X, y) for kind in (CRF, sklearn_crfsuite.CRF))
    assert ours.predict(X) == list(map(list, y))
    assert ours.score(X, y) == 1
    assert ours.tagger_.labels() == theirs.tagger_.labels()
    assert ours.tagger_.tag(X[1]) == ours.tagger_.tag() == theirs.tagger_.tag(X[1])
    for path in product(ours.classes_, repeat=3):
        assert ours.tagger_.probability(path) == pytest.approx(
            theirs.tagger_.probability(path), abs=1e-5
        )
    ours.tagger_.set(X[0]), theirs.tagger_.set(X[0])
    for place in product(ours.classes_, range(2)):
        assert ours.tagger_.marginal(*place) == pytest.approx(
            theirs.tagger_.marginal(*place), abs=1e-5
        )


def test_an_empty_label_is_neither_unknown_nor_any_other(tmp_path):
    y = [["", "B-x"], ["B-x", "", None]] * 5
    CRF().fit(X, y, X, y).save(tmp_path / "crf")
    crf = CRF.load(tmp_path / "crf")
    assert (crf.classes_, crf.predict_single(X[0])) == (["", "B-x"], ["", "B-x"])
    assert [span[:3] for span in crf.predict_spans(X[:1])[0]] == [("x", 1, 2)]
    assert crf.score(X[:1], [["", ""]]) == 0.5
    assert CRF().fit(X[:1], [["", "\0"]]).predict(X[:1]) == [["", "\0"]]


def test_the_tagger_follows_the_model_and_its_domains():
    crf = CRF(mode="noadapt")
    assert crf.tagger_ is None
    crf.fit(X, Y).tagger_.set(X[0])
    assert pickle.loads(pickle.dumps(crf)).tagger_.tag(X[1]) == Y[1]
    crf.fit(X, [["O", "B-x"], ["B-y", "I-y", "O"]] * 5, domains=[1, 2] * 5)
    assert crf.tagger_.tag(X[0], domain=2) == crf.predict_single(X[0], 2)
    chances = {path: crf.tagger_.probability(path) for path in product(crf.classes_, repeat=2)}
    assert sum(chances.values()) == pytest.approx(1)
    assert chances["O", "I-y"] == chances["O", "B-x"] == crf.tagger_.marginal("B-x", 1) == 0


def test_the_tagger_names_mistakes():
    tagger = CRF().fit(X, Y).tagger_
    with pytest.raises(FrustratingError, match="no sentence yet"):
        tagger.marginal("A", 0)
    tagger.set(X[0])
    for call, message in [
        (lambda: tagger.marginal("a", 0), "Did you mean 'A'"),
        (lambda: tagger.marginal("A", 2), "no token 2"),
        (lambda: tagger.probability("AZ"), "Unknown label 'Z'"),
        (lambda: tagger.probability(["A"]), "2 tokens"),
    ]:
        with pytest.raises(FrustratingError, match=message):
            call()


@pytest.mark.parametrize("algorithm", ["lbfgs", "ap"])
def test_a_whole_number_may_be_a_float(algorithm):
    exact, loose = (CRF(algorithm, max_iterations=n).fit(X, Y) for n in (2, 2.0))
    assert exact.n_iter_ == loose.n_iter_ == 2


@pytest.mark.parametrize("penalty", [1e9, 1e30, 1e308])
def test_a_huge_domain_penalty_gives_union(penalty):
    daume = CRF(c2_domain=penalty).fit(X, Y, domains=["p", "p", "q", "q", "r"] * 2)
    assert daume.loss_ == pytest.approx(CRF().fit(X, Y).loss_, rel=1e-4)


@pytest.mark.parametrize("weight", [1e10, 1e30, 1e308])
def test_a_weight_that_would_drown_the_others_is_refused(weight):
    with pytest.raises(FrustratingError, match=r"sample_weight\[9\].*limit is 1e\+09"):
        CRF().fit(X, Y, sample_weight=[1] * 9 + [weight])
    assert CRF().fit(X, Y, sample_weight=[1e9] * 10).predict(X) == Y


def test_eli5_explains_the_weights():
    eli5 = pytest.importorskip("eli5")
    crf = CRF().fit(X, Y)
    [top] = eli5.sklearn_crfsuite.explain_weights_sklearn_crfsuite(crf, targets=["B"]).targets
    assert top.feature_weights.pos[0].weight == crf.state_features_["w:b", "B"]


@pytest.mark.parametrize("chosen", [slice(None), slice(0, None, 2), slice(0, 4, 2)])
def test_sequence_accuracy_is_as_on_sklearn_crfsuites_output(chosen):
    ours, theirs = (kind().fit(X, Y).predict(X[chosen]) for kind in (CRF, sklearn_crfsuite.CRF))
    assert sequence_accuracy_score(Y[chosen], ours) == sequence_accuracy_score(Y[chosen], theirs)


def test_a_reordered_dict_keeps_its_keys_with_their_values():
    token = OrderedDict(word="paris", pos="NNP")
    token.move_to_end("word")
    crf = CRF().fit([[token], [{"word": "in"}]], [["B-city"], ["O"]])
    assert set(crf.attributes_) == {"word:paris", "pos:NNP", "word:in"}
