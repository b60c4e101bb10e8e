"""Folds, leaving one out, feature sets, saved models and saved predictions."""

import csv
import json

import numpy as np
import pytest
from seqeval.metrics import f1_score
from typer.testing import CliRunner

from frustrating import FrustratingError, Tagger, compare
from frustrating.cli import app
from frustrating.files import SAMPLE_DATA

QUICK = {"features": "plain", "max_iterations": 10, "n_jobs": 1}


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def f1_of_conll(text):
    sentences = [[line.split() for line in each.split("\n")] for each in text.strip().split("\n\n")]
    gold, predicted = ([[row[n] for row in own] for own in sentences] for n in (-2, -1))
    return 100 * f1_score(gold, predicted)


def test_folds_test_each_sentence_once_and_keep_repeats_together(trainings, train, tmp_path):
    twice = train.take(np.tile(np.arange(0, len(train), 2), 2))
    results = compare(twice, modes="union,daume", folds=3, save=tmp_path, **QUICK)
    everything, held, micros = set(map(tuple, twice.tokens)), [], []
    for number, (corpus, _, _) in enumerate(trainings[1::2], 1):
        held.append(everything - set(map(tuple, corpus.tokens)))
        fold = twice.take(np.flatnonzero([tuple(words) in held[-1] for words in twice.tokens]))
        assert set(fold.domains) == set(train.domains)
        micros.append(100 * Tagger.load(tmp_path / f"daume-fold-{number}.model").score(fold))
    assert sorted(sentence for own in held for sentence in own) == sorted(everything)
    assert results.folds["daume"] == pytest.approx(micros)
    assert f"| Standard deviation | {np.std(results.folds['union'], ddof=1):.2f} |" in repr(results)
    assert f1_of_conll((tmp_path / "daume.conll").read_text()) == pytest.approx(
        results["daume"].micro
    )


def test_with_a_target_only_its_sentences_are_held_out(trainings, train):
    results = compare(SAMPLE_DATA, modes="srconly,union", target="places", folds=2, **QUICK)
    n_target = train.domains.count("places")
    assert len(results.test) == n_target
    sizes = [len(corpus) - (len(train) - n_target) for corpus, _, _ in trainings]
    assert (len(sizes), sizes[0], sum(sizes)) == (3, 0, n_target)


def test_leave_one_out_scores_each_domain_as_an_unseen_one(train, test):
    results = compare(SAMPLE_DATA, leave_one_out=True, **QUICK)
    assert (list(results.modes), results.baseline) == (["union", "daume"], "union")
    others = train.in_domains(set(train.domains) - {"taxi"})
    tagger = Tagger(unknown_domain="shared", **QUICK).fit(others)
    expected = 100 * tagger.score(test.in_domains({"taxi"}))
    assert results["daume"].domains["taxi"].f1 == pytest.approx(expected)
    assert (
        compare(SAMPLE_DATA, modes="noadapt", leave_one_out=True, **QUICK)["noadapt"].micro is None
    )


def test_feature_sets_are_compared(tmp_path):
    (tmp_path / "bare.templates").write_text("word[0]")
    sets = ["--features", "plain", "--features", tmp_path / "bare.templates"]
    found = json.loads(run("compare", "--modes", "union", *sets, "--json").stdout)
    assert list(found["modes"]) == ["union+plain", "union+bare"]
    assert found["modes"]["union+bare"]["gains"]["micro"]["high"] < 0
    assert "features=plain,bare.templates@" in found["signature"]


def test_saved_models_are_compared_and_a_worse_one_fails(daume, daume_file, train, test, tmp_path):
    Tagger(features="word[0]\n").fit(train).save(tmp_path / "poor")
    models = ["--model", f"old={daume_file}", "--model", f"new={tmp_path / 'poor'}"]
    command = ["compare", SAMPLE_DATA / "test.jsonl", *models, "--fail-if-worse", "--json"]
    worse = run(*command, "-o", tmp_path / "report.html")
    assert (worse.exit_code, run(*command, "--baseline", "new").exit_code) == (3, 0)
    modes = json.loads(worse.stdout)["modes"]
    assert list(modes) == ["old", "new"]
    assert modes["old"]["micro_f1"] == pytest.approx(100 * daume.score(test))
    assert compare(test, models={"a": daume, "b": daume_file}).worse == []
    with pytest.raises(FrustratingError, match="one of the inputs"):
        compare(
            test,
            models={"poor": tmp_path / "poor.model"},
            save=daume.save(tmp_path / "poor.model") or tmp_path,
        )


