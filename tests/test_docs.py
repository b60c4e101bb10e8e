"""Every `python` block of the manual, and every `sh` block, runs."""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from typer.testing import CliRunner

from benchmarks.serving import server
from frustrating.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def examples(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def save_files(page):
    """A block with a title is a file that the reader is to save."""
    blocks = re.findall(r'^```\w+ title="(.+?)"\n(.*?)^```', page.read_text("utf-8"), re.S | re.M)
    for name, content in blocks:
        Path(name).write_text(content, "utf-8")


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    """Where other processes find this checkout, and its command."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), os.pathsep)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), os.pathsep)
    return tmp_path


def id_of(page):
    """`-k neural` selects all that needs PyTorch."""
    return name_of(page) + ("-neural" if page.name == "encoders.md" else "")


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=id_of)
def test_the_examples_run(page, empty_folder):
    if "neural" in id_of(page):
        pytest.importorskip("torch")
    if page.name == "encoders.md" and not os.environ.get("FRUSTRATING_DOWNLOAD"):
        pytest.skip("it downloads an encoder, so make test-all runs it")
    shutil.copytree(ROOT / "data_samples", empty_folder / "data_samples")
    save_files(page)
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in code.splitlines():
            program, *arguments = shlex.split(line, comments=True)
            if program == "frustrating":
                assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
            else:
                subprocess.run(line, shell=True, check=True)


@pytest.mark.usefixtures("empty_folder")
def test_the_tutorial_shows_what_check_prints():
    page = ROOT / "docs" / "tutorial.md"
    save_files(page)
    checked = CliRunner().invoke(app, ["check", "requests.csv"], catch_exceptions=False)
    assert re.search("^Read csv.*", page.read_text("utf-8"), re.M)[0] in checked.stdout


def test_the_web_service_answers_under_gunicorn(empty_folder, daume_file):
    pytest.importorskip("gunicorn")
    save_files(ROOT / "docs" / "serving.md")
    shutil.copy(daume_file, "slots.model")
    with server(empty_folder) as (_, post):
        status, answer = post({"text": "Call home, please"})
        [span] = answer["spans"]
        assert (status, span["label"], span["start"], span["end"]) == (200, "contact_name", 5, 9)
        status, answer = post({"domain": "bus", "text": "Take me home!"})
        assert status == 400
        assert "Unknown domain 'bus'" in answer["error"]
        assert post(["no", "object"])[0] == post({"text": "a" * 10_000})[0] == 400


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\(([\w./-]*\.\w+|LICENSE|)(?:#([\w-]+))?\)", page.read_text("utf-8")
    ):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
