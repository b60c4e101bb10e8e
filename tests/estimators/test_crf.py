"""`CRF` against sklearn-crfsuite, which it stands in for."""

import inspect
import pickle
import random

import numpy as np
import pycrfsuite
import pytest
import sklearn_crfsuite

from frustrating import CRF, FrustratingError, augment, with_domains

X = [[{"w": "a"}, {"w": "b"}], [{"w": "b"}, {"w": "a"}, {"w": "a"}]] * 5
Y = [["A", "B"], ["B", "A", "A"]] * 5
TIGHT = {"epsilon": 1e-8, "delta": 1e-10}


def dicts(tokens):
    return [
        {
            "bias": 1.0,
            "word": word.lower(),
            "title": word.istitle(),
            "length": len(word) / 4,
            "left": {"word": tokens[i - 1] if i else "", "ends": [word[-1], word[-1], word[-2:]]},
            "letters": set(word[:2]),
        }
        for i, word in enumerate(tokens)
    ]


@pytest.fixture(scope="module")
def data(train):
    chosen = random.Random(0).sample(range(len(train)), 120)
    return [
        [column[n] for n in chosen]
        for column in ([*map(dicts, train.tokens)], train.tags, train.domains)
    ]


def test_takes_the_same_arguments_in_the_same_order():
    theirs = list(inspect.signature(sklearn_crfsuite.CRF).parameters)
    assert list(inspect.signature(CRF).parameters)[: len(theirs)] == theirs


def test_crfsuites_known_optimum():
    crf = CRF(c2=1).fit(X, Y)
    assert crf.loss_ == pytest.approx(9.063432, abs=1e-6)
    assert crf.state_features_ == pytest.approx(
        {("w:a", "A"): 1.427002, ("w:b", "B"): 1.121541}, abs=1e-4
    )
    assert crf.transition_features_["A", "B"] == pytest.approx(0.272810, abs=1e-4)
    assert (crf.classes_, crf.attributes_, crf.num_attributes_) == (["A", "B"], ["w:a", "w:b"], 2)
    assert crf.score(X, [["A", "A"], ["B", "A", None]] * 5) == 0.75


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"c1": 0.1, "c2": 0.1, "all_possible_transitions": True},
        {"c1": 1.0, "c2": 0.01},
        {"min_freq": 2.5},
        {"all_possible_states": True},
        {"min_freq": 2, "all_possible_states": True, "all_possible_transitions": True},
    ],
    ids=str,
)
def test_reaches_crfsuites_optimum(data, options):
    x, y, _ = data
    ours = CRF(**options, **TIGHT).fit(x, y)
    theirs = sklearn_crfsuite.CRF(**options, **TIGHT).fit(x, y)
    assert ours.loss_ == pytest.approx(theirs.training_log_.last_iteration["loss"], rel=1e-6)
    assert ours.classes_ == theirs.classes_
    for name in ("state_features_", "transition_features_"):
        mine, expected = getattr(ours, name), getattr(theirs, name)
        assert (
            max(abs(mine.get(key, 0) - expected.get(key, 0)) for key in {*mine, *expected}) < 0.01
        )


def test_daume_is_crfsuite_on_augmented_features(data):
    x, y, domains = data
    ours = CRF(**TIGHT).fit(x, y, domains=domains)
    theirs = sklearn_crfsuite.CRF(**TIGHT).fit(augment(x, domains), y)
    assert ours.state_features_ == pytest.approx(theirs.state_features_, abs=1e-3)


def test_a_domain_penalty_is_a_scaled_copy(data):
    """Finkel and Manning's penalty: c2_domain = 4 is the same as copies of half the value."""
    x, y, domains = data
    x = [[[token["word"], "bias"] for token in sentence] for sentence in x]
    halved = [
        [dict(zip(token, [1, 1, 0.5, 0.5], strict=False)) for token in sentence]
        for sentence in augment([[[f"w={w}", b] for w, b in s] for s in x], domains)
    ]
    theirs = sklearn_crfsuite.CRF(**TIGHT).fit(halved, y).training_log_.last_iteration["loss"]
    assert CRF(c2_domain=4, **TIGHT).fit(x, y, domains=domains).loss_ == pytest.approx(
        theirs, rel=1e-6
    )


@pytest.mark.parametrize("algorithm", ["ap", "pa", "arow", "l2sgd"])
def test_other_algorithms_go_to_crfsuite(data, algorithm):
    x, y, domains = data
    crf = CRF(algorithm, max_iterations=15).fit(x, y, domains=domains)
    assert crf.score(x, y, domains) > 0.8
    assert any(name.startswith("@places|") for name in crf.attributes_)


def test_a_crfsuite_model_tags_the_same(data, test, tmp_path):
    path = tmp_path / "old.crfsuite"
    theirs = sklearn_crfsuite.CRF(c1=0.3, model_filename=str(path)).fit(*data[:2])
    unseen = [dicts(tokens[::-1]) for tokens in test.tokens]
    for ours in (CRF.from_crfsuite(path), CRF(model_filename=path)):
        assert ours.predict(unseen) == list(theirs.predict(unseen))
    for mine, expected in zip(
        ours.predict_marginals_single(unseen[0]),
        theirs.predict_marginals_single(unseen[0]),
        strict=True,
    ):
        assert mine == pytest.approx(expected)


