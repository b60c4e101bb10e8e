import json

import pytest
from typer.testing import CliRunner

pytest.importorskip("torch")

from frustrating import FrustratingError, Tagger, compare
from frustrating.cli import app
from frustrating.files import SAMPLE_DATA

QUICK = ["--hidden-size", 8, "--epochs", 1, "--jobs", 1]


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_fit_evaluate_and_compare_agree(tmp_path):
    model, options = tmp_path / "model", [*QUICK, "--seed", 2, "--learning-rate", 0.05]
    run("fit", SAMPLE_DATA, "--mode", "KD&E", "-o", model, *options)
    scores = json.loads(run("evaluate", model, SAMPLE_DATA, "--json", "--device", "cpu"))
    table = json.loads(run("compare", SAMPLE_DATA, "--neural", "--json", "--c2", 0.5, *options))
    assert list(table["modes"]) == ["daume", "lstm", "1d-e", "1d-l", "kd-e", "kd-l"]
    assert table["modes"]["kd-e"]["micro_f1"] == scores["micro_f1"] > 0
    assert table["baseline"] == "lstm"
    assert {"c2=0.5", "lstm_hidden_size=8", "seed=2"} <= set(table["signature"].split())


def test_tag_and_inspect(kd_l, tmp_path):
    kd_l.save(model := tmp_path / "model")
    line = json.loads(
        run("tag", model, "--text", "Call home", "--domain", "communication", "--confidence")
    )
    assert [(span["text"], span["confidence"] > 0.5) for span in line["spans"]] == [("home", True)]
    assert "KD&L" in run("inspect", model)
    assert json.loads(run("inspect", model, "--json"))["hidden_size"] == 16
    with pytest.raises(FrustratingError, match="no feature weights"):
        run("inspect", model, "--word", "home")
    with pytest.raises(FrustratingError, match="This needs a CRF"):
        run("fit", "--warm-start", model, "-o", tmp_path / "other")


def test_the_papers_recipe_gives_each_kind_its_own_resources(tmp_path):
    (vectors := tmp_path / "vectors.txt").write_text("call 1 0\nhome 0 1\ndrive 1 1\n")
    options = {"paper": True, "vectors": vectors, "gazetteers": {"city": ["Boston"]}}
    results = compare(SAMPLE_DATA, modes="daume,kd-e", epochs=1, n_jobs=1, **options)
    assert results.settings["lexicons"] == "gazetteer"
    assert results.settings["lstm_lexicons"] == "vector+vector_cluster"
    assert "KD&amp;E" in results.to_html()
    assert r"KD\&E" in results.to_latex()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"device": "tpu"}, "This machine has cpu"),
        ({"device": "cuda:99"}, "This machine has cpu"),
        ({"warm_start": True}, "CRF modes alone"),
        ({"paper": True, "gazetteers": {"city": ["Oslo"]}}, "No template"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(FrustratingError, match=message):
        Tagger("kd-l", **options).fit([["to", "Oslo"]], [["O", "B-city"]])


def test_vectors_that_the_crfs_templates_lack_go_to_the_lstm_alone(tmp_path):
    (vectors := tmp_path / "vectors.txt").write_text("call 1 0\nhome 0 1\ndrive 1 1\n")
    options = {"features": "lower[0]  # no vector", "vectors": vectors, "hidden_size": 4}
    results = compare(SAMPLE_DATA, modes="1d-e", target="places", sizes=[], epochs=1, **options)
    assert results.curves.source_only > 0
    assert "c2=" not in results.signature


def test_compare_refuses_an_option_that_none_of_its_modes_has():
    with pytest.raises(FrustratingError, match="--c2 is an option of NoAdapt, Union, Daume"):
        compare(SAMPLE_DATA, modes="kd-l", c2=3)
    with pytest.raises(FrustratingError, match="--labels is an option"):
        compare(SAMPLE_DATA, modes="lstm", labels="all")
    with pytest.raises(FrustratingError, match="'LSTM' is taken"):
        compare(SAMPLE_DATA, neural=True, predictions={"LSTM": []})
