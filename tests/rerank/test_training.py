import json
import logging
import random
from pathlib import Path

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

from benchmarks import rerank_plain as plain
from frustrating import FrustratingError, Reranker, read_nbest
from frustrating.model.archive import pack, write_archive
from frustrating.options.reranker import MARGINS
from frustrating.rerank import lists as lists_module

RELEASED = Path(__file__).parent / "released"

texts = st.lists(st.sampled_from("abc"), max_size=5).map(" ".join)
# In quarters, sums are exact, so ties fall the same way in both programs.
hypotheses = st.fixed_dictionaries(
    {"text": texts, "score": st.integers(-40, 40).map(lambda n: n / 4)}
)
utterances = st.fixed_dictionaries(
    {
        "domain": st.sampled_from("xy"),
        "reference": texts,
        "hypotheses": st.lists(hypotheses, min_size=1, max_size=4),
    }
)


def confused(domain, heard, said, count=30):
    return [
        {
            "domain": domain,
            "reference": f"{said} {n}",
            "hypotheses": [(f"{heard} {n}", 0.0), (f"{said} {n}", -1.0)],
        }
        for n in range(count)
    ]


@given(st.lists(utterances, min_size=1), st.sampled_from(list(MARGINS)), st.booleans())
def test_it_learns_what_a_plain_perceptron_does(lists, update, daume):
    mode = "daume" if daume else "union"
    ours = Reranker(mode=mode, update=update, score_weight=2, passes=3, seed=7).fit(lists)
    adapts = daume and len({each["domain"] for each in lists}) > 1
    prepared = [plain.prepare(each, adapts) for each in lists]
    *_, weights = plain.train(prepared, 2, MARGINS[update], 3, seed=7)
    assert ours.weights_ == pytest.approx({name: w for name, w in weights.items() if w})
    assert ours.model_.n_features == len({f for own in prepared for each in own for f in each[0]})
    for own, order in zip(prepared, ours.rank(lists), strict=True):
        scores = np.array(plain.scores_of(own, weights, 2))
        assert np.all(np.diff(scores[order]) < 1e-9)


def test_the_settings_chosen_are_the_best_on_dev(sample):
    reranker = Reranker().fit(sample["train"], dev=sample["dev"])
    outcome = reranker.model_.submodels[0].outcome
    train, dev = (list(map(plain.prepare, sample[part])) for part in ("train", "dev"))
    *_, weights = plain.train(train, reranker.score_weight_, MARGINS["loss"], reranker.passes_)
    assert plain.count_errors(dev, weights, reranker.score_weight_) == min(outcome.tried).errors
    assert reranker.wer(sample["dev"]) == 100 * min(outcome.tried).errors / outcome.held_out.words


def test_threads_batches_and_the_scale_of_scores_change_nothing(sample, monkeypatch):
    def fit(lists, **options):
        return Reranker("W(1,2)+C_B(2)", **options).fit(lists)

    expected = fit(sample["train"], n_jobs=1)
    rescaled = list(sample["train"])
    for hypothesis in (each for own in rescaled for each in own["hypotheses"]):
        hypothesis["score"] = 1000 * hypothesis["score"] - 5000
    assert fit(rescaled).score_weight_ == pytest.approx(expected.score_weight_ / 1000)
    monkeypatch.setattr(lists_module, "_BATCH_TOKENS", 200)
    assert fit(sample["train"], n_jobs=3).weights_ == expected.weights_


def test_what_doesnt_help_falls_back_to_the_recogniser():
    dev = [each | {"reference": each["hypotheses"][0][0]} for each in confused("x", "a", "b")]
    reranker = Reranker().fit(confused("x", "a", "b"), dev=dev)
    assert (reranker.passes_, reranker.weights_) == (0, {})
    assert reranker.predict([[("b", -1), ("a", 0), ("c", 0)]]) == ["a"]


