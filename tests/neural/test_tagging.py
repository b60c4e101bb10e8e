import json
import pickle
from pathlib import Path

import joblib
import numpy as np
import pytest
from sklearn.base import clone

torch = pytest.importorskip("torch")

from frustrating import FrustratingError, Tagger
from frustrating.adaptation import modes_with
from frustrating.model.archive import pack, write_archive
from tests.oracles import is_legal

RELEASED = Path(__file__).with_name("released")


def results(tagger, tokens, domains):
    analyses = tagger.analyse(tokens, domains)
    return [each.tags for each in analyses], [each.score for each in analyses]


def test_neither_neighbours_nor_order_change_a_prediction(kd_l, test):
    tokens, domains = list(test.tokens), test.domains
    tags, scores = results(kd_l, tokens, domains)
    assert tags == list(map(kd_l.predict_single, tokens, domains, strict=True))
    order = np.random.default_rng(0).permutation(len(test))
    extra = [["home"] * 300, []]  # what would be padded for, and what would be all padding
    mixed = results(
        kd_l, [tokens[n] for n in order] + extra, [domains[n] for n in order] + domains[:2]
    )
    assert mixed[0][:-2] == [tags[n] for n in order]
    assert mixed[1][:-2] == pytest.approx([scores[n] for n in order], rel=1e-4)


@pytest.mark.parametrize("mode", modes_with(backend="lstm"))
def test_a_saved_model_tags_as_before(quick, test, mode, tmp_path):
    tagger = quick(mode, epochs=1, gazetteers={"city": ["Boston"]})
    tagger.save(tmp_path / "model")
    expected = results(tagger, test.tokens, test.domains)
    assert all(is_legal(tags, "bio") for tags in expected[0])
    for again in (Tagger.load(tmp_path / "model"), pickle.loads(pickle.dumps(tagger))):
        assert results(again.set_params(n_jobs=1), test.tokens, test.domains) == expected


def test_a_loaded_tagger_can_train_the_same_model_again(quick, train, dev, tmp_path):
    quick("1d-l", epochs=1, seed=3, dropout=0.1).save(first := tmp_path / "first")
    again = clone(Tagger.load(first)).set_params(n_jobs=1)
    again.fit(train.tokens, train.tags, train.domains, dev=dev).save(tmp_path / "second")
    assert (tmp_path / "second").read_bytes() == first.read_bytes()


def test_probabilities_and_pins_work_as_for_a_crf(kd_l):
    X = [["call", "home"]]
    [paths] = kd_l.predict_n_best(X, 1000, "communication")
    assert sum(chance for _, chance in paths) == pytest.approx(1)
    assert kd_l.predict(X, "communication", pinned=[[None, "O"]])[0][1] == "O"
    assert kd_l.predict(X) == kd_l.predict(X, kd_l.predict_domains(X))


@pytest.mark.parametrize("change", [{"hidden": 10**9}, {"width": -1}, {"directions": 1}])
def test_a_file_whose_weights_do_not_fit_is_refused(kd_l, change, tmp_path):
    state = kd_l.model_._state()
    state["submodels"][0]["scorer"]["shape"] |= change
    write_archive(tmp_path / "model", pack("tagger", state))
    with pytest.raises(FrustratingError, match="not hold a valid model"):
        Tagger.load(tmp_path / "model")


@pytest.mark.parametrize(("load", "suffix"), [(Tagger.load, "bin"), (joblib.load, "joblib")])
def test_the_released_model_still_tags_the_same(load, suffix):
    expected = json.loads((RELEASED / "format-1-lstm.json").read_text("utf-8"))
    tagger = load(RELEASED / f"format-1-lstm.{suffix}")
    tags, scores = results(tagger, expected["tokens"], expected["domains"])
    assert tags == expected["tags"]
    assert scores == pytest.approx(expected["scores"], rel=1e-4)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_model_from_the_gpu_tags_the_same_on_the_cpu(quick, test):
    tagger = quick(device="cuda")
    on_gpu = results(tagger, test.tokens, test.domains)[1]
    on_cpu = results(tagger.set_params(device="cpu"), test.tokens, test.domains)[1]
    assert on_cpu == pytest.approx(on_gpu, rel=1e-3)
