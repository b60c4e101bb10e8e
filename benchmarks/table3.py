"""Regenerate the tables of docs/results/table3.md, by running the commands that it shows.

    python -m benchmarks.table3 DATA [--only NAME]

DATA holds slots/massive-en, slots/snips and vectors/. Other options, such as `--jobs 1`, go to
`frustrating compare`.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.harness import NAMES, glove, publish
from benchmarks.table2 import by_domain, compare, publish_averages

CORPORA = ("massive-en", "snips")


def update_page(data, corpus, options, output):
    options = ["--neural", "--vectors", str(glove(data)), *options]
    command, results = compare(data, corpus, options, output)
    publish("table3.md", corpus, f"{command}\n\n{by_domain(output)}")
    publish_averages("table3.md", NAMES[corpus], results)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], allow_abbrev=False)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--only", choices=CORPORA, help="run one corpus, and keep the other tables")
    arguments, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        for corpus in [arguments.only] if arguments.only else CORPORA:
            update_page(arguments.data, corpus, options, Path(folder, "table.md"))


if __name__ == "__main__":
    main()
