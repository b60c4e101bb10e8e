"""Options are checked against the mode, and all of that works without PyTorch."""

import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from frustrating import CRF, FrustratingError, Tagger, compare
from frustrating.cli import app
from frustrating.files import SAMPLE_DATA
from frustrating.options.tagger import TaggerOptions

X, y = [["to", "Oslo"]], [["O", "B-city"]]


@pytest.mark.parametrize(
    ("mode", "options", "message"),
    [
        ("kd-l", {"c2": 1.0}, "--c2 is an option of NoAdapt, Union, Daume, not of KD&L"),
        ("1d-e", {"engine": "crfsuite"}, "--engine is an option of NoAdapt, Union, Daume"),
        ("lstm", {"tune": True}, "--tune is an option of NoAdapt, Union, Daume"),
        ("lstm", {"labels": "all"}, "--labels is an option of Daume, 1D&E, .*, not of LSTM"),
        ("daume", {"epochs": 3}, "--epochs is an option of LSTM, .*, not of Daume"),
        ("union", {"seed": 0}, "--seed is an option of LSTM, "),
        ("noadapt", {"device": "cpu"}, "--device has no use in NoAdapt without --encoder"),
        ("union", {"cache": "x"}, "--cache has no use in Union without --encoder"),
        ("kd-l", {"encoder": "x"}, "--encoder is an option of NoAdapt, Union, Daume, not of KD&L"),
        ("kd-l", {"paper": True, "dropout": 0.1}, "--paper fixes"),
        ("kd-l", {"epochs": 0}, "epochs must be a whole number, 1 or more"),
        ("kd-l", {"dropout": 1}, "dropout must be below 1"),
        ("kd-l", {"learning_rate": float("nan")}, "learning_rate must be a finite"),
        ("kd-l", {"hidden_size": 10**6}, "4,096 at most"),
    ],
)
def test_an_option_that_does_not_apply_is_an_error(mode, options, message):
    with pytest.raises(FrustratingError, match=message):
        Tagger(mode, **options).fit(X, y)


def test_feature_dicts_have_only_the_crf_modes():
    with pytest.raises(FrustratingError, match="Unknown mode 'kd-l'"):
        CRF(mode="kd-l").fit([[{"a": 1}]], [["O"]])


def test_compare_checks_its_modes_and_options_together():
    with pytest.raises(FrustratingError, match="--epochs is an option of LSTM, "):
        compare(SAMPLE_DATA, epochs=2)
    with pytest.raises(FrustratingError, match="give one of the two"):
        compare(SAMPLE_DATA, modes="union", neural=True)


def test_another_system_may_be_called_lstm(test):
    results = compare(SAMPLE_DATA, modes="union", predictions={"lstm": test.tags})
    assert (results.baseline, results["lstm"].micro) == ("union", 100)


def test_without_pytorch_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    released = Path(__file__).parent / "neural" / "released" / "format-1-lstm.bin"
    for attempt in (
        lambda: Tagger("kd-l").fit(X, y),
        lambda: Tagger.load(released),
        lambda: compare(SAMPLE_DATA, neural=True),
    ):
        with pytest.raises(FrustratingError, match=r'pip install "\.\[neural\]"'):
            attempt()


def test_the_core_never_imports_the_neural_package():
    code = "import sys, frustrating as f; f.compare(modes='union'); f.Tagger; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "frustrating.training.tagger" in modules
    assert not {"torch", "frustrating.neural", "frustrating.rerank"}.intersection(modules)


def test_each_option_is_a_parameter_a_flag_and_part_of_the_record(daume):
    declared = TaggerOptions.declared()
    assert set(Tagger().get_params()) == {
        *declared,
        "scheme",
        "warm_start",
        "n_jobs",
        "unknown_domain",
    }
    shown = CliRunner().invoke(app, ["fit", "--help"]).stdout
    for name, option in declared.items():
        section = shown.partition(f"\n{option.group or 'Options'}:\n")[2].partition("\n\n")[0]
        assert f"  {TaggerOptions.flag(name)} " in section
        if option.recorded and "daume" in (option.modes or ["daume"]):
            assert name in daume.model_.about


def test_help_shows_arguments_without_their_python_types():
    shown = CliRunner().invoke(app, ["cluster", "--help"]).stdout
    assert "cluster [OPTIONS] TEXT...\n" in shown
    assert "\n  TEXT...  Plain" in shown


def test_a_misspelt_option_is_an_error():
    with pytest.raises(
        FrustratingError, match=r"Unknown option 'c2domain'.*Did you mean 'c2_domain'"
    ):
        compare(SAMPLE_DATA, c2domain=2)
