import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from frustrating import FeatureAugmenter, FrustratingError, augment


def test_augment_keeps_each_tokens_form():
    X = [[{"w": "home", "n": 2}], [["w=home"]]]
    assert augment(iter(X), ["a", "b"]) == [
        [{"w": "home", "n": 2, "@a|w": "home", "@a|n": 2}],
        [["w=home", "@b|w=home"]],
    ]
    assert X == [[{"w": "home", "n": 2}], [["w=home"]]]
    with pytest.raises(FrustratingError, match=r"X\[0\]"):
        augment([["home"]], ["a"])


def test_no_two_copies_share_a_name():
    names, domains = ["x", "b|x", "@a|x", "@@a|x"], ["a", "a|b", "@a", "a%7Cb"]
    copies = {name for sentence in augment([[names]] * 4, domains) for name in sentence[0]}
    assert len(copies) == len(names) * (1 + len(domains))


@pytest.mark.parametrize("form", [np.array, list, sparse.csr_array, sparse.coo_matrix])
def test_the_papers_equation(form):
    augmenter = FeatureAugmenter()
    result = augmenter.fit_transform(form([[1, 2], [3, 0], [5, 6]]), domains=iter("bab"))
    assert result.toarray().tolist() == [[1, 2, 0, 0, 1, 2], [3, 0, 3, 0, 0, 0], [5, 6, 0, 0, 5, 6]]
    assert list(augmenter.get_feature_names_out(["p", "q"])) == [
        "p",
        "q",
        "@a|p",
        "@a|q",
        "@b|p",
        "@b|q",
    ]


def test_a_huge_matrix_stays_sparse():
    X = sparse.eye(5000, 10**7, format="csr")
    result = FeatureAugmenter().fit_transform(X, domains=[f"{n % 500:03}" for n in range(5000)])
    assert (result.shape, result.nnz, result[499, 500 * 10**7 + 499]) == (
        (5000, 501 * 10**7),
        10_000,
        1,
    )


def test_unknown_and_missing_domains():
    augmenter = FeatureAugmenter().fit([[1], [2]], domains=["alarm", "news"])
    with pytest.raises(FrustratingError, match="Did you mean 'alarm'"):
        augmenter.transform([[3]], ["alarms"])
    with pytest.raises(FrustratingError, match="needs each row's domain"):
        augmenter.transform([[3]])
    assert augmenter.set_params(handle_unknown="ignore").transform(
        [[3]], ["x"]
    ).toarray().tolist() == [[3, 0, 0]]


def test_a_pipeline_learns_a_rule_that_flips_between_domains():
    x, domain = np.random.default_rng(0).normal(size=200), np.arange(200) % 2
    pipeline = make_pipeline(FeatureAugmenter(domain_column=-1), LogisticRegression())
    assert cross_val_score(pipeline, np.c_[x, domain], (x > 0) ^ (domain == 1)).mean() > 0.9


def test_names_must_be_as_many_as_the_columns():
    augmenter = FeatureAugmenter().fit([[1, 2], [3, 4]], domains=["a", "b"])
    for names in (["x"], ["x", "y", "z"]):
        with pytest.raises(ValueError, match="length equal to number of features"):
            augmenter.get_feature_names_out(names)