def test_saved_predictions_can_be_checked_and_compared_alone(daume_file, trainings, tmp_path):
    tagged = run("tag", daume_file, SAMPLE_DATA / "test.jsonl", "--conll").stdout
    (tmp_path / "tagged.conll").write_text(tagged)
    run("evaluate", daume_file, SAMPLE_DATA, "-o", tmp_path / "scored.conll")
    assert (tmp_path / "scored.conll").read_text() == tagged
    files = {name: tmp_path / f"{name}.conll" for name in ("tagged", "scored")}
    results = compare(SAMPLE_DATA, modes="none", predictions=files)
    assert results["tagged"].micro == pytest.approx(f1_of_conll(tagged))
    aimed = compare(SAMPLE_DATA, modes="none", predictions=files, target="taxi")
    assert aimed["scored"].micro == results["scored"].domains["taxi"].f1
    assert not trainings


def test_slots_and_labels_reach_csv_and_latex(daume, test, tmp_path):
    results = compare(test, models={"a": daume, "b": daume}, output=[tmp_path / "My run.tex"])
    rows = [row for row in csv.DictReader(results.to_csv().splitlines()) if row["Kind"] == "slot"]
    expected = {slot: own.f1 for slot, own in results["a"].slots.items() if own.support}
    assert {row["Domain"]: float(row["b"]) for row in rows} == pytest.approx(expected, abs=1e-4)
    latex = (tmp_path / "My run.tex").read_text()
    assert r"\label{tab:my-run-f1-by-slot}" in latex
    assert latex.count(r"\label") == latex.count(r"\caption") == 3


@pytest.mark.parametrize("guess", [[], ["--guess-domain"]])
def test_evaluate_shows_the_mistakes_and_the_thresholds(daume, daume_file, test, guess, tmp_path):
    page = tmp_path / "report.html"
    found = json.loads(
        run("evaluate", daume_file, SAMPLE_DATA, *guess, "--json", "-o", page).stdout
    )
    spans = daume.predict_spans(test.tokens, None if guess else test.domains)
    for row in found["thresholds"]:
        kept = [["O"] * len(words) for words in test.tokens]
        for tags, own in zip(kept, spans, strict=True):
            for slot, start, end, chance in own:
                if chance >= row["confidence"]:
                    tags[start:end] = [f"B-{slot}"] + [f"I-{slot}"] * (end - start - 1)
        assert row["f1"] == pytest.approx(100 * f1_score(list(test.tags), kept))
    predicted = daume.predict(test.tokens, None if guess else test.domains)
    domains = daume.predict_domains(test) if guess else test.domains
    wrong = [
        n for n in range(len(test)) if (predicted[n], domains[n]) != (test.tags[n], test.domains[n])
    ]
    assert sorted(each["sentence"] for each in found["mistakes"]) == wrong
    assert page.read_text().count("<article>") == len(wrong)
    assert sum(each["count"] for each in found["confusions"]) >= len(wrong) / 2


def test_an_evaluations_words_stay_text(daume_file, tmp_path):
    row = {"tokens": ["<script>", "a b"], "tags": ["B-<i>", "O"], "domain": "taxi"}
    (tmp_path / "data.jsonl").write_text(json.dumps(row))
    outputs = [part for end in ("html", "conll", "csv") for part in ("-o", tmp_path / f"out.{end}")]
    run("evaluate", daume_file, tmp_path / "data.jsonl", *outputs)
    assert "&lt;script&gt;" in (page := (tmp_path / "out.html").read_text())
    assert "<script" not in page
    assert "<i>" not in page
    assert (tmp_path / "out.conll").read_text().split("\n")[1].split()[:2] == ["a_b", "O"]


def test_the_gate_fails_a_worse_retraining_and_a_lost_domain(daume, train, test):
    options = {"features": "plain", "max_iterations": 1}
    assert compare(train, test, models={"old": daume}, modes="noadapt", **options).worse == [
        "noadapt"
    ]
    fewer = Tagger("noadapt").fit(train.in_domains({"taxi", "places"}))
    assert compare(
        test, models={"old": Tagger("noadapt", **options).fit(train), "new": fewer}
    ).worse == ["new"]
    words = Tagger().fit([["a", "b"]], [["DET", "NOUN"]])
    with pytest.raises(FrustratingError, match="only one set is spans"):
        compare(test, models={"slots": daume, "words": words})


def test_a_targets_saved_predictions_are_read_back(tmp_path):
    aimed = {"target": "taxi", "runs": 0}
    first = compare(SAMPLE_DATA, modes="prior", tune=True, save=tmp_path, **aimed, **QUICK)
    assert [chosen["domains"] for chosen in first.tuned["prior"]] == [["taxi"]]
    again = compare(SAMPLE_DATA, modes="none", predictions={"a": tmp_path / "prior.conll"}, **aimed)
    assert again["a"].micro == first["prior"].micro
