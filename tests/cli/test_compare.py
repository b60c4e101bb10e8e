import json
import re
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from frustrating import FrustratingError
from frustrating.cli import app
from frustrating.files import SAMPLE_DATA

QUICKLY = ["--features", "plain", "--jobs", "1", "--max-iterations", "20"]


def run(*arguments):
    command = list(map(str, arguments))
    return CliRunner().invoke(app, command, env={"COLUMNS": "80"}, catch_exceptions=False).stdout


def test_the_default_table():
    output = run("compare", *QUICKLY)
    lines = output.splitlines()
    assert lines[1].split() == ["Domain", "NoAdapt", "Union", "Daume", "Support"]
    assert max(map(len, lines)) <= 80
    micro = next(line for line in lines if line.startswith("Micro")).split()[1:4]
    assert [cell for cell in micro if "*" in cell] == [max(micro, key=lambda c: c.strip("*†"))]
    assert re.search(r"Micro +Daume +\+\d.\d\d +\+\d.\d\d to \+\d+.\d\d", output)
    assert "features=plain" in output


def test_our_own_output_as_another_system(tmp_path):
    model, tagged = tmp_path / "daume.model", tmp_path / "tagged.jsonl"
    run("fit", SAMPLE_DATA, "-o", model, *QUICKLY)
    tagged.write_text(run("tag", model, SAMPLE_DATA / "test.jsonl"), "utf-8")
    options = ["--predictions", f"mine={tagged}", "--baseline", "daume", "--json"]
    modes = json.loads(run("compare", SAMPLE_DATA, *options, *QUICKLY))["modes"]
    assert list(modes) == ["noadapt", "union", "daume", "mine"]
    assert modes["mine"].pop("gains")["micro"] == {"gain": 0, "low": 0, "high": 0, "p": 1}
    assert modes["mine"] == modes["daume"]
    assert (
        modes["daume"].items() <= json.loads(run("evaluate", model, SAMPLE_DATA, "--json")).items()
    )


def test_curves_and_several_files(tmp_path):
    curves = ["--modes", "noadapt,daume", "--target", "taxi", "--sizes", "5,10", "--runs", "2"]
    files = ["-o", tmp_path / "report.HTML", "-o", tmp_path / "results.json"]
    assert "Learning curve for taxi (F1)" in run("compare", *curves, *files, *QUICKLY)
    assert "Learning curve" in (tmp_path / "report.HTML").read_text("utf-8")
    points = json.loads((tmp_path / "results.json").read_text())["curves"]["modes"]["daume"]
    assert [(point["size"], len(point["scores"])) for point in points[:2]] == [(5, 2), (10, 2)]


def test_predictions_are_not_written_over(tmp_path):
    theirs = shutil.copy(SAMPLE_DATA / "test.jsonl", tmp_path / "theirs.json")
    with pytest.raises(FrustratingError, match="one of the inputs"):
        run("compare", "--predictions", f"theirs={theirs}", "-o", theirs, *QUICKLY)
    assert theirs.read_bytes() == (SAMPLE_DATA / "test.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--predictions out.jsonl", "takes NAME=FILE"),
        ("--predictions a=x --predictions a=y", "twice"),
        ("--target taxi --sizes ten", "whole numbers"),
    ],
)
def test_malformed_options(arguments, message):
    with pytest.raises(FrustratingError, match=message):
        run("compare", *arguments.split())


@pytest.mark.parametrize("arguments", [["--help"], QUICKLY])
def test_only_the_report_imports_its_libraries(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "frustrating", "compare", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imports
    assert not re.search("matplotlib|jinja2", imports)
