"""Adding a domain to a trained model. `test_baselines.py` checks its objective."""

import copy
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from frustrating import FrustratingError, Tagger
from frustrating.cli import app
from frustrating.files import SAMPLE_DATA

NEW = [["order", "kumquats", "for", "tomorrow"], ["order", "yuzu"], ["buy", "some", "kumquats"]] * 3
TAGS = [["O", "S-fruit", "O", "S-date"], ["O", "S-fruit"], ["O", "O", "S-fruit"]] * 3


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.mark.parametrize("mode", ["daume", "union"])
def test_it_beats_training_alone_and_leaves_the_old_domains_be(mode, train, test, tmp_path):
    old = set(train.domains) - {"taxi"}
    few = train.in_domains({"taxi"}).take(np.arange(0, 24, 3))
    tagger, others = Tagger(mode).fit(train.in_domains(old)), test.in_domains(old)
    before = tagger.predict_n_best(others, 2), tagger.predict(others.tokens)
    tagger.adapt(few).adapt(NEW, TAGS, "shop").save(tmp_path / "model")
    tagger, taxi = Tagger.load(tmp_path / "model"), test.in_domains({"taxi"})
    assert (tagger.predict_n_best(others, 2), tagger.predict(others.tokens)) == before
    assert tagger.score(taxi) > Tagger().fit(few).score(taxi) + 0.1
    assert tagger.predict([["order", "yuzu", "for", "today"]], "shop") == [
        ["O", "B-fruit", "O", "B-date"]
    ]
    assert (
        tagger.set_params(unknown_domain="shared").tag("wake me tomorrow", "unheard of")[-1].label
        == "date"
    )


def test_under_a_huge_penalty_a_new_domain_is_the_shared_model(daume, test):
    adapted = copy.copy(daume).set_params(c2=1e9).adapt([["hello"]], [["O"]], "new")
    shared = copy.copy(daume).set_params(unknown_domain="shared")
    ours, theirs = (each.analyse(test.tokens, "new") for each in (adapted, shared))
    assert [each.score for each in ours] == pytest.approx([each.score for each in theirs], abs=1e-3)


def test_a_released_model_adapts():
    for path in (Path(__file__).parents[1] / "model" / "released").glob("*tagger*.bin"):
        tagger = Tagger.load(path).adapt(NEW, TAGS, "shop")
        assert [span.label for span in tagger.tag("order yuzu", "shop")] == ["fruit"]
    assert tagger


def test_the_command(daume_file, tmp_path):
    data, model = tmp_path / "shop.txt", tmp_path / "model"
    data.write_text("order [yuzu](fruit)\nbuy some [kumquats](fruit) [today](date)\n" * 3)
    fit = ["fit", data, "--adapt", daume_file]
    run(*fit, "--domain", "shop", "-o", model, "--c2", 0.3)
    assert '"label": "fruit"' in run("tag", model, "--domain", "shop", "--text", "Order yuzu!")
    assert "shop (never guessed)" in run("inspect", model)
    assert "lower[0] = yuzu" in run("inspect", model, "--domain", "shop", "--text", "order yuzu")
    assert run("evaluate", model, SAMPLE_DATA) == run("evaluate", daume_file, SAMPLE_DATA)
    for options, message in [
        (["-o", model], "names no domain"),
        (["-o", model, "--domain", "taxi"], "has 'taxi' already"),
        (["-o", model, "--features", "plain"], "keeps the model's settings"),
        (["-o", daume_file], "one of the inputs"),
    ]:
        with pytest.raises(FrustratingError, match=message):
            run(*fit, *options)


def test_noadapt_has_nothing_to_adapt(train):
    with pytest.raises(FrustratingError, match="not NoAdapt"):
        Tagger("noadapt", max_iterations=1).fit(train).adapt(NEW, TAGS, "shop")


def test_a_model_that_needed_no_domain_still_needs_none(train):
    places = train.in_domains({"places"})
    tagger = Tagger(features="lower[-1..1]\nseen_as(city)").fit(places)
    before = tagger.predict(places.tokens)
    tagger.set_params(tune=True).adapt(NEW * 2, TAGS * 2, "shop")
    assert tagger.predict(places.tokens) == before
