"""`fit`, `tag` and `inspect`, as a user runs them."""

import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
from functools import partial

import pytest
from typer.testing import CliRunner

from frustrating import FrustratingError, Tagger
from frustrating.cli import app
from frustrating.files import SAMPLE_DATA, SAMPLES

COMMAND = [sys.executable, "-m", "frustrating"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def tagged(*arguments):
    return [json.loads(line) for line in run("tag", *arguments).split("\n")[:-1]]


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_the_first_run_uses_the_sample_and_says_so():
    done = subprocess.run([*COMMAND, "fit", "--mode", "daume"], capture_output=True, text=True)
    assert done.stdout.startswith("Saved bundled-sample-daume.model")
    assert "bundled sample" in done.stderr
    assert "Stopped after" in done.stderr
    [line] = tagged(
        "bundled-sample-daume.model", "--domain", "communication", "--text", "Call home, please"
    )
    assert line["spans"] == [{"label": "contact_name", "text": "home", "start": 5, "end": 9}]


def test_models_are_named_after_data_and_mode():
    run("fit", SAMPLE_DATA, "--mode", "Union", "--features", "plain")
    run("fit", SAMPLE_DATA / "train.jsonl", "--mode", "noadapt", "--features", "plain")
    assert sorted(os.listdir()) == ["assistant-train-noadapt.model", "assistant-union.model"]
    assert Tagger.load("assistant-union.model").model_.about["data"]["sentences"] == 568


def test_the_command_and_the_library_write_the_same_file(daume_file, tmp_path):
    run("fit", SAMPLE_DATA, "-o", "m")
    assert (tmp_path / "m").read_bytes() == daume_file.read_bytes()


@pytest.mark.parametrize(
    "target", ["assistant/test.jsonl", "gazetteers/city.txt", "assistant.templates", "link"]
)
def test_no_input_is_written_over(tmp_path, target):
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    (tmp_path / "link").symlink_to("assistant/train.jsonl")
    before = (tmp_path / target).read_bytes()
    with pytest.raises(FrustratingError, match="one of the inputs"):
        run(
            "fit",
            "assistant",
            "--gazetteer",
            "gazetteers",
            "--features",
            "assistant.templates",
            "-o",
            target,
        )
    assert (tmp_path / target).read_bytes() == before


def test_a_mistake_is_one_message_before_any_work():
    done = subprocess.run(
        [*COMMAND, "fit", "absent.jsonl", "-o", "nowhere/m"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert done.stderr.startswith("Error: Can't write nowhere/m: there is no folder")


def test_a_full_disk_leaves_the_old_model(tmp_path):
    (tmp_path / "m").write_bytes(b"old")
    done = subprocess.run(
        [*COMMAND, "fit", "-o", "m", "--max-iterations", "2"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "Error: m: File too large.")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize("mode", ["noadapt", "daume"])
def test_ctrl_c_leaves_the_old_model(tmp_path, mode):
    (tmp_path / "m").write_bytes(b"old")
    arguments = ["fit", "-o", "m", "--mode", mode, "--tune"]
    # A background job passes on an ignored SIGINT.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([*COMMAND, *arguments], text=True, preexec_fn=listen, **PIPES) as process:
        next(line for line in process.stderr if line.startswith("Training"))
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_tag_keeps_order_fields_and_offsets(daume_file, tmp_path):
    rows = [
        {"id": 1, "domain": "communication", "text": "  Call\u00a0Jose\u0301 at work  "},
        {"id": 2, "domain": "places", "tokens": ["drive", "home"], "tags": ["O", "O"]},
        {"id": 3, "text": ""},
    ]
    first, second, third = tagged(daume_file, write_lines(tmp_path / "in.jsonl", rows))
    assert first.items() >= rows[0].items()
    assert first["spans"][0] == {
        "label": "contact_name",
        "text": "Jose\u0301",
        "start": 7,
        "end": 12,
    }
    assert (second["id"], second["tags"], second["input_tags"]) == (
        2,
        ["O", "B-place_type"],
        ["O", "O"],
    )
    assert second["spans"] == [{"label": "place_type", "text": "home", "start": 6, "end": 10}]
    assert (third["id"], third["tokens"], third["spans"]) == (3, [], [])


def test_tag_gives_probabilities_and_takes_pins(daume, daume_file, tmp_path):
    tokens = ["call", "home", "now"]
    rows = [{"tokens": tokens}, {"tokens": tokens, "pinned": [None, "O", None]}]
    options = ["--domain", "communication", "--confidence", "--marginals", "--n-best", 3]
    free, pinned = tagged(daume_file, write_lines(tmp_path / "in.jsonl", rows), *options)
    [analysis] = daume.analyse([tokens], "communication")
    assert [tuple(path.values()) for path in free["n_best"]] == analysis.n_best(3)
    assert free["marginals"] == analysis.marginals()
    assert free["spans"][0]["confidence"] == analysis.span_probability("contact_name", 1, 2)
    assert (pinned["tags"][1], pinned["marginals"][1]["O"]) == ("O", 1)


def test_a_bad_line_is_named_after_the_good_ones_are_written(daume_file, tmp_path):
    rows = [{"domain": domain, "tokens": ["hi"]} for domain in ["taxi"] * 5 + ["taxis", "taxi"]]
    done = subprocess.run(
        [*COMMAND, "tag", daume_file, write_lines(tmp_path / "in.jsonl", rows)],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout.count("\n")) == (1, 5)
    assert done.stderr.endswith("in.jsonl:6: Unknown domain 'taxis'. Did you mean 'taxi'?\n")


def test_tag_answers_each_line_of_a_pipe_and_ends_quietly(daume_file):
    with subprocess.Popen(
        [*COMMAND, "tag", daume_file, "-", "--domain", "taxi"], bufsize=0, **PIPES
    ) as process:
        for text in ("take me home", "cab to the airport"):
            process.stdin.write(f"{text}\n".encode())
            assert json.loads(process.stdout.readline())["text"] == text
        process.stdout.close()
        process.stdin.write(b"nobody reads this\n")
        process.stdin.close()
        assert process.stderr.read() == b""


def test_a_terminal_gets_colour_and_no_escapes_from_the_text(daume_file):
    reader, writer = pty.openpty()
    arguments = [
        "tag",
        daume_file,
        "--domain",
        "communication",
        "--text",
        "Call home \x1b[2J [red]",
    ]
    environment = {name: os.environ.get(name, "") for name in ("PATH", "PYTHONPATH")}
    environment["TERM"] = "xterm"
    subprocess.run([*COMMAND, *arguments], stdout=writer, env=environment, check=True)
    shown = os.read(reader, 4096).decode()
    assert "\x1b[1;" in shown
    assert "(contact_name)" in shown
    assert "\x1b[2J" not in shown
    assert "\\x1b" in shown


def test_help_imports_nothing_heavy():
    heavy = {"numpy", "numba", "nltk", "sklearn"}
    script = f"import sys, frustrating.cli; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_inspect_shows_what_home_means_where(daume_file):
    report = json.loads(run("inspect", daume_file, "--word", "Home", "--json"))
    assert (report["mode"], report["c2"], report["data"]["sentences"]) == ("daume", 1.0, 568)
    for slot, domain in {"contact_name": "communication", "screen": "entertainment"}.items():
        strongest = report["slots"][slot][0]
        assert strongest["attribute"].startswith(("lower[0] = home", "nearest[0] = home"))
        assert strongest["label"] == f"B-{slot}"
        assert min(strongest["shared"], strongest["own"][domain]) > 0
    shown = run("inspect", daume_file, "--slot", "screen")
    assert "entertainment +" in shown
    assert "B-city" not in shown


@pytest.mark.parametrize("mode", ["noadapt", "union", "daume"])
def test_an_explanation_adds_up_to_the_paths_score(mode, tmp_path):
    (tmp_path / "vectors").write_text("home 1 0\nwork 0.9 0.2\ncall -1 3\n")
    run("fit", "--mode", mode, "-o", "m", "--max-iterations", 20, "--vectors", "vectors")
    arguments = [
        "inspect",
        "m",
        "--domain",
        "communication",
        "--text",
        "Call home and then call work",
    ]
    report = json.loads(run(*arguments, "--json"))
    [analysis] = Tagger.load("m").analyse([arguments[-1].split()], "communication")
    assert [token["tag"] for token in report["tokens"]] == analysis.tags
    features = [feature for token in report["tokens"] for feature in token["features"]]
    parts = [f["shared"] + sum(f["own"].values()) for f in features] + [
        t["transition"] for t in report["tokens"]
    ]
    assert sum(parts) == pytest.approx(analysis.score)
    assert f"{analysis.score:+.3f}" in run(*arguments)
    assert json.loads(run("inspect", "m", "--json"))["slots"]["screen"]


def test_tag_keeps_the_columns_of_a_conll_file(daume_file, tmp_path):
    (tmp_path / "in.conll").write_text("call VB O\nhome NN B-who\n")
    [line] = tagged(daume_file, "in.conll", "--domain", "communication")
    assert (line["pos"], line["input_tags"]) == (["VB", "NN"], ["O", "B-who"])


def test_rows_of_sentences_are_not_taken_for_tokens(daume_file, tmp_path):
    (tmp_path / "in.tsv").write_text("call home\tcommunication\ndrive home\tplaces\n")
    with pytest.raises(FrustratingError, match="header"):
        tagged(daume_file, "in.tsv", "--domain", "places")


@pytest.mark.parametrize(("options", "f1"), [([], 0), (["--tokenizer", "punctuation"], 100)])
def test_evaluate_scores_what_tag_can_find(tmp_path, options, f1):
    rows = [
        {"text": f"a {city}-bound train", "spans": [[2, 6, "city"]]}
        for city in ("Oslo", "Rome", "Lima")
    ]
    kept = [{"text": f"a well-known {noun}", "spans": []} for noun in ("bus", "car", "van")]
    run("fit", write_lines(tmp_path / "train.jsonl", 4 * (rows + kept)), "-o", "m", *options)
    write_lines(tmp_path / "new.jsonl", [{"text": "a Bern-bound train", "spans": [[2, 6, "city"]]}])
    assert json.loads(run("evaluate", "m", "new.jsonl", "--json"))["micro_f1"] == f1
    assert ([span["text"] for span in tagged("m", "new.jsonl")[0]["spans"]] == ["Bern"]) == bool(f1)


def test_inspect_shows_the_tuned_penalties():
    run("fit", "-o", "m", "--tune", "--features", "plain", "--max-iterations", 10)
    [chosen] = Tagger.load("m").model_.about["tuned"]
    assert f"c2 {chosen['c2']} (tuned)" in run("inspect", "m")


@pytest.mark.parametrize("command", [["fit"], ["cluster", "-k", "2"], ["rerank", "fit"]])
def test_an_input_that_comes_through_stdin_is_not_written_over(command, tmp_path):
    path = write_lines(tmp_path / "data", [{"tokens": ["to", "Oslo"], "tags": ["O", "B-city"]}])
    before = path.read_bytes()
    with path.open() as file:
        done = subprocess.run(
            [*COMMAND, *command, "-", "-o", path], stdin=file, capture_output=True
        )
    assert b"it is one of the inputs" in done.stderr
    assert path.read_bytes() == before


def test_domains_in_no_order_are_refused(daume):
    for domains in ({"places"}, {0: "places"}):
        with pytest.raises(FrustratingError, match="domains must be a list"):
            daume.predict([["home"]], domains)
