"""The three modes, the two engines, and what must not change a model."""

import os
import subprocess
import sys

import numpy as np
import pytest
import sklearn_crfsuite

from benchmarks.plain_script import features as plain_features
from frustrating import FrustratingError, Tagger
from frustrating.files import SAMPLES
from tests.oracles import spans_of, spell

CONVERGED = {"features": "plain", "max_iterations": 1000}


def fit(corpus, mode="daume", **options):
    return Tagger(mode, **options).fit(corpus.tokens, corpus.tags, corpus.domains)


def weights_of(tagger, part=0):
    weights = tagger.model_.submodels[part].weights
    return np.concatenate([weights.values, weights.transitions.ravel()]).tolist()


def crfsuite_loss(sentences, tags):
    crf = sklearn_crfsuite.CRF(c2=1, epsilon=1e-8, delta=1e-10).fit(sentences, tags)
    return crf.training_log_.last_iteration["loss"]


@pytest.mark.parametrize("engine", ["native", "crfsuite"])
@pytest.mark.parametrize("mode", ["noadapt", "union", "daume"])
def test_each_mode_reaches_the_plain_scripts_optimum(train, mode, engine):
    rows = list(zip(train.tokens, train.tags, train.domains, strict=True))
    groups = [[row for row in rows if row[2] == d] for d in set(train.domains)]
    expected = sum(
        crfsuite_loss(
            [
                plain_features(tokens, domain if mode == "daume" else None)
                for tokens, _, domain in group
            ],
            [tags for _, tags, _ in group],
        )
        for group in (groups if mode == "noadapt" else [rows])
    )
    tagger = fit(train, mode, engine=engine, labels="all" if mode == "daume" else None, **CONVERGED)
    assert tagger.loss_ == pytest.approx(expected, rel=1e-5)


def test_both_engines_give_the_same_kind_of_model(train, test, tmp_path):
    fit(train, engine="crfsuite", **CONVERGED).save(tmp_path / "m")
    native, loaded = fit(train, labels="all", **CONVERGED), Tagger.load(tmp_path / "m")
    assert weights_of(loaded) == pytest.approx(weights_of(native), abs=0.05)
    assert loaded.predict(test.tokens, test.domains) == native.predict(test.tokens, test.domains)


def test_home_depends_on_the_domain(daume):
    domains = ["communication", "places", "entertainment"]
    tags = daume.predict([["call", "home"], ["drive", "home"], ["go", "home"]], domains)
    assert [each[1] for each in tags] == ["B-contact_name", "B-place_type", "B-screen"]


def test_union_is_blind_to_the_domain(train, test):
    union, without = fit(train, "union"), Tagger("union").fit(train.tokens, train.tags)
    assert union.predict(test.tokens, test.domains) == union.predict(test.tokens, "anything")
    assert weights_of(union) == weights_of(without)


def test_noadapt_sees_nothing_of_other_domains(train):
    own = np.flatnonzero(np.array(train.domains) == "calendar")
    alone = Tagger("noadapt").fit(
        [*train.take(own).tokens, ["一", "a.b", "Zzz"]],
        [*train.take(own).tags, ["O", "B-new", "I-new"]],
        ["calendar"] * len(own) + ["other"],
    )
    together = fit(train, "noadapt")
    assert weights_of(alone) == weights_of(together)
    text = "Move Monday's 9:30 stand-up to the office"
    assert alone.tag(text, "calendar", confidence=True) == together.tag(
        text, "calendar", confidence=True
    )


def test_daume_shares_what_only_another_domain_saw():
    tokens = [["to", "paris"], ["to", "sleep"], ["in", "rome"], ["in", "bed"]] * 5
    tags = [["O", "B-city"], ["O", "O"]] * 10
    tagger = Tagger(features="lower[0]").fit(tokens, tags, ["a", "a", "b", "b"] * 5)
    assert tagger.predict([["paris"], ["sleep"]], "b") == [["B-city"], ["O"]]


def test_with_one_domain_all_modes_are_one_model(train):
    taggers = [
        Tagger(mode).fit(train.tokens[:99], train.tags[:99])
        for mode in ("noadapt", "union", "daume")
    ]
    assert weights_of(taggers[0]) == weights_of(taggers[1]) == weights_of(taggers[2])


def test_order_and_scheme_do_not_change_the_weights(train, daume):
    shuffled = train.take(np.random.default_rng(0).permutation(len(train)))
    for scheme in ("iob1", "iobes"):
        tags = [spell(spans_of(each), len(each), scheme) for each in shuffled.tags]
        assert weights_of(
            Tagger().fit(list(shuffled.tokens), tags, shuffled.domains)
        ) == weights_of(daume)


@pytest.mark.parametrize("mode", ["noadapt", "union", "daume"])
def test_threads_do_not_change_the_file(train, mode, tmp_path, monkeypatch):
    monkeypatch.setattr("frustrating.crf.problem._BUCKET_TOKENS", (300, 300))
    for jobs in (1, 13):
        fit(train, mode, n_jobs=jobs).save(tmp_path / str(jobs))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "13").read_bytes()


