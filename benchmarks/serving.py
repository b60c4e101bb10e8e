"""The web service of docs/serving.md under gunicorn, over loopback."""

import json
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import numpy as np

from benchmarks.harness import DOCS, FRUSTRATING, run, table
from benchmarks.plain_script import read


@contextmanager
def server(folder, env=None):
    """Runs `app.py` there. Gives the process, and a function that posts a request."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port, number = listener.getsockname()[1], listener.fileno()
        options = ["--preload", "--workers", "2", "--bind", f"fd://{number}", "app:application"]
        command = [sys.executable, "-m", "gunicorn", "--log-level", "warning", *options]
        process = subprocess.Popen(command, cwd=folder, pass_fds=[number], env=env)

    def post(request):
        with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
            connection.request("POST", "/", json.dumps(request))
            response = connection.getresponse()
            return response.status, json.load(response)

    with process:
        try:
            yield process, post
        finally:
            process.terminate()


def megabytes(pid, field):
    text = Path(f"/proc/{pid}/smaps_rollup").read_text()
    return int(re.search(rf"{field}: +(\d+)", text)[1]) / 1024


def measure(folder, texts):
    started = time.perf_counter()
    with server(folder) as (process, post):
        post({})  # it is answered once a worker is up, and tags nothing
        ready, times = time.perf_counter() - started, []
        for text in texts:
            started = time.perf_counter()
            assert post({"text": text})[0] == 200
            times.append(1000 * (time.perf_counter() - started))
        workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        return [
            f"{ready:.1f} s",
            *(f"{ms:.1f} ms" for ms in (times[0], *np.percentile(times, [50, 99]), max(times))),
            f"{sum(megabytes(pid, 'Pss') for pid in [process.pid, *workers]):.0f}",
            f"{max(megabytes(pid, 'Private_Dirty') for pid in workers):.0f}",
        ]


def serving(data):
    corpus = data / "slots" / "massive-en"
    texts = [" ".join(row["tokens"]) for row in read(corpus, "test")]
    app = re.search(r'(?s)title="app.py"\n(.*?)```', (DOCS / "serving.md").read_text("utf-8"))[1]
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), []
        run(*FRUSTRATING, "fit", corpus, "-o", folder / "slots.model")
        run(*FRUSTRATING, "warm-up", folder / "slots.model")
        for title, code in (("With", app), ("Without", app.replace(".warm_up()", ""))):
            (folder / "app.py").write_text(code, "utf-8")
            rows.append([title, *measure(folder, texts)])
    header = ["`warm_up`", "Start", "First request", "Median", "99th centile", "Slowest"]
    return table([*header, "MB in all", "MB of a worker's own"], rows)
