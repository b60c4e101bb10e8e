"""Regenerate the tables of docs/results/table2.md, by running the commands that it shows.

    python -m benchmarks.table2 DATA [--only NAME]
    python -m benchmarks.table2 DATA --picture

DATA holds slots/massive-en, slots/snips and slots/sgd. `--picture` makes docs/images/report.png
instead, and needs Chromium. Other options, such as `--jobs 1`, go to `frustrating compare`.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import DOCS, FRUSTRATING, NAMES, publish, replace_once, table_row
from frustrating.evaluation.significance import Gain
from frustrating.experiments.systems import SYSTEMS
from frustrating.reports.score_tables import gain_cells

CORPORA = {name: NAMES[name] for name in ("massive-en", "snips", "sgd")}
CHROMIUM = [
    *("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--hide-scrollbars", "--window-size=1200,880", "--force-device-scale-factor=1.5"),
]


def compare(data, corpus, options, output):
    """The command as the page shows it, and its results."""
    shown = shlex.join(["frustrating", "compare", f"DATA/slots/{corpus}", *options])
    shown = shown.replace(f" {data}/", " DATA/")
    print(shown, file=sys.stderr)
    command = [*FRUSTRATING, "compare", data / "slots" / corpus, *options]
    run = subprocess.run([*command, "--json", "-o", output], stdout=subprocess.PIPE, check=True)
    return f"```text\n{shown}\n```", json.loads(run.stdout)


def by_domain(markdown):
    return markdown.read_text("utf-8").partition("\n\n**Gain over")[0]


def publish_averages(page, heading, results):
    """Into the row of the page's first table that links to that heading."""
    link, anchor = f"[{heading}]", heading.lower().replace(",", "").replace(" ", "-")
    averages = [f"{scores['average_f1']:.2f}" for scores in results["modes"].values()]
    replace_once(page, rf"(?m)^\| {re.escape(link)}.*", table_row(f"{link}(#{anchor})", *averages))


def default_section(data, corpus, options, folder):
    command, results = compare(data, corpus, ["--modes", "all", *options], folder / "table.md")
    rows = [
        table_row("Mode", "Average", "Gain (95% interval)", "Micro", "Gain (95% interval)"),
        table_row(":--", *["--:"] * 4),
    ]
    for mode, scores in results["modes"].items():
        cells = []
        for kind in ("average", "micro"):
            gain = "gains" in scores and Gain(**scores["gains"][kind])
            cells.append(f"{scores[f'{kind}_f1']:.2f}")
            cells.append("{} ({})".format(*gain_cells(gain)) if gain else "")
        rows.append(table_row(SYSTEMS[mode].title, *cells))
    return "\n".join([command, "", *rows, "", f"`{results['signature']}`"])


def update_page(data, corpus, options, folder):
    command, results = compare(data, corpus, ["--paper", *options], folder / "table.md")
    publish("table2.md", f"{corpus} paper", f"{command}\n\n{by_domain(folder / 'table.md')}")
    publish_averages("table2.md", CORPORA[corpus], results)
    publish("table2.md", f"{corpus} default", default_section(data, corpus, options, folder))


def take_picture(data, options, folder):
    report = folder / "report.html"
    compare(data, "massive-en", options, report)
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    paths = [f"--user-data-dir={folder / 'profile'}", f"--screenshot={DOCS / 'images/report.png'}"]
    subprocess.run([*CHROMIUM, *as_root, *paths, report.as_uri()], check=True, capture_output=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], allow_abbrev=False)
    parser.add_argument("data", type=Path, help="the folder that holds slots/")
    parser.add_argument("--only", choices=CORPORA, help="run one corpus, and keep the other tables")
    parser.add_argument("--picture", action="store_true", help="make the README's picture")
    arguments, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.picture:
            take_picture(arguments.data, options, Path(folder))
        else:
            for corpus in [arguments.only] if arguments.only else CORPORA:
                update_page(arguments.data, corpus, options, Path(folder))


if __name__ == "__main__":
    main()
