"""Daumé III (2007)'s systems, against a small CRF that enumerates its paths."""

from itertools import pairwise, product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp

from frustrating import Corpus, Tagger, compare
from frustrating.experiments import methods
from frustrating.files import SAMPLE_DATA

FEATURES = "word[0]\nword[-1]\n"
SOURCE = ["a/X b/Y", "a/X c/Z b/Y", "c/Z c/Z", "b/Y a/X"] * 2
TARGET = ["a/Y b/Y", "d/W a/Y", "c/Z d/W"]
TEST = ["a/Y c/Z b/Y", "d/W d/W a/Y", "b/Y a/X"]
LABELS = "WXYZ"


def pairs(sentence):
    return tuple(zip(*(token.split("/") for token in sentence.split()), strict=True))


def corpus_of(**domains):
    rows = [(*pairs(each), name) for name, own in domains.items() for each in own]
    return Corpus.of(*(list(column) for column in zip(*rows, strict=True)))


def features(words, tags):
    context = zip(words, ["<s>", *words], tags, strict=False)
    states = [key for word, before, tag in context for key in ((0, word, tag), (-1, before, tag))]
    return states + list(pairwise(tags))


def path_scores(weights, words, labels):
    paths = list(product(labels, repeat=len(words)))
    scores = [sum(weights.get(key, 0) for key in features(words, path)) for path in paths]
    return dict(zip(paths, np.array(scores) - logsumexp(scores), strict=True))


def small_crf(weighted_sentences, prior=None):
    """A weight for each feature that was seen or is in the prior, and c2 = 1."""
    prior, data = prior or {}, [(*pairs(each), weight) for each, weight in weighted_sentences]
    keys = list({*prior, *(key for words, tags, _ in data for key in features(words, tags))})
    labels, centre = sorted({key[-1] for key in keys}), np.array([prior.get(k, 0) for k in keys])
    tables = []
    for words, tags, weight in data:
        paths = list(product(labels, repeat=len(words)))
        counts = np.array([[features(words, path).count(key) for key in keys] for path in paths])
        tables.append((counts - counts[paths.index(tags)], weight))

    def loss(vector):
        penalty = np.sum((vector - centre) ** 2)
        return penalty + sum(weight * logsumexp(counts @ vector) for counts, weight in tables)

    return dict(zip(keys, minimize(loss, centre).x, strict=True))


def assert_same_model(tagger, weights):
    for words, _ in map(pairs, TEST):
        [found] = tagger.predict_n_best([words], 100, "target")
        expected = path_scores(weights, words, LABELS)
        assert {tuple(tags): chance for tags, chance in found} == pytest.approx(
            {path: np.exp(score) for path, score in expected.items()}, abs=1e-3
        )


def run(mode, folder):
    data, test = corpus_of(source=SOURCE, target=TARGET), corpus_of(target=TEST)
    options = {"features": FEATURES, "max_iterations": 200, "runs": 0, "save": folder}
    return compare(data, test, modes=mode, target="target", **options)


def test_prior_pulls_toward_the_source_model(tmp_path):
    run("prior", tmp_path)
    source = small_crf((each, 1) for each in SOURCE)
    assert_same_model(
        Tagger.load(tmp_path / "prior.model"), small_crf(((s, 1) for s in TARGET), source)
    )


@pytest.mark.parametrize("weight", [0.3, 0.01])
def test_weighted_is_union_with_a_lighter_source(weight, tmp_path, monkeypatch):
    monkeypatch.setattr(methods, "_SOURCE_WEIGHTS", (weight,))
    assert run("weighted", tmp_path).tuned["weighted"][0]["source_weight"] == weight
    expected = small_crf([*((each, weight) for each in SOURCE), *((each, 1) for each in TARGET)])
    assert_same_model(Tagger.load(tmp_path / "weighted.model"), expected)


@pytest.mark.parametrize("share", [0.1, 0.9])
def test_linint_mixes_the_two_models_scores(share, tmp_path, monkeypatch):
    monkeypatch.setattr(methods, "_SOURCE_SHARES", (share,))
    run("linint", tmp_path)
    source, target = (small_crf((each, 1) for each in own) for own in (SOURCE, TARGET))
    mixed = {k: share * source.get(k, 0) + (1 - share) * target.get(k, 0) for k in source | target}
    paths = [path_scores(mixed, words, LABELS) for words, _ in map(pairs, TEST)]
    predicted = [
        line.split()[2] for line in (tmp_path / "linint.conll").read_text().split("\n") if line
    ]
    assert predicted == [tag for own in paths for tag in max(own, key=own.get)]


def test_pred_learns_what_the_sources_tags_mean_in_the_target():
    names, verbs = [f"name{n}" for n in range(20)], [f"verb{n}" for n in range(20)]
    source = [f"{w}/PERSON" for w in names] + [f"{w}/ACT" for w in verbs]
    target = [f"{w}/WHO" for w in names] + [f"{w}/WHAT" for w in verbs]
    data = corpus_of(source=source, target=target[::2])
    options = {"features": "word[0]\n", "target": "target", "runs": 0}
    results = compare(data, corpus_of(target=target[1::2]), modes="tgtonly,pred", **options)
    assert (results["noadapt"].micro, results["pred"].micro) == (50, 100)


def test_the_weight_is_chosen_on_dev_and_never_on_test():
    data = corpus_of(source=["a/X"] * 20, target=[f"a/Y w{n}/Y" for n in range(3)])
    options = {"features": "word[0]\n", "target": "target", "runs": 0, "modes": "weighted"}
    for test in ("a/X", "a/Y"):
        [chosen] = compare(data, corpus_of(target=[test]), **options).tuned["weighted"]
        assert chosen["source_weight"] <= 0.1


def test_the_whole_table_and_its_curves_share_one_source_model(trainings, test):
    options = {"target": "places", "source": "taxi, communication", "sizes": "0,5", "runs": 1}
    results = compare(SAMPLE_DATA, modes="daume-2007", max_iterations=15, **options)
    assert list(results.titles.values()) == [
        *("Source only", "NoAdapt", "Union", "Weighted", "Pred", "LinInt", "Prior", "Daume")
    ]
    assert len(results.test) == test.domains.count("places")
    assert all(each.average == each.micro for each in results.modes.values())
    domains = [(set(corpus.domains), recipe.options.mode) for corpus, recipe, _ in trainings]
    assert set.union(*(own for own, _ in domains)) == {"places", "taxi", "communication"}
    assert [mode for own, mode in domains if "places" not in own] == ["union", "daume"]
    at_zero = {name: points[0].mean for name, points in results.curves.modes.items()}
    assert at_zero.pop("noadapt") is None
    assert at_zero.pop("daume") > 0
    assert set(at_zero.values()) == {results["srconly"].micro, results.curves.source_only}
    assert "Learning curve" in results.to_html()
