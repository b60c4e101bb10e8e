import csv
import json
import logging
import re
import shutil
import subprocess
import sys
from pathlib import Path

import jiwer
import pytest
from typer.testing import CliRunner

from frustrating import FrustratingError, Reranker
from frustrating.cli import app
from frustrating.files import SAMPLES
from frustrating.options.reranker import ListOptions, RerankerOptions


@pytest.fixture
def run(tmp_path, monkeypatch, caplog):
    shutil.copytree(SAMPLES / "nbest", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO)

    def run(line, stdin=None):
        result = CliRunner().invoke(app, ["rerank", *line.split()], stdin, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def values_of(text):
    return list(map(json.loads, text.splitlines()))


def test_fit_apply_and_compare_agree_with_jiwer(run, caplog):
    assert run("fit data -o model --features W(1,2)").startswith("Saved model after")
    assert "On 105 held-out lists, WER goes from" in caplog.text
    lists = values_of(Path("data/test.jsonl").read_text())
    chosen = values_of(run("apply model data/test.jsonl"))
    assert [list(each) for each in chosen] == [["id", "text"]] * len(lists)
    assert [each["id"] for each in chosen] == [each["id"] for each in lists]
    wer = 100 * jiwer.wer([each["reference"] for each in lists], [each["text"] for each in chosen])
    assert f"to {wer:.2f} (oracle" in caplog.text
    results = json.loads(run("compare data --features W(1,2) --json"))
    ours = results["sets"]["W(1,2)"]
    assert results["oracle"]["wer"] < ours["wer"] == pytest.approx(wer)
    assert 0 < ours["gain_interval"]["low"] < ours["gain"] < ours["gain_interval"]["high"]
    assert ours["mapsswe"]["p"] < 0.01
    assert ours["active_features"] == len(Reranker.load("model").weights_) < ours["features"]


def test_apply_neither_needs_nor_uses_references(run):
    run("fit data -o model")
    lists = values_of(Path("data/test.jsonl").read_text())
    bare = "\n".join(json.dumps({"id": u["id"], "hypotheses": u["hypotheses"]}) for u in lists)
    assert run("apply model", bare) == run("apply model data")


def test_apply_writes_for_other_tools(run):
    run("fit data -o model --passes 0 --marked-morphs")
    lists = "a ||| ev +de kal ||| 0\nb |||  ||| 0\n"
    assert run("apply model --to trn", lists) == "evde kal (a)\n(b)\n"
    assert run("apply model --to kaldi", lists) == "a evde kal\nb\n"
    assert run("apply model --to text", lists) == "evde kal\n\n"
    assert run("apply model --to text -o -", lists) == "evde kal\n\n"
    assert run("apply model -o out.trn", lists) == ""
    assert Path("out.trn").read_text() == "evde kal (a)\n(b)\n"
    with pytest.raises(FrustratingError, match="can't be written as trn"):
        run("apply model --to trn", "a(1) ||| x ||| 0")


def test_the_model_remembers_the_acoustic_scale(run, caplog):
    files = {"nbest": "u-1 a\nu-2 b\n", "ac": "u-1 4\nu-2 0\n", "lm": "u-1 0\nu-2 1\n", "r": "u a"}
    for name, text in files.items():
        Path(name).write_text(text)
    given = "nbest --acoustic-costs ac --lm-costs lm"
    run(f"fit {given} --references r --acoustic-scale 1 --passes 0 -o model")
    assert run(f"apply model {given} --to text") == "b\n"
    assert run(f"apply model {given} --to text --acoustic-scale 0.1") == "a\n"
    assert "was 1 in training" in caplog.text


def test_without_data_it_uses_the_sample_and_says_so(run, caplog):
    assert run("fit").startswith("Saved bundled-sample-reranker.model")
    assert "bundled sample, which is simulated" in caplog.text


def test_compare_prints_and_saves_the_table(run):
    printed = run("compare data -o t.md -o t.tex -o t.csv -o t.json")
    results = json.loads(Path("t.json").read_text())
    assert list(results["sets"]) == ["W(1)", "W(1,2)", "W(1,2,3)", "W(1,2,3)+C_B(1,2,3)"]
    assert results["best"] == min(results["sets"], key=lambda s: results["sets"][s]["dev_wer"])
    wer = results["sets"]["W(1)"]["wer"]
    for text in (printed, Path("t.md").read_text(), Path("t.tex").read_text()):
        assert text.index("First-best") < text.index(f"{wer:.2f}") < text.index("Oracle")
    rows = list(csv.DictReader(Path("t.csv").read_text().splitlines()))
    assert float(rows[1]["WER"]) == pytest.approx(wer, abs=1e-4)


def test_compare_says_what_stands_in_for_a_missing_part(run):
    split = json.loads(run("compare data/train.jsonl --features W(1) --json"))
    assert re.search("no test part, so test is 5. more", split["notes"][0])
    Path("data/test.jsonl").unlink()
    on_dev = json.loads(run("compare data --features W(1) --json"))
    assert on_dev["sets"]["W(1)"]["wer"] == on_dev["sets"]["W(1)"]["dev_wer"]
    assert "optimistic" in on_dev["notes"][0]
    assert "Test WER" not in run("compare data --features W(1)")


def test_dev_wer_is_the_dev_parts_even_if_that_lacks_a_domain(run):
    Path("data/test.jsonl").unlink()
    dev = [u for u in values_of(Path("data/dev.jsonl").read_text()) if u["domain"] == "places"]
    Path("data/dev.jsonl").write_text("\n".join(map(json.dumps, dev)))
    results = json.loads(run("compare data --features W(1) --mode noadapt --json"))
    for line in (results["first_best"], results["sets"]["W(1)"], results["oracle"]):
        assert line["dev_wer"] == line["wer"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit data -o data/test.jsonl", "one of the inputs"),
        ("fit data -o notes --morfessor notes", "one of the inputs"),
        ("fit data -o notes --references notes", "one of the inputs"),
        ("apply notes data -o notes", "one of the inputs"),
        ("compare data -o data/dev.jsonl", "one of the inputs"),
        ("compare data -o t.html", "End it in .md"),
        ("compare data --features W(1) --features M(1)", "needs morphs"),
        ("fit dta", "Did you mean 'data'"),
        ("fit data --mode lstm", "Unknown mode"),
        ("fit data --passes -1", "0 or more"),
        ("fit data --score-weight nan", "finite"),
        ("fit data --lm-costs notes", "go with Kaldi's lists"),
        (
            "fit data --references notes",
            "_000' has no reference in notes, whose first id is 'some'",
        ),
        ("apply notes data", "not a model file"),
        ("apply notes data --format trn", "give --to trn"),
        ("apply notes data --to ctm", "Unknown output format"),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(run, tmp_path, line, message):
    Path("notes").write_text("some words\n")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.raises(FrustratingError, match=message):
        run(line)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_the_commands_import_nothing_heavy_until_they_run():
    program = "import sys, frustrating.cli; print({'numpy', 'frustrating.rerank'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_each_option_is_a_parameter_and_a_flag_under_its_heading(run):
    assert set(Reranker().get_params()) == {*RerankerOptions.declared(), "n_jobs"}
    for shown in (run("fit --help"), run("compare --help")):
        for options in (RerankerOptions, ListOptions):
            for name, option in options.declared().items():
                section = shown.partition(f"\n{option.group}:\n")[2].partition("\n\n")[0]
                assert f"  {options.flag(name)} " in section
