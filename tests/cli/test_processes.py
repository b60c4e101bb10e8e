"""What only a real process meets: its streams' encoding and its arguments."""

import json
import os
import subprocess
import sys

import pytest

from frustrating import FrustratingError, Tagger
from frustrating.files import check_output

COMMAND = [sys.executable, "-m", "frustrating"]


def output_of(*command, env=None, **options):
    done = subprocess.run(command, capture_output=True, env=os.environ | (env or {}), **options)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("check 北京.jsonl", "ışık"),
        ("cluster 北京.txt -k 2 -o ışık.paths", "ışık.paths"),
        ("fit 北京.jsonl -o ışık.model", "ışık.model"),
    ],
)
def test_results_are_utf_8_where_the_locale_is_not(tmp_path, line, expected):
    rows = [{"tokens": ["aç", w], "tags": ["O", "B-ışık"], "domain": "ışık"} for w in "北京市"]
    (tmp_path / "北京.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "北京.txt").write_text("ışığı aç\n", "utf-8")
    windows = {"PYTHONIOENCODING": "cp1252"}
    assert expected in output_of(*COMMAND, *line.split(), env=windows, cwd=tmp_path)


def test_text_is_not_expanded_on_windows(daume_file):
    as_on_windows = (
        "import os, types, typer.core, frustrating.cli;"
        "typer.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'});"
        "frustrating.cli.main()"
    )
    arguments = ["tag", daume_file, "--domain", "places", "--text", "*"]
    assert json.loads(output_of(sys.executable, "-c", as_on_windows, *arguments))["text"] == "*"


def test_a_folder_that_refuses_files_is_tried_once(tmp_path, monkeypatch):
    tried = []

    def refuse(path, *arguments, **options):
        tried.append(path)
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(os, "open", refuse)
    with pytest.raises(FrustratingError, match="Permission denied"):
        check_output(tmp_path / "model")
    assert len(tried) == 1


def test_tag_gives_back_awkward_values_as_they_came(daume_file):
    lines = [{"text": "hi", "id": value} for value in (float("inf"), None, "\x7f\u202e")]
    given = "\n".join(map(json.dumps, lines)).encode()
    output = output_of(*COMMAND, "tag", daume_file, input=given)
    assert [json.loads(line)["id"] for line in output.splitlines()] == [row["id"] for row in lines]
    assert output.replace("\n", "").isprintable()


def test_tag_gives_spans_whose_slot_has_no_name(tmp_path):
    Tagger(features="lower[0]\n").fit([["go", "new", "york"]] * 5, [["O", "B", "I"]] * 5).save(
        tmp_path / "model"
    )
    output = output_of(*COMMAND, "tag", tmp_path / "model", "--text", "go new york")
    assert [span["text"] for span in json.loads(output)["spans"]] == ["new york"]
