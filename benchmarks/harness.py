"""What the benchmarks share: timing a process, and putting a table into the docs."""

import argparse
import compileall
import json
import os
import re
import subprocess
import sys
import time
from collections import deque
from pathlib import Path
from typing import NamedTuple

DOCS = Path(__file__).parents[1] / "docs"
RESULTS = DOCS / "results"
FRUSTRATING = [sys.executable, "-m", "frustrating"]
NAMES = {
    "massive-en": "MASSIVE en",
    "massive-tr": "MASSIVE tr",
    "massive-zh": "MASSIVE zh",
    "snips": "SNIPS",
    "sgd": "SGD",
    "wnut17": "WNUT 17",
}


class Finished(NamedTuple):
    seconds: float
    megabytes: float  # the peak resident size
    output: str  # its last lines


# A child's peak memory starts at its parent's, so a small process stands between.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - started, usage.ru_maxrss / 1024, status)
"""


def run(*command, until=None, env=None):
    """Time a whole process or, given `until`, up to that line of its output."""
    started, reached, lines = time.perf_counter(), None, deque(maxlen=50)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    with subprocess.Popen(launch, env=os.environ | (env or {}), **streams) as child:
        for line in child.stdout:
            lines.append(line)
            if line.strip() == until:
                reached = time.perf_counter() - started
    seconds, megabytes, status = map(float, lines.pop().split())
    if status:
        sys.exit(f"{command} failed:\n{''.join(lines)}")
    return Finished(reached or seconds, megabytes, "".join(lines))


def median_run(*command, times=3):
    return sorted(run(*command) for _ in range(times))[times // 2]


def median_seconds(function, times=3):
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        function()
        seconds.append(time.perf_counter() - started)
    return sorted(seconds)[times // 2]


def micro_f1(model, data, part="test"):
    command = [*FRUSTRATING, "evaluate", model, data, "--part", part, "--json"]
    scores = json.loads(subprocess.check_output(command))
    return scores["micro_f1" if "micro_f1" in scores else "accuracy"]


def glove(data):
    [path] = (data / "vectors").glob("glove*")
    return path


def table_row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def table(header, rows, text_columns=1):
    aligns = [":--"] * text_columns + ["--:"] * (len(header) - text_columns)
    lines = [table_row(*header), table_row(*aligns)]
    for row in rows:
        lines.append(table_row(*row))
        print(lines[-1], flush=True)
    return "\n".join(lines)


def replace_once(page, pattern, text):
    path = RESULTS / page
    content, count = re.subn(pattern, lambda match: text, path.read_text("utf-8"))
    if count != 1:
        sys.exit(f"docs/results/{page} must match {pattern} once.")
    path.write_text(content, "utf-8")


def publish(page, name, text):
    """Put text between the marker comments of that name."""
    begin, end = (f"<!-- {edge} {name} -->" for edge in ("begin", "end"))
    replace_once(page, f"(?s){begin}.*{end}", f"{begin}\n{text}\n{end}")


def main(page, description, sections):
    """Run the sections that the command line names, or all. Each makes a table of the page."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}")
    arguments = parser.parse_args()
    # pip gave the peers bytecode. A clone gets none where Python is told not to write it.
    compileall.compile_dir(DOCS.parent / "frustrating", quiet=1)
    for name in arguments.sections or sections:
        publish(page, name, sections[name](arguments.data.absolute()))