def test_without_dev_it_holds_some_out_and_then_trains_on_all(sample):
    tuned = Reranker().fit(sample["train"])
    assert tuned.model_.submodels[0].outcome.held_out.lists == pytest.approx(28, abs=3)
    fixed = Reranker(passes=tuned.passes_, score_weight=tuned.score_weight_).fit(sample["train"])
    assert fixed.model_.submodels[0].outcome.held_out is None
    assert fixed.weights_ == tuned.weights_


def test_held_out_references_reach_neither_features_nor_weights(sample):
    dev = list(sample["dev"])
    shuffled = random.Random(0).sample([each["reference"] for each in dev], len(dev))
    other = [each | {"reference": text} for each, text in zip(dev, shuffled, strict=True)]
    reranker = Reranker("C_B(1)+M_LD(2)", marked_morphs=True, passes=2, score_weight=1)
    first, second = (clone(reranker).fit(sample["train"], dev=each) for each in (dev, other))
    assert first.weights_ == second.weights_ != {}
    assert first.extract(dev) == second.extract(other)


def test_scores_at_the_ends_of_the_range():
    lists = confused("x", "a", "b")
    lists[0]["hypotheses"] = [("a 0", 1e308), ("b 0", -1e308)]
    assert Reranker().fit(lists).wer(lists[1:]) == 0
    tied = [each | {"hypotheses": [(text, 0) for text, _ in each["hypotheses"]]} for each in lists]
    assert Reranker().fit(tied).wer(tied) == 0


def test_only_the_adapting_modes_tell_domains_apart():
    lists = confused("x", "a", "b") + confused("y", "b", "a")
    for each in lists:
        each["hypotheses"] = sorted((text, 0) for text, _ in each["hypotheses"])
    rates = {mode: Reranker(mode=mode).fit(lists).wer(lists) for mode in ("daume", "noadapt")}
    assert rates == {"daume": 0, "noadapt": 0}
    assert len(set(Reranker().fit(lists).predict(lists[:1] * 2, domains=["x", "new"]))) == 1


def test_noadapt_sees_nothing_of_other_domains(sample):
    def weights(lists):
        found = Reranker("W(1)+C_B(1)", mode="noadapt").fit(lists).weights_
        return {name: weight for name, weight in found.items() if name.startswith("places: ")}

    own = [each for each in sample["train"] if each["domain"] == "places"]
    assert weights(sample["train"]) == weights(confused("x", "a", "b") + own) != {}


@pytest.mark.parametrize("mode", ["daume", "noadapt"])
def test_the_adapting_modes_must_be_told_the_domain(mode):
    reranker = Reranker(mode=mode).fit(confused("taxi", "a", "b") + confused("bus", "b", "a"))
    with pytest.raises(FrustratingError, match="utterance 0 has no domain"):
        reranker.predict([[("a", 0)]])
    with pytest.raises(FrustratingError, match="Did you mean 'taxi'"):
        reranker.predict([[("a", 0)]], domains="taxis")


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        (lambda text, score: (text.upper(), score), "differ in letter case"),
        (lambda text, score: ("7 8", score), "in no hypothesis"),
        (lambda text, score: (text, -score), "If they are costs, negate them"),
        (lambda text, score: (text + " +ler", score), "give --marked-morphs"),
        (lambda text, score: (text, score), None),
    ],
)
def test_lists_that_look_mistaken_get_a_warning(sample, caplog, change, warning):
    lists = [[change(**each) for each in own["hypotheses"]] for own in sample["dev"]]
    Reranker(passes=0).fit(lists, sample["dev"].references)
    warnings = [each.getMessage() for each in caplog.records if each.levelno == logging.WARNING]
    assert [warning in each for each in warnings] == [True] * bool(warning)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([], None, "no N-best lists"),
        ("lists.jsonl", None, "as from read_nbest"),
        ([[("a", 0)]], None, r"X\[0\]: The utterance 0 has no reference"),
        ([[("a", 0)]], ["a", "b"], "1 references"),
        ([[("a", 0)]], {"u1": "a"}, "y must be a list"),
        ([[("a", 0)]], [None], r"y\[0\].* not a string"),
        ([[("a", float("nan"))]], ["a"], "not a finite number"),
        ([[("a", 0)]] * 3, ["a"] * 3, "too few different references to hold some out"),
    ],
)
def test_a_failed_fit_is_explained_and_keeps_the_model(X, y, message):
    reranker = Reranker().fit(confused("x", "a", "b"))
    with pytest.raises(FrustratingError, match=message):
        reranker.fit(X, y)
    assert reranker.predict([[("a", 0), ("b", -1)]]) == ["b"]