def test_a_damaged_crfsuite_model_is_an_error_or_a_model(tmp_path):
    path = tmp_path / "old.crfsuite"
    sklearn_crfsuite.CRF(model_filename=str(path)).fit(X, Y)
    whole = path.read_bytes()
    for size in range(0, len(whole), 37):
        path.write_bytes(whole[:size])
        with pytest.raises(FrustratingError, match=r"old\.crfsuite"):
            CRF.from_crfsuite(path)
    refused = 0
    for at in range(300):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x81]) + whole[at + 1 :])
        try:
            CRF.from_crfsuite(path).predict(X)
        except FrustratingError:
            refused += 1
    assert refused > 50


def test_every_feature_form_means_the_same():
    expected = CRF().fit(X, Y).state_features_
    forms = [
        lambda w: [f"w:{w}"],
        lambda w: {f"w:{w}"},
        lambda w: {f"w:{w}": True},
        lambda w: {f"w:{w}": np.float32(1)},
        lambda w: {"w": {w: 1}},
        lambda w: {"w": (w,)},
        lambda w: {b"w": w.encode()},
        lambda w: {"w": {w: 0.25}, f"w:{w}": 0.75},
    ]
    for form in forms:
        sentences = ((form(token["w"]) for token in sentence) for sentence in X)
        assert CRF().fit(sentences, iter(Y)).state_features_ == pytest.approx(expected)


def test_an_item_sequence_is_refused_because_it_hides_repeats():
    sequence = pycrfsuite.ItemSequence([["a", "a"]])
    assert sequence.items() == [{"a": 1.0}]
    with pytest.raises(FrustratingError, match=r"X\[0\] is an ItemSequence"):
        CRF().fit([sequence], [["A"]])


def test_a_vector_is_a_feature_per_dimension():
    vectors = {"a": np.array([-1.0, 0.5]), "b": np.array([2.0, -3.0])}
    ours = CRF().fit([[{"v": vectors[t["w"]]} for t in s] for s in X], Y)
    spelt = [[{f"v:{n}": v for n, v in enumerate(vectors[t["w"]])} for t in s] for s in X]
    theirs = sklearn_crfsuite.CRF(min_freq=-1e9).fit(spelt, Y)
    assert ours.state_features_ == pytest.approx(theirs.state_features_, abs=1e-3)


@pytest.mark.parametrize("size", [1e-300, 1000, -1000, 1e12, 1e300])
def test_values_of_any_size_train_and_give_probabilities(size):
    everywhere = [[token | {"size": size * (1 + n)} for n, token in enumerate(s)] for s in X]
    once = [[X[0][0] | {"size": size}, X[0][1]], *X[1:]]
    for x in (everywhere, once):
        crf = CRF().fit(x, Y)
        assert crf.predict(x) == Y
        assert crf.loss_ <= 9.0635
        for token in crf.predict_marginals_single([{"w": "a", "size": 1e300}, {"size": -1e9}]):
            assert sum(token.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    "value",
    [float("nan"), float("inf"), None, np.array([1, np.nan]), 10**400, object()],
    ids=lambda v: type(v).__name__,
)
def test_a_bad_value_names_sentence_token_and_key(value):
    bad = [X[0], [{"w": "a"}, {"w": "a"}, {"w": "b", "odd": value}]]
    with pytest.raises(FrustratingError, match=r"X\[1\]\[2\].*'odd"):
        CRF().fit(bad, Y[:2])
    with pytest.raises(FrustratingError, match=r"X\[1\]\[2\].*'odd"):
        CRF().fit(X, Y).predict(bad)


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (X, Y[:1], "10 sentences but 1 lists in y"),
        (X[:2], [["A", "B"], ["A"]], r"Sentence 1 has 3 tokens, but y\[1\] has 1"),
        ([["call", "home"]], [["A", "B"]], r"X\[0\]\[0\].*dict or a list"),
        (X[0], Y[0], r"X\[0\] must be a list"),
        (X[:1], [7], r"y\[0\] must be a list"),
        (X[:1], 7, "y must be a list"),
        (X[:1], [[1, 2]], r"y\[0\]\[0\] must be a string"),
        ([], [], "no sentences"),
        ([[]], [[]], "no sentences"),
        (X[:1], [[None, None]], "nothing to learn"),
    ],
)
def test_wrong_shapes_name_the_place(x, y, message):
    with pytest.raises(FrustratingError, match=message):
        CRF().fit(x, y)


@pytest.mark.parametrize(
    "options",
    [
        *({"c2": value} for value in (-1, "abc", float("nan"), float("inf"))),
        *({"c1": -0.1}, {"max_iterations": 0}, {"max_iterations": 1.5}, {"num_memories": 0}),
        *({"algorithm": "adam"}, {"mode": "dame"}, {"linesearch": "exact"}, {"n_jobs": 0}),
        *({"c1": 0.1, "algorithm": "ap"}, {"gamma": 1}, {"c": -1, "algorithm": "pa"}),
        {"all_possible_states": "no"},
    ],
    ids=str,
)
def test_bad_settings_are_errors(options):
    with pytest.raises(FrustratingError, match=next(iter(options)).removeprefix("n_")):
        CRF(**options).fit(X, Y)