def test_the_hash_seed_does_not_change_the_file(tmp_path):
    script = f"""
import sys
from frustrating import CRF, Tagger, read_corpus
c = read_corpus({str(SAMPLES / "assistant")!r}, "dev")
tagger = Tagger(gazetteers={str(SAMPLES / "gazetteers")!r})
tagger.fit(c.tokens, c.tags, c.domains).save(sys.argv[1])
X = [[{{"letters": set(word)}} for word in sentence] for sentence in c.tokens]
CRF().fit(X, c.tags, domains=c.domains).save(sys.argv[2])
"""
    for seed in "12":
        paths = [tmp_path / (kind + seed) for kind in ("tagger", "crf")]
        subprocess.run(
            [sys.executable, "-c", script, *paths],
            check=True,
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
    for kind in ("tagger", "crf"):
        assert (tmp_path / f"{kind}1").read_bytes() == (tmp_path / f"{kind}2").read_bytes()


def test_a_weight_is_a_number_of_copies(train):
    copies = np.arange(len(train)) % 3
    weighted = Tagger().fit(train.tokens, train.tags, train.domains, sample_weight=copies)
    assert weights_of(weighted) == weights_of(
        fit(train.take(np.repeat(np.arange(len(train)), copies)))
    )


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1], "2 sentences but 1"),
        ([1, -1], r"\[1\] is -1"),
        ([1, np.nan], "nan"),
        ([0, 0], "no sentences"),
        ("ab", "numbers"),
    ],
)
def test_bad_weights(weights, message):
    with pytest.raises(FrustratingError, match=message):
        Tagger().fit([["a"], ["b"]], [["O"], ["B-x"]], sample_weight=weights)


@pytest.mark.parametrize("mode", ["noadapt", "union", "daume"])
def test_a_warm_start_takes_new_words_labels_and_domains(train, mode):
    first = train.take(np.flatnonzero(np.array(train.domains) != "entertainment")[5:])
    tagger = fit(first, mode, warm_start=True, **CONVERGED)
    tagger.set_params(max_iterations=3).fit(train.tokens, train.tags, train.domains)
    optimum = fit(train, mode, **CONVERGED).loss_
    assert tagger.loss_ - optimum < 0.3 * (
        fit(train, mode, features="plain", max_iterations=3).loss_ - optimum
    )
    tagger.set_params(**CONVERGED).fit(train.tokens, train.tags, train.domains)
    assert tagger.loss_ == pytest.approx(optimum, rel=1e-5)
    assert "B-screen" in tagger.classes_


@pytest.mark.parametrize("scheme", ["bio", "iob1", "bilou"])
def test_unknown_tags_are_not_taken_for_outside(train, test, scheme):
    rng = np.random.default_rng(0)
    tags = [spell(spans_of(each), len(each), scheme) for each in train.tags]
    hidden = [[None if rng.random() < 0.3 else tag for tag in each] for each in tags]
    outside = [[tag or "O" for tag in each] for each in hidden]
    partial, wrong = (Tagger().fit(train.tokens, y, train.domains) for y in (hidden, outside))
    assert partial.score(test.tokens, test.tags, test.domains) > 0.15 + wrong.score(
        test.tokens, test.tags, test.domains
    )


def test_a_sentence_of_unknown_tags_teaches_nothing(train):
    more = Tagger("union", **CONVERGED).fit(
        [*train.tokens, ["call", "home"]], [*train.tags, [None, None]]
    )
    assert more.loss_ == pytest.approx(fit(train, "union", **CONVERGED).loss_, rel=1e-5)


def test_a_sentence_of_100000_tokens():
    tokens, tags = ["fly", "to", "new", "york"] * 25_000, ["O", "O", "B-city", "I-city"] * 25_000
    tagger = Tagger(max_iterations=4).fit([tokens], [tags])
    [analysis] = tagger.analyse([tokens])
    assert analysis.tags == tags
    assert 0.5 < analysis.span_probability("city", 99_998, 100_000) <= 1


def test_tags_that_are_not_spans():
    tokens, tags = (
        [["the", "dog", "runs"], ["dogs", "dogs", "run"]] * 5,
        [["DET", "NOUN", "VERB"], ["NOUN", "NOUN", "VERB"]] * 5,
    )
    tagger = Tagger().fit(tokens, tags)
    assert tagger.predict(tokens) == tags
    assert tagger.score([["the", "dog"]], [["DET", "VERB"]]) == 0.5
    assert [span.label for span in tagger.tag("dogs dogs run")] == tags[1]


def test_the_papers_unprefixed_tags_come_back_as_they_were():
    tokens, tags = [["call", "mary", "ann", "now"]] * 9, [["others", "name", "name", "others"]] * 9
    tagger = Tagger().fit(tokens, tags)
    assert tagger.predict(tokens[:1]) == tags[:1]
    assert [span.text for span in tagger.tag("Call Mary Ann now")] == ["Mary Ann"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mode": "duame"}, "Did you mean 'daume'"),
        ({"mode": "union", "labels": "domain"}, "option of Daume"),
        ({"mode": "noadapt", "c2_domain": 2}, "option of Daume"),
        ({"engine": "crfsuite", "labels": "domain"}, "implies --labels all"),
        ({"engine": "crfsuite", "c2_domain": 2}, "native"),
        ({"paper": True, "c2": 0.1}, "--paper fixes"),
        ({"c2": -1}, "c2 must be"),
        ({"features": ["lower[0]"]}, "features must be"),
        ({"gazetteers": {"city": [["New", "York"]]}}, "list of strings"),
        ({"clusters": {"a": 12}}, "string of bits"),
        ({"c1": "abc"}, "c1 must be"),
        ({"features": "plian"}, "Did you mean 'plain'"),
        ({"language": "englsh"}, "Did you mean 'english'"),
        ({"features": "plain", "gazetteers": {"city": ["Rome"]}}, "No template in plain uses"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(FrustratingError, match=message):
        Tagger(**options).fit([["a"], ["b"]], [["O"], ["B-x"]], ["p", "q"])
