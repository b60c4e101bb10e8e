"""Kernels as Python and compiled, their cache, and what a process that only tags must wait for."""

import os
import resource
import subprocess
import sys

import pytest

from frustrating import Tagger

TAG = """
import sys
from frustrating import Tagger
tagger = Tagger.load(sys.argv[1])
def answers():
    texts = ["Call HOME, pleese!", "Take me to (Joe's) café 🙂", "", "Wake me at 7:30."]
    tokens = [["Drive", "home", "!"], []]
    return [
        *map(tagger.parse, texts),
        tagger.predict_marginals(tokens, "places", pinned=[["O", None, None], []]),
        tagger.predict_n_best(tokens, 3),
    ]
"""


def python(*arguments, env=None, **options):
    command = [sys.executable, *map(str, arguments)]
    env = os.environ | {name: str(value) for name, value in (env or {}).items()}
    done = subprocess.run(command, capture_output=True, text=True, env=env, timeout=200, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_short_jobs_import_little_and_give_the_compiled_results(daume_file):
    script = """
import frustrating.kernels
frustrating.kernels._PATIENCE = 1e9
first = answers()
print(*(name for name in ("numba", "scipy", "sklearn", "typer") if name in sys.modules))
tagger.warm_up()
assert answers() == first
"""
    assert python("-c", TAG + script, daume_file) == ""


def test_kernels_load_in_the_background_and_a_fork_meanwhile_is_safe(daume_file):
    script = """
import os
from frustrating.crf.decoder import best_paths
first = answers()
while "numba" not in sys.modules:
    assert answers() == first
if not os.fork():
    tagger.warm_up()
    os._exit(answers() != first)
while not best_paths.is_loaded:
    assert answers() == first
print(os.wait()[1])
"""
    assert python("-c", TAG + script, daume_file) == "0"


def test_a_server_that_outlives_the_main_thread_gets_compiled_kernels(daume_file):
    script = """
import threading
from frustrating.crf.decoder import best_paths
def serve():
    threading.main_thread().join()
    for _ in range(200):
        tagger.tag("Call home")
    print(best_paths.is_loaded)
threading.Thread(target=serve).start()
"""
    assert python("-c", TAG + script, daume_file) == "True"


def test_after_warm_up_another_processor_compiles_nothing(daume_file, tmp_path):
    """Nor does it write to the cache. No kernel is left to run as Python, either."""
    cache = {"NUMBA_CACHE_DIR": tmp_path}
    python("-m", "frustrating", "warm-up", daume_file, env=cache)
    files = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    script = """
from frustrating import kernels
tagger.warm_up()
answers()
tagger.predict([["Call", "home", "!"]] * 2000)
print(kernels._loader._spent, "frustrating.kernels.simd_llvm" in sys.modules)
"""
    other = cache | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    assert python("-c", TAG + script, daume_file, env=other) == "0.0 False"
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == files


def test_a_tagger_becomes_a_scikit_learn_estimator_when_one_is_needed(daume_file):
    script = """
from sklearn.base import BaseEstimator, clone
assert clone(tagger).get_params()["mode"] == "daume" and isinstance(tagger, BaseEstimator)
print(Tagger(c2=3), hasattr(tagger, "set_fit_request"), hasattr(Tagger(), "classes_"))
"""
    assert python("-c", TAG + script, daume_file) == "Tagger(c2=3) True False"


def test_a_model_that_reads_a_column_warms_up():
    columns = {"pos": [["V", "N"]]}
    tagger = Tagger(features="pos[0]\n").fit([["go", "home"]], [["O", "B-to"]], columns=columns)
    assert tagger.warm_up().predict([["a", "b"]], columns=columns) == [["O", "B-to"]]


class TestCache:
    @pytest.fixture
    def job(self, tmp_path):
        """Runs a small kernel in a new process. Gives its result, and how often it was compiled."""
        (tmp_path / "parts.py").write_text(
            "from frustrating.kernels import subroutine\nfactor = subroutine(lambda: 2)\n"
        )
        (tmp_path / "job.py").write_text(
            "from frustrating.kernels import kernel\n"
            "from parts import factor\n"
            "times = kernel(lambda number: factor() * number)\n"
            "print(times(21), len(times.dispatcher.stats.cache_misses))\n"
        )
        env = {"NUMBA_CACHE_DIR": tmp_path / "cache", "PYTHONDONTWRITEBYTECODE": 1}
        return lambda **options: python(tmp_path / "job.py", env=env, **options)

    def test_a_damaged_file_or_a_changed_subroutine_costs_one_compile(self, job, tmp_path):
        job()
        [file] = tmp_path.rglob("*.nbc")
        file.write_bytes(file.read_bytes()[:-9])
        assert [job(), job()] == ["42 1", "42 0"]
        parts = tmp_path / "parts.py"
        parts.write_text(parts.read_text().replace("2", "3"))
        assert job() == "63 1"

    def test_a_full_disk_costs_a_compile(self, job, tmp_path):
        assert job(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))) == "42 1"
        assert not list(tmp_path.rglob("*.nbc"))
