import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from frustrating.cli.cluster import cluster
from frustrating.cli.flags import add_command
from frustrating.clusters.paths import read_paths
from frustrating.errors import FrustratingError

TEXT = "Fly to Oslo.\nfly to Lima.\nDrive to Oslo.\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text").write_text(TEXT)
    app = typer.Typer()
    add_command(app, cluster)
    return lambda line, stdin=None: CliRunner().invoke(
        app, line.split(), input=stdin, catch_exceptions=False
    )


def test_it_writes_a_paths_file(run):
    result = run("text -k 4 -o paths")
    assert result.stdout == "Wrote 6 words in 4 clusters to paths\n"
    paths = read_paths("paths")
    assert paths["fly"] == paths["drive"] != paths["oslo"] == paths["lima"]


def test_it_reads_stdin_and_files_together(run, tmp_path):
    run("text - -k 2 -o paths --min-count 4", stdin=TEXT.replace("Oslo", "Rome"))
    rows = [line.split("\t")[1:] for line in (tmp_path / "paths").read_text().splitlines()]
    assert sorted(rows) == [[".", "6"], ["fly", "4"], ["to", "6"]]


def test_the_reading_options_take_effect(run, tmp_path):
    (tmp_path / "text").write_text("IŞIK, var", "utf-16")
    run("text -k 2 -o paths --language turkish --tokenizer whitespace --encoding utf-16")
    assert set(read_paths("paths")) == {"ışık,", "var"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("text -k 2 -o text", "one of the inputs"),
        ("text missing -k 2 -o paths", "Can't read missing"),
        ("text -k 0 -o paths", "whole number, 1 or more"),
        ("text -k 2 -o paths --min-count 9", "No word occurs 9 times"),
        ("text -k 2 -o paths --tokenizer wods", "Did you mean 'words'"),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(run, tmp_path, line, message):
    with pytest.raises(FrustratingError, match=message):
        run(line)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"text": TEXT}


@pytest.mark.parametrize(
    ("module", "heavy"), [("cli.cluster", "numpy"), ("clusters.paths", "numba")]
)
def test_importing_stays_light(module, heavy):
    program = f"import sys, frustrating.{module}; print({heavy!r} in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
