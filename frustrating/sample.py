"""The bundled sample: beside the package in a checkout, and inside it once installed."""

from pathlib import Path

_INSTALLED = Path(__file__).parent / "data_samples"
SAMPLES = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[1] / "data_samples"
SAMPLE_DATA = SAMPLES / "assistant"
SAMPLE_LISTS = SAMPLES / "nbest"
