import json
import re
import subprocess
import sys

import pytest
from seqeval.metrics import f1_score
from typer.testing import CliRunner

from frustrating import FrustratingError, Tagger
from frustrating.cli import app
from frustrating.files import SAMPLE_DATA


def evaluate(*arguments):
    command = ["evaluate", *map(str, arguments)]
    return CliRunner().invoke(app, command, catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def model(train, tmp_path_factory):
    path = tmp_path_factory.mktemp("evaluate") / "plain.model"
    Tagger(features="plain", n_jobs=1).fit(train.tokens, train.tags, train.domains).save(path)
    return path


def test_json(model, test):
    scores = json.loads(evaluate(model, SAMPLE_DATA, "--json"))
    predicted = Tagger.load(model).predict(test.tokens, test.domains)
    assert scores["micro_f1"] == pytest.approx(100 * f1_score(list(test.tags), predicted))
    assert set(scores["domains"]) == set(test.domains)
    assert {"precision", "recall", "f1", "support"} <= set(scores["domains"]["taxi"])
    f1s = [domain["f1"] for domain in scores["domains"].values()]
    assert scores["average_f1"] == pytest.approx(sum(f1s) / len(f1s))


def test_training_set_scores_are_called_that(model):
    assert "training-set scores" in evaluate(model, SAMPLE_DATA / "train.jsonl")
    assert "training-set scores" not in evaluate(model, SAMPLE_DATA)


def test_odd_names_and_a_domain_without_slots(model, tmp_path):
    data = tmp_path / "data.jsonl"
    rows = [("taxi", "B-[red]\x1b[2J!"), ("weather", "O")]
    data.write_text(
        "\n".join(json.dumps({"domain": d, "tokens": ["go"], "tags": [tag]}) for d, tag in rows)
    )
    output = evaluate(model, data)
    assert "[red]\\x1b[2J!" in output
    assert ["weather", "-", "-", "-", "0"] in [line.split() for line in output.splitlines()]
    assert "left out of the average" in " ".join(output.split())


def test_an_unknown_domain(model):
    with pytest.raises(FrustratingError, match="Did you mean 'taxi'"):
        evaluate(model, SAMPLE_DATA, "--domain", "taxy")


def test_tags_that_are_not_spans(tmp_path):
    tagger = Tagger(features="plain").fit([["dogs", "bark"]], [["NOUN", "VERB"]])
    tagger.save(tmp_path / "pos.model")
    (tmp_path / "data.jsonl").write_text('{"tokens": ["dogs", "bark"], "tags": ["NOUN", "NOUN"]}')
    output = evaluate(tmp_path / "pos.model", tmp_path / "data.jsonl")
    assert re.search(r"Accuracy(.|\n)*Micro +50.00", output)
    assert "F1" not in output


def test_the_reports_libraries_are_not_imported(model):
    command = [sys.executable, "-X", "importtime", "-m", "frustrating", "evaluate"]
    run = subprocess.run([*command, model, SAMPLE_DATA], capture_output=True, text=True, check=True)
    assert "Micro" in run.stdout
    assert not re.search("matplotlib|jinja2", run.stderr)