def test_a_mistake_in_dev_is_not_blamed_on_x():
    with pytest.raises(FrustratingError, match=r"dev\[0\]: The utterance 0 has no reference"):
        Reranker().fit(confused("x", "a", "b"), dev=[[("a", 0)]])


def test_scikit_learns_tools_take_it(sample):
    assert cross_val_score(Reranker(), confused("x", "a", "b"), cv=2).tolist() == [1, 1]
    assert min(cross_val_score(Reranker(), sample["train"], cv=2)) > 0.5
    with pytest.raises(NotFittedError):
        Reranker().predict([])
    assert Reranker().fit(sample["dev"]).predict([]) == []


@pytest.mark.parametrize("mode", ["union", "daume", "noadapt"])
def test_a_saved_reranker_chooses_as_before(sample, tmp_path, mode):
    reranker = Reranker("W(1,2,3)+C_B(2)", mode=mode, n_classes=9)
    reranker.fit(sample["train"], dev=sample["dev"]).save(tmp_path / "model")
    loaded = Reranker.load(tmp_path / "model")
    assert loaded.get_params() == reranker.get_params()
    assert loaded.weights_ == reranker.weights_
    assert loaded.rank(sample["test"]) == reranker.rank(sample["test"])


@pytest.mark.parametrize(
    "damage",
    [
        lambda part: part.update(weights=part["weights"][:-1]),
        lambda part: part.update(weights=part["weights"] * np.nan),
        lambda part: part["index"].update(edges=part["index"]["edges"] + (1 << 50)),
        lambda part: part["index"].update(values=[]),
        lambda part: part.pop("lexicons"),
    ],
)
def test_a_model_whose_parts_dont_fit_is_refused(tmp_path, damage):
    state = Reranker().fit(confused("x", "a", "b")).model_._state()
    damage(state["parts"][0])
    write_archive(tmp_path / "model", pack("reranker", state))
    with pytest.raises(FrustratingError, match="does not hold a valid model"):
        Reranker.load(tmp_path / "model")


def test_a_tagger_is_not_a_reranker(daume_file):
    with pytest.raises(FrustratingError, match="holds a Tagger, not a Reranker"):
        Reranker.load(daume_file)


@pytest.mark.parametrize(("load", "suffix"), [(Reranker.load, "bin"), (joblib.load, "joblib")])
def test_the_released_format_still_opens_and_chooses_the_same(load, suffix):
    expected = json.loads((RELEASED / "format-1-reranker.json").read_text("utf-8"))
    reranker = load(RELEASED / f"format-1-reranker.{suffix}")
    assert reranker.rank(expected["lists"]) == expected["ranks"]
    assert reranker.extract(expected["lists"])[0][0] == expected["features"]


def test_the_targets_on_dstc2(public_data):
    folder = public_data / "nbest" / "dstc2"
    train, dev, test = (read_nbest(folder, part) for part in ("train", "dev", "test"))
    assert Reranker("W(1,2)").fit(train, dev=dev).wer(test) <= 29.8
    assert Reranker("W(1,2,3)+C_B(1,2,3)").fit(train, dev=dev).wer(test) <= 29.0


@pytest.mark.parametrize(
    ("features", "option", "line"),
    [("C_B(1)", "clusters", "01\t{}\t5\n"), ("R(1)", "analyses", "{} ev+Noun\n")],
)
@pytest.mark.parametrize("word", ["go", "zebra"])
def test_a_file_that_covers_no_word_gets_a_warning(write, caplog, features, option, line, word):
    file = {option: write("file", line.format(word))}
    Reranker(features, passes=0, **file).fit(confused("x", "Go", "stop"))
    assert (f"--{option} has none of the hypotheses' words" in caplog.text) == (word == "zebra")
