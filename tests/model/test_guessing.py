"""Tagging with no domain given, and in domains that training never saw."""

import json
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.svm import LinearSVC
from typer.testing import CliRunner

from frustrating import CRF, Corpus, FrustratingError, Tagger, augment, compare, span_f1
from frustrating.cli import app
from frustrating.features.sources import Words
from frustrating.files import SAMPLE_DATA
from frustrating.model.guesser import bags_of
from frustrating.training import guesser


def run(*arguments):
    arguments = list(map(str, arguments))
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_the_guesser_is_the_svm_that_liblinear_finds(train, test, monkeypatch):
    monkeypatch.setattr(guesser, "_FULL_ROW_COUNT", 0)
    monkeypatch.setattr(guesser, "_WARM_ITERATIONS", 300)
    monkeypatch.setattr(guesser, "_sharpness", lambda *held_out: 1.0)
    few = train.in_domains(sorted(set(train.domains))[:2])
    for name in ("_SVM", "sentence_vectors"):
        monkeypatch.setattr(guesser, name, Mock(wraps=getattr(guesser, name)))
    model = Tagger(max_iterations=1).fit(few).model_.guesser

    def matrix(starts, indices, values):
        rows = csr_array(
            (values, indices, starts.astype(np.int32)), (len(starts) - 1, len(model.importance) + 1)
        )
        return rows.toarray()

    *_, gold, weights = guesser._SVM.call_args.args
    bags = bags_of(*guesser.sentence_vectors.call_args.args, model.importance)
    svm = LinearSVC(C=1 / (2 * guesser._C2), fit_intercept=False, tol=1e-8, max_iter=10_000)
    svm.fit(matrix(*bags), gold, sample_weight=weights)
    words = model.extractor.normalize(Words(test.tokens, {}), None).words
    margins = svm.decision_function(matrix(*bags_of(model.extractor, words, model.importance)))
    ours = np.array([each.margins for each in model.guess(words)])
    assert ours[:, 1] == pytest.approx(margins, abs=0.02)


@pytest.mark.parametrize("mode", ["daume", "noadapt", "union"])
def test_with_no_domain_it_tags_in_the_one_that_it_guesses(train, test, mode, tmp_path):
    Tagger(mode).fit(train).save(tmp_path / "model")
    tagger = Tagger.load(tmp_path / "model")
    guessed = tagger.predict_domains(test)
    assert np.mean(np.array(guessed) == test.domains) > 0.65
    assert tagger.predict(test.tokens) == tagger.predict(test.tokens, guessed)
    parse = tagger.parse("Call my mother, please!")
    assert (parse.domain, parse.confidence) == parse.ranking[0]
    assert parse.domain == "communication"
    assert sum(chance for _, chance in parse.ranking) == pytest.approx(1)
    assert [replace(span, confidence=None) for span in parse.spans] == tagger.tag(
        "Call my mother, please!"
    )


def test_a_given_domain_wins(daume):
    X = [["call", "home"]] * 2
    assert daume.predict(X, ["places", None]) == [
        *daume.predict(X[:1], "places"),
        ["O", "B-contact_name"],
    ]
    assert daume.parse("call home", "places").ranking == [("places", 1.0)]


def test_typing_does_not_move_the_guess(daume):
    assert daume.parse("“CALL HOME” 🙏").ranking == daume.parse("call home").ranking


def test_a_spans_confidence_allows_for_a_wrong_guess(daume):
    parse = daume.parse("home tomorrow")
    assert parse.confidence < 0.9
    assert parse.spans
    for span in parse.spans:
        place = (0, 1) if span.text == "home" else (1, 2)
        mixed = sum(
            chance
            * daume.analyse([["home", "tomorrow"]], domain)[0].span_probability(span.label, *place)
            for domain, chance in parse.ranking
        )
        assert span.confidence == pytest.approx(mixed, abs=0.04)


def test_confidence_in_a_batch_is_that_of_each_sentence_alone(daume, test, monkeypatch):
    monkeypatch.setattr("frustrating.model.predictor._RIVALS_TOGETHER", 7)
    X = [["home", "tomorrow"], *list(test.tokens)[:30], [], ["home"]]
    domains = [None if number % 3 != 1 else "places" for number in range(len(X))]
    together = daume.predict_spans(X, domains)
    assert together == [daume.predict_spans([x], [d])[0] for x, d in zip(X, domains, strict=True)]
    for analysis in daume.analyse(X, domains):
        assert analysis.probability == pytest.approx(analysis.n_best(1)[0][1])


def test_a_pinned_span_is_certain_under_a_guess(daume):
    [slot] = [tag[2:] for tag in daume.predict([["home"]])[0]]
    pinned, free = daume.predict_spans([["home"]] * 2, pinned=iter([[f"B-{slot}"], [None]]))
    assert pinned[0].probability == pytest.approx(1)
    assert free[0].probability < 0.9


def test_some_models_ask_for_the_domain(train):
    released = Tagger.load(Path(__file__).with_name("released") / "format-1-tagger.bin")
    for tagger in (Tagger(features="plain").fit(train), Tagger(paper=True).fit(train), released):
        with pytest.raises(FrustratingError, match="needs a domain"):
            tagger.tag("call home")
        with pytest.raises(FrustratingError, match="can't guess"):
            tagger.parse("call home")


def test_one_domain_needs_no_guess():
    tagger = Tagger().fit([["to", "Oslo"]], [["O", "B-city"]], "maps")
    assert (tagger.parse("to Oslo").domain, tagger.predict_domains([["a"]])) == ("maps", ["maps"])