def test_any_string_stays_itself():
    odd = ["a\x00b", "a\x00c", "a:b", "a\nb", "a\tb", "a --> b", "", " ", "\ud800", "@x|a", "@@x|a"]
    x, y = [[[name]] for name in odd] * 3, [[f"<{name}>"] for name in odd] * 3
    for algorithm in ("lbfgs", "ap"):
        crf = CRF(algorithm).fit(x, y)
        assert crf.predict(x) == y
        assert set(crf.state_features_) <= {(name, f"<{name}>") for name in odd}
    assert len(CRF().fit(x, y, domains=["x", "y", "z"] * 11).state_features_) == 4 * len(odd)


def test_tokens_without_features_and_empty_sentences():
    crf = CRF().fit([[{}, {}], []], [["A", "B"], []])
    assert crf.predict([[], [{}, {"new": 1}]]) == [[], ["A", "B"]]
    assert crf.predict([]) == []
    assert crf.predict_marginals([[]]) == [[]]


def test_the_mask_forbids_only_what_training_never_saw():
    x = [[["in"], ["new"], ["york"]]] * 20
    bio = CRF().fit(x, [["O", "B-city", "I-city"]] * 20)
    assert bio.predict_single([["in"], ["york"], ["york"]]) == ["O", "B-city", "I-city"]
    assert bio.predict_marginals_single([["york"]])[0]["I-city"] == 0
    iob1 = CRF().fit(x, [["O", "I-city", "I-city"]] * 20)
    assert iob1.predict_single([["in"], ["york"]]) == ["O", "I-city"]
    sloppy = CRF().fit(
        [*x, [["in"], ["york"]]], [["O", "B-city", "I-city"]] * 20 + [["O", "I-city"]]
    )
    assert sloppy.predict_n_best([[["in"], ["york"]]], 1, pinned=[["O", "I-city"]])[0][0][
        1
    ] == pytest.approx(1)


def test_a_failed_fit_keeps_the_model_and_its_file(tmp_path):
    crf = CRF(model_filename=tmp_path / "crf.model").fit(X, Y)
    saved = (tmp_path / "crf.model").read_bytes()
    assert crf.size_ == len(saved)
    with pytest.raises(FrustratingError):
        crf.fit(X, Y[:3])
    assert crf.predict(X) == CRF(model_filename=tmp_path / "crf.model").predict(X) == Y
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [saved]
    with pytest.raises(FrustratingError, match="no folder"):
        CRF(model_filename=tmp_path / "missing" / "crf.model").fit(None, None)


@pytest.mark.parametrize("mode", ["noadapt", "union", "daume"])
def test_saved_and_pickled_copies_agree(data, mode, tmp_path):
    x, y, domains = data
    crf = CRF(mode=mode, c2=np.float64(0.5)).fit(x, y, domains=domains)
    crf.save(tmp_path / "crf.model")
    for copy in (CRF.load(tmp_path / "crf.model"), pickle.loads(pickle.dumps(crf))):
        assert copy.get_params() == crf.get_params()
        assert copy.predict_marginals(x[:5], domains[:5]) == crf.predict_marginals(
            x[:5], domains[:5]
        )
        assert copy.transition_features_ == crf.transition_features_


def test_a_refit_forgets_the_old_weights():
    crf = CRF().fit(X, Y)
    assert ("w:a", "A") in crf.state_features_
    assert set(crf.fit([[["x"], ["y"]]], [["C", "D"]]).state_features_) == {("x", "C"), ("y", "D")}


def test_flags_may_be_numbers():
    assert (
        CRF(all_possible_transitions=1).fit(X, Y).loss_
        == CRF(all_possible_transitions=True).fit(X, Y).loss_
    )


def test_dev_data_is_checked_before_training(caplog):
    crf, domains = CRF(), ["p", "q"] * 5
    with pytest.raises(FrustratingError, match="with_domains"):
        crf.fit(X, Y, X, Y, domains=domains)
    with pytest.raises(FrustratingError, match="y_dev"):
        crf.fit(X, Y, X, Y[:1])
    assert not hasattr(crf, "model_")
    with caplog.at_level("INFO"):
        crf.fit(X, Y, with_domains(X, domains), Y, domains=domains)
    assert "dev data: 1.0000" in caplog.text


def test_every_sentence_has_a_path():
    assert CRF().fit([[["a"], ["b"]]], [["B-x", "E-x"]]).predict_single([["a"]]) == ["B-x"]


def test_noadapt_sees_nothing_of_other_domains(data):
    x, y, domains = data
    own = [n for n, domain in enumerate(domains) if domain == "places"]
    alone = CRF().fit([x[n] for n in own], [y[n] for n in own])
    together = CRF(mode="noadapt").fit(x, y, domains=domains).state_features_
    assert all(
        together[f"@places|{name}", label] == w
        for (name, label), w in alone.state_features_.items()
    )
