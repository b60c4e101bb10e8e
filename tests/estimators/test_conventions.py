"""Both estimators inside scikit-learn's tools."""

import copy
import logging
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sklearn
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict

from benchmarks.plain_script import features as plain_features
from frustrating import CRF, FrustratingError, Tagger, span_f1, span_f1_scorer, with_domains

FOLDS = KFold(2, shuffle=True, random_state=0)


@pytest.fixture(params=["Tagger", "CRF"])
def case(request, train):
    if request.param == "Tagger":
        return Tagger(max_iterations=15), train.tokens, train.tags, train.domains
    return CRF(max_iterations=15), [*map(plain_features, train.tokens)], train.tags, train.domains


def by_hand(estimator, X, y, domains):
    """Each sentence's held-out prediction, and the mean of the folds' span F1."""
    predicted, scores = [None] * len(y), []
    for known, held in FOLDS.split(y):
        fitted = clone(estimator).fit(
            [X[n] for n in known], [y[n] for n in known], domains=[domains[n] for n in known]
        )
        for n in held:
            predicted[n] = fitted.predict_single(X[n], domains[n])
        scores.append(span_f1([y[n] for n in held], [predicted[n] for n in held]))
    return predicted, np.mean(scores)


def test_domains_reach_fit_and_scoring(case):
    estimator, X, y, domains = case
    predicted, score = by_hand(estimator, X, y, domains)
    assert list(cross_val_predict(estimator, with_domains(X, domains), y, cv=FOLDS)) == predicted

    search = GridSearchCV(
        estimator, {"c2": [1, 1000]}, scoring=span_f1_scorer, cv=FOLDS, error_score="raise"
    )
    assert search.fit(with_domains(X, domains), y).best_score_ == pytest.approx(score)
    with sklearn.config_context(enable_metadata_routing=True):
        assert search.fit(X, y, domains=domains).best_score_ == pytest.approx(score)
        assert search.set_params(scoring=None).fit(X, y, domains=domains).best_params_ == {"c2": 1}


def test_clone_pickle_and_not_fitted(case):
    estimator, X, y, domains = case
    assert estimator.fit(X, y, domains=domains) is estimator
    predicted = estimator.predict(X, domains)
    assert isinstance(predicted, list)
    assert {type(tags) for tags in predicted} == {list}
    carried = pickle.loads(pickle.dumps(with_domains(X, domains)))
    assert pickle.loads(pickle.dumps(estimator)).predict(carried) == predicted
    fresh = clone(estimator)
    assert fresh.get_params() == estimator.get_params()
    assert not hasattr(fresh, "classes_")
    for use in (
        lambda: fresh.predict(X),
        lambda: fresh.predict_marginals(X),
        lambda: fresh.save("m"),
    ):
        with pytest.raises(NotFittedError):
            use()


def test_one_model_serves_many_threads(case):
    estimator, X, y, domains = case
    expected = clone(estimator).fit(X, y, domains=domains).predict(list(X) * 4, domains * 4)
    estimator.fit(X, y, domains=domains)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(estimator.predict_single, list(X) * 4, domains * 4)) == expected


def test_a_missing_or_unknown_domain_lists_the_near_names(case):
    estimator, X, y, domains = case
    estimator.fit(X, y, domains=domains)
    if isinstance(estimator, CRF):  # a Tagger guesses
        with pytest.raises(FrustratingError, match=r"needs a domain.*'calendar'"):
            estimator.predict(X)
    with pytest.raises(
        FrustratingError, match=r"Sentence 1: unknown domain 'Wether'. Did you mean 'weather'"
    ):
        estimator.predict(X[:2], ["taxi", "Wether"])
    with pytest.raises(FrustratingError, match="2 sentences but 1 domains"):
        estimator.predict(X[:2], ["taxi"])


def test_the_library_logs_and_never_prints(capfd, caplog):
    with caplog.at_level(logging.INFO):
        for algorithm in ("lbfgs", "ap"):
            CRF(algorithm, verbose=True, max_iterations=3).fit([[["a"], ["b"]]], [["A", "B"]])
        Tagger(engine="crfsuite").fit([["a", "b"]], [["O", "B-x"]])
    assert "iteration 3" in caplog.text
    assert capfd.readouterr() == ("", "")


def test_columns_travel_with_the_sentences():
    X = with_domains([["a", "b"]] * 4, None, {"pos": [["N", "D"], ["D", "N"]] * 2})
    y = [["B-x", "O"], ["O", "B-x"]] * 2
    assert list(cross_val_predict(Tagger(features="pos[0]"), X, y, cv=2)) == y


def test_a_tagger_pickled_before_the_lstm_options_still_works(daume, test):
    old = copy.copy(daume)
    for name in (
        "epochs",
        "hidden_size",
        "dropout",
        "learning_rate",
        "batch_size",
        "seed",
        "device",
    ):
        delattr(old, name)
    opened = pickle.loads(pickle.dumps(old))
    assert opened.predict(test.tokens, test.domains) == daume.predict(test.tokens, test.domains)
    assert opened.get_params() == daume.get_params()