def test_tag_adds_its_guess_to_each_line(daume_file, tmp_path):
    lines = [
        '{"text": "Call home"}',
        '{"text": "Call home", "domain": "places"}',
        '{"text": "Call home", "domain": "new"}',
    ]
    (path := tmp_path / "lines.jsonl").write_text("\n".join(lines))
    output = run("tag", daume_file, path, "--unknown-domain", "guess")
    missing, given, unknown = map(json.loads, output.splitlines())
    assert missing["domain"] == "communication"
    assert 0.5 < missing["domain_confidence"] < 1
    assert (given["domain"], "domain_confidence" in given) == ("places", False)
    assert unknown == missing | {"input_domain": "new"}
    with pytest.raises(FrustratingError, match="Unknown domain 'new'"):
        run("tag", daume_file, path)


def test_inspect_explains_the_guess(daume, daume_file):
    guess = json.loads(run("inspect", daume_file, "--text", "Call home", "--json"))["guess"]
    assert list(guess["domains"].items()) == daume.parse("Call home").ranking
    assert guess["evidence"]["nearest[0] = call"] > 0
    assert "The domain is guessed: communication" in run(
        "inspect", daume_file, "--text", "Call home"
    )


def test_scoring_with_guessed_domains(daume, daume_file, test):
    guessed, tags = daume.predict_domains(test), daume.predict(test.tokens)
    right = np.array(guessed) == test.domains
    whole = right & [ours == gold for ours, gold in zip(tags, test.tags, strict=True)]
    expected = [100 * each for each in (span_f1(test.tags, tags), right.mean(), whole.mean())]
    table = compare(SAMPLE_DATA, modes="daume", guess_domain=True)
    alone = json.loads(run("evaluate", daume_file, SAMPLE_DATA, "--guess-domain", "--json"))
    for scores in (alone, table.to_dict()["modes"]["daume"]):
        names = ("micro_f1", "domain_accuracy", "sentence_accuracy")
        assert [scores[name] for name in names] == pytest.approx(expected)
    assert "guess_domain" in table.signature
    assert all(
        "Wholly right" in text for text in (table.to_markdown(), table.to_csv(), table.to_html())
    )


def test_a_new_domain_gets_daumes_shared_weights(train, test):
    def dicts(corpus):
        return [[{"word": word.lower()} for word in words] for words in corpus.tokens]

    ours = CRF(unknown_domain="shared", max_iterations=300).fit(
        dicts(train), train.tags, domains=train.domains
    )
    plain = CRF(max_iterations=300).fit(augment(dicts(train), train.domains), train.tags)
    for mine, theirs in zip(
        ours.analyse(dicts(test), "new"), plain.analyse(dicts(test)), strict=True
    ):
        assert mine.score == pytest.approx(theirs.score, rel=0.02, abs=0.05)
    with pytest.raises(FrustratingError, match="only Daume has shared weights"):
        Tagger("noadapt", unknown_domain="shared").fit(train).predict([["a"]], "new")


def test_an_unseen_test_domain_is_scored_and_marked(train, test):
    known = sorted(set(train.domains) - {"places"})
    table = compare(train.in_domains(known), test, modes="noadapt,daume")
    tagger = Tagger(unknown_domain="shared").fit(train.in_domains(known))
    assert table["daume"].domains["places"].f1 == pytest.approx(
        100 * tagger.score(test.in_domains(["places"]))
    )
    assert table["noadapt"].domains["places"].f1 is None
    assert "| places (unseen) | - |" in table.to_markdown()
    assert "places (unseen)" in table.to_html()
    seen = compare(train.in_domains(known), test.in_domains(known), modes="noadapt,daume")
    assert table["noadapt"].micro == seen["noadapt"].micro
    assert table.gains["daume"].micro.gain == pytest.approx(seen.gains["daume"].micro.gain)
    with pytest.raises(FrustratingError, match="has no training sentences"):
        compare(train.in_domains(known), test, unknown_domain="error")


def test_a_large_corpus_is_sampled_without_losing_a_small_domain(monkeypatch):
    monkeypatch.setattr(guesser, "_MOST_SENTENCES", 200)
    tokens = [["play", f"song{n}"] for n in range(2000)] + [["call", "mum"], ["call", "dad"]]
    corpus = Corpus.of(tokens, [["O", "B-x"]] * 2002, ["music"] * 2000 + ["phone"] * 2)
    tagger = Tagger(max_iterations=1).fit(corpus)
    assert tagger.predict_domains([["call", "mum"], ["play", "it"]]) == ["phone", "music"]


@pytest.mark.parametrize("most", [400, 60_000])
def test_confidence_is_how_often_the_guess_is_right(most, monkeypatch):
    """A stock phrase is in one domain 3 times in 5, among sentences that each give theirs away."""
    monkeypatch.setattr(guesser, "_MOST_SENTENCES", most)
    tokens = [["yes", "please"]] * 5000 + [[word, str(n)] for word in "ab" for n in range(500)]
    domains = ["a"] * 3000 + ["b"] * 2000 + ["a"] * 500 + ["b"] * 500
    tagger = Tagger(max_iterations=1).fit(tokens, [["O", "B-x"]] * len(tokens), domains)
    parse = tagger.parse("yes please")
    assert (parse.domain, parse.confidence) == ("a", pytest.approx(0.6, abs=0.04))
