"""Each output is read back by a parser of its format, and must give users' text as it was."""

import csv
import io
import json
import re
import shutil
import subprocess
from base64 import b64decode
from dataclasses import replace
from functools import partial
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from frustrating import Corpus, compare
from frustrating.cli.terminal import print_table
from frustrating.reports.latex import to_latex
from frustrating.reports.table import Row, Table
from frustrating.text import printable

NAMES = [
    *("<script>", "=SUM(A1)", "a_b%&", "a|b", "[red]", "*x*", "$\\frac$", "\\input{x}"),
    *('"><img src=x', "{{ 7*7 }}", "\x1b[2J\n", "@x,--y", "天气", "Ağrı #1~^"),
]
SHOWN = list(map(printable, NAMES))
SYSTEM = "=<b>[b]_|"


@pytest.fixture(scope="module")
def hostile():
    """Each name is a domain, a slot and a word."""
    tags = [["O", f"B-{name}"] for name in NAMES]
    data = Corpus.of([["say", name] for name in NAMES] * 8, tags * 8, NAMES * 8)
    theirs = {SYSTEM: [["O", "O"]] * len(data)}
    run = partial(compare, data, data, predictions=theirs, features="plain", n_jobs=1)
    return replace(run(), curves=run(target="$\\frac$", sizes=[0, 1], runs=2).curves)


@pytest.fixture(scope="module")
def report(hostile):
    return Page(hostile.to_html())


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.addresses = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data.strip())

    def chart_texts(self):
        charts = (b64decode(a.removeprefix("data:image/svg+xml;base64,")) for a in self.addresses)
        return [
            [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]
            for svg in charts
        ]


def test_markdown(hostile):
    page = Page(MarkdownIt().enable("table").render(hostile.to_markdown()))
    assert {*SHOWN, SYSTEM} <= set(page.texts)
    assert page.tags == {"p", "strong", "table", "thead", "tbody", "tr", "th", "td"}


def test_notebook(hostile):
    page = Page(hostile._repr_html_())
    assert {*SHOWN, SYSTEM, hostile.signature} <= set(page.texts)
    assert not page.tags & {"script", "img"}


def test_json(hostile):
    assert set(json.loads(hostile.to_json())["modes"][SYSTEM]["domains"]) == set(NAMES)


def test_csv(hostile):
    header, *rows = csv.reader(io.StringIO(hostile.to_csv()))
    assert {row[0].removeprefix("'") for row in rows} == {*SHOWN, "Average", "Micro"}
    assert not [text for text in header + [row[0] for row in rows] if text[0] in "=+-@"]
    micro = dict(zip(header, rows[len(NAMES) + 1], strict=True))
    assert (float(micro["Daume"]), float(micro[f"'{SYSTEM} gain"])) == (100, -100)
    assert micro["Signature"].startswith(hostile.signature)


def test_terminal(hostile, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    for table in hostile.tables():
        print_table(table)
    output = capsys.readouterr().out
    assert all(name in output for name in [*SHOWN, SYSTEM])
    assert re.search(r"Micro +\*100.00 +\*100.00 +\*100.00 +0.00† +112", output)


def test_a_wide_table_fits_80_columns_with_every_number_whole(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    numbers = [f"{n}.25" for n in range(50, 62)]
    print_table(Table(["Domain", *["a_long_name" * 3] * 12], [Row("長" * 60, numbers)]))
    output = capsys.readouterr().out
    assert max(map(cell_len, output.splitlines())) <= 80
    assert re.findall(r"\d+\.\d+", output) == numbers


def test_the_report_runs_and_fetches_nothing(report):
    assert not report.tags & {"script", "link", "iframe", "object"}
    assert [address[:26] for address in report.addresses] == ["data:image/svg+xml;base64,"] * 4
    assert not re.search(r"url\(|@import", " ".join(report.texts))


def test_the_report_shows_names_as_text(hostile, report):
    assert {*SHOWN, SYSTEM, hostile.signature, "<script> missed"} <= set(report.texts)
    assert f"Daume right, {SYSTEM} wrong" in report.texts
    assert "mark" in report.tags
    gains, *_, curves = report.chart_texts()
    assert set(SHOWN) <= set(gains)
    assert {"Source only", "Training sentences of $\\frac$"} <= set(curves)


def test_latex(hostile):
    latex = hostile.to_latex()
    for escaped in (
        r"a\_b\%\& &",
        "\n{[red]} &",
        r"\textbackslash{}input\{x\}",
        r"\textbf{100.00}",
    ):
        assert escaped in latex
    assert hostile.signature.replace("_", r"\_").replace("%", r"\%") in latex


def pdflatex_log(folder, start, body):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is absent")
    paper = f"{start}\\begin{{document}}\n{body}\\end{{document}}"
    (folder / "paper.tex").write_text(paper, "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1000:]
    return run.stdout


def test_latex_compiles(hostile, tmp_path):
    rows = [Row("".join(map(chr, range(n, n + 16))), ["1"]) for n in range(0, 0x200, 16)]
    body = hostile.to_latex() + to_latex([Table(["Any", "character"], rows)])
    pdflatex_log(tmp_path, r"\documentclass{article}\usepackage{booktabs}", body)


@pytest.mark.parametrize("layout", ["onecolumn", "twocolumn"])
@pytest.mark.parametrize("n_systems", [3, 9])
def test_long_and_wide_latex_tables_stay_on_the_page(layout, n_systems, tmp_path):
    rows = [Row(f"slot number {n}", ["100.00"] * n_systems) for n in range(128)]
    totals = [Row(name, rows[0].cells) for name in ("Average", "Micro")]
    table = Table(["Slot", *["Daume shuffled"] * n_systems], rows, totals, ["A note. " * 40])
    latex = to_latex([table])
    assert re.findall(r"slot number (\d+) ", latex) == list(map(str, range(128)))
    assert latex.count("Micro") == latex.count(r"\label") == 1
    start = rf"\documentclass[{layout}]{{article}}\usepackage{{booktabs,graphicx}}"
    assert not re.search("Overfull|too large", pdflatex_log(tmp_path, start, latex))


def test_accuracy_is_never_called_f1():
    data = Corpus.of([["dogs", "bark"]] * 4, [["NOUN", "VERB"]] * 4, ["x", "x", "y", "y"])
    other = {"other": [["NOUN", "NOUN"]] * 4}
    results = compare(data, data, predictions=other, target="x", features="plain", n_jobs=1)
    page = Page(results.to_html())
    texts = [results.to_markdown(), results.to_latex(), results.to_csv(), results.to_json()]
    for text in [*texts, str(page.texts), str(page.chart_texts())]:
        assert "accuracy" in text.lower()
        assert not re.search(r"F1|(?<![0-9a-f])f1\b", text)
    assert "VERB taken for NOUN" in page.texts


def test_a_test_part_without_slots_gives_every_output(tmp_path):
    train = Corpus.of([["go", "home"]] * 2, [["O", "B-place"]] * 2, ["a", "b"])
    files = [tmp_path / f"table.{ending}" for ending in ("md", "tex", "csv", "json", "html")]
    results = compare(train, Corpus.of([["go"]], [["O"]], ["a"]), features="plain", output=files)
    assert "| a | - | - | - | 0 |" in results.to_markdown()
    assert all(results.settings["train"] in file.read_text("utf-8") for file in files)
