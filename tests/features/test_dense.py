"""Users' own vectors, in feature dicts and in columns."""

import pickle

import numpy as np
import pytest
import sklearn_crfsuite

from frustrating import CRF, FrustratingError, Tagger, with_domains
from frustrating.features.dense import UNIT, Projection
from frustrating.features.dicts import FeatureDicts

WIDTH = 18


def made_up(seed, n_sentences=60):
    """Only a token's vector tells its tag."""
    rng = np.random.default_rng(seed)
    kinds = [rng.integers(0, 3, rng.integers(1, 7)) for _ in range(n_sentences)]
    arrays = [np.eye(WIDTH)[own] + rng.normal(0, 0.15, (len(own), WIDTH)) for own in kinds]
    tags = [[("O", "B-a", "B-b")[kind] for kind in own] for own in kinds]
    return [["word"] * len(own) for own in kinds], tags, arrays


FORMS = {
    "array": lambda vector: {"bias": 1.0, "emb": vector},
    "list": lambda vector: {"emb": vector.tolist(), "w": "x"},
    "keys": lambda vector: {"w": "x", **{f"emb:{n}": v for n, v in enumerate(vector.tolist())}},
    "bare": lambda vector: vector,
}


@pytest.mark.parametrize("size", [0.5, 30])
@pytest.mark.parametrize("form", FORMS)
def test_dense_dicts_give_crfsuites_model(form, size):
    _, y, arrays = made_up(0)
    X = [[FORMS[form](vector * size) for vector in own] for own in arrays]
    # Some tokens have no vector, a shorter one or one of zeros, and a label of their own.
    X += [[{"w": "x"}], [FORMS[form](np.ones(3))], [FORMS[form](np.zeros(WIDTH))]]
    y += [["none"], ["short"], ["zeros"]]
    coded = FeatureDicts.of(X)
    assert len(coded.dense.attributes) == WIDTH
    rows = zip(coded.rows.starts, coded.rows.starts[1:], strict=False)
    assert max(end - start for start, end in list(rows)[:-3]) <= 1

    def flat(token):
        token = token if isinstance(token, dict) else {str(n): v for n, v in enumerate(token)}
        numbers = {f"emb:{n}": v for n, v in enumerate(token.get("emb", []))}
        return {key: value for key, value in token.items() if key != "emb"} | numbers

    tight = {"epsilon": 1e-9, "delta": 1e-10}
    ours = CRF(**tight).fit(X, y)
    theirs = sklearn_crfsuite.CRF(**tight, min_freq=-1e300).fit([map(flat, own) for own in X], y)
    assert ours.state_features_ == pytest.approx(theirs.state_features_, abs=2e-3)
    expected = theirs.predict_marginals_single(list(map(flat, X[0])))
    assert ours.predict_marginals(X)[0] == [pytest.approx(each, abs=2e-3) for each in expected]


@pytest.mark.parametrize("options", [{"min_freq": 1.5}, {"algorithm": "ap"}, {"mode": "noadapt"}])
def test_dense_dicts_give_the_model_of_sparse_ones(options, monkeypatch):
    _, y, arrays = made_up(1)
    X, domains = [[{"emb": vector} for vector in own] for own in arrays], ["a", "b"] * 30
    dense = CRF(**options).fit(X, y, domains=domains)
    wider = [[{"emb": np.append(token["emb"], 9)} for token in own] for own in X]
    assert dense.predict(wider, domains) == dense.predict(X, domains)
    monkeypatch.setattr("frustrating.features.dict_vectors._LEAST_WIDTH", 100)
    sparse = CRF(**options).fit(X, y, domains=domains)
    assert dense.predict(X, domains) == sparse.predict(X, domains)
    if "algorithm" not in options:  # the perceptron shuffles
        assert dense.state_features_ == pytest.approx(sparse.state_features_, abs=5e-3)


def test_a_bad_number_in_a_vector_is_named():
    _, y, arrays = made_up(2)
    arrays[7][0, 3] = np.nan
    with pytest.raises(FrustratingError, match=r"X\[7\]\[0\]: the feature 'emb:3' is nan"):
        CRF().fit([[{"emb": vector} for vector in own] for own in arrays], y)


@pytest.mark.parametrize("options", [{}, {"mode": "noadapt"}, {"engine": "crfsuite"}])
def test_a_column_of_vectors_is_used_with_no_template(options):
    (X, y, arrays), (X2, y2, arrays2) = made_up(0), made_up(1)
    domains = ["a", "b"] * 30
    tagger = Tagger(**options).fit(X, y, domains, columns={"emb": arrays})
    tagger = pickle.loads(pickle.dumps(tagger))
    lists = [own.tolist() for own in arrays2]
    assert tagger.score(with_domains(X2, domains, {"emb": lists}), y2) > 0.9
    assert tagger.predict([[]], "a", columns={"emb": [[]]}) == [[]]


def test_a_columns_order_and_scale_do_not_matter():
    X, y, arrays = made_up(0)
    first = Tagger().fit(X, y, columns={"emb": arrays})
    assert Tagger().fit(X[::-1], y[::-1], columns={"emb": arrays[::-1]}).loss_ == first.loss_
    scaled = Tagger().fit(X, y, columns={"emb": [own * 1e4 + 50 for own in arrays]})
    assert scaled.loss_ == pytest.approx(first.loss_, rel=0.02)


def test_a_template_reads_a_neighbours_vector_past_hidden_marks():
    X, y, arrays = made_up(0)
    y = [[*tags[1:], "O"] for tags in y]
    tagger = Tagger(features="bias\nemb[1]").fit(X, y, columns={"emb": arrays})
    assert tagger.score(X, y, columns={"emb": arrays}) > 0.95
    vectors = {"emb": [np.eye(WIDTH)[[0, 1, 2]]]}
    assert tagger.predict([["word", "🙂", "word"]], columns=vectors) == [["B-b", "O", "O"]]


def test_mistakes_with_a_column_of_vectors():
    X, y, arrays = made_up(0, 5)
    tagger = Tagger().fit(X, y, columns={"emb": arrays})
    for columns, message in [
        (None, "needs a vector of 18 numbers for each token"),
        ({"emb": X}, "needs a vector of 18 numbers"),
        ({"emb": [own[:, :5] for own in arrays]}, "needs a vector of 18 numbers"),
        (
            {"emb": [*arrays[:4], arrays[4] * np.inf]},
            r"\['emb'\]\[4\] must have a vector of finite",
        ),
        ({"emb": [*arrays[:4], arrays[4][:, :2]]}, "all as long as the first"),
        ({"emb": arrays[:4]}, "5 sentences but 4 lists"),
    ]:
        with pytest.raises(FrustratingError, match=message):
            tagger.predict(X, columns=columns)
    for line, message in {"any emb[-1..1]": "a bag", "emb[0] & lower[0]": "conjunction"}.items():
        with pytest.raises(FrustratingError, match=message):
            Tagger(features=line).fit(X, y, columns={"emb": arrays})


@pytest.mark.parametrize("n_tokens", [1, 3, 2000])
def test_projected_dimensions_are_uncorrelated_and_ordered(n_tokens):
    rng = np.random.default_rng(0)
    sample = rng.normal(size=(n_tokens, 30)) @ rng.normal(size=(30, 40)) + 7
    sample[:, 5] = 3
    values = Projection.learn(sample.astype(np.float32)).apply(sample) * UNIT
    moments = values.T @ values / n_tokens
    assert values.shape[1] == max(1, min(30, n_tokens - 1))
    assert moments == pytest.approx(np.diag(np.sort(np.diag(moments))[::-1]), abs=0.06)
