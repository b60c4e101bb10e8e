"""The report's charts, as SVG. Each is narrow enough to be read on a phone."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle

import numpy as np
from matplotlib import style
from matplotlib.figure import Figure

from frustrating.evaluation.results import SOURCE_ONLY, Curves, Results
from frustrating.evaluation.significance import Gain
from frustrating.text import printable

_BETTER, _WORSE, _UNSURE = "#0b6bb5", "#c8500a", "#7d8590"
_COLOURS = ("#7d8590", "#c8500a", "#0b6bb5", "#008a62", "#b0569a", "#9a6700", "#1f2328", "#6f42c1")
_MARKERS = "s^oDvPX"  # one fewer than the colours, so that no two lines have the same pair
_LONGEST_NAME = 22
_STYLE = {
    "axes.edgecolor": "#d0d7de",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "figure.constrained_layout.use": True,
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "font.size": 9,
    "grid.color": "#eaeef2",
    "svg.fonttype": "none",  # the browser draws the text, so names may be in any script
    "svg.hashsalt": "frustrating",
    "text.parse_math": False,
}


@contextmanager
def _figure(width: float, height: float) -> Iterator[Figure]:
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield Figure((width, height))


def _svg(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()


def gain_chart(results: Results, system: str) -> bytes:
    """Each domain's gain with its interval. All systems' charts have the same scale."""
    domains, totals = (
        [line for line in results.domain_lines() if line.support],
        results.total_lines(),
    )
    everything = [gain for line in domains + totals for gain in line.gains.values()]
    rows = [(line.name, line.gains[system]) for line in domains + totals]
    return _intervals(rows, len(domains), everything, results.metric)


def systems_chart(results: Results) -> bytes:
    """Each system's overall gain with its interval."""
    rows = [(results.titles[system], gains.micro) for system, gains in results.gains.items()]
    return _intervals(rows, len(rows), [gain for _, gain in rows], results.metric)


def _intervals(
    rows: list[tuple[str, Gain | None]], n_plain: int, in_scale: list[Gain | None], metric: str
) -> bytes:
    """The rows after the first `n_plain` are totals."""
    heights = [number + 0.5 * (number >= n_plain) for number in range(len(rows))]
    extremes = [x for gain in in_scale if gain for x in gain[:3]]
    with _figure(4.2, 0.6 + 0.21 * len(rows)) as figure:
        axes = figure.subplots()
        axes.axvline(0, color="#1f2328", linewidth=0.8)
        for height, (_, gain) in zip(heights, rows, strict=True):
            if gain:
                colour = (_BETTER if gain.gain > 0 else _WORSE) if gain.is_significant else _UNSURE
                fill = colour if gain.is_significant else "white"
                axes.plot([gain.low, gain.high], [height, height], color=colour, linewidth=1.6)
                axes.plot(gain.gain, height, "o", color=colour, markerfacecolor=fill, markersize=5)
        axes.set_yticks(heights, [_short(name) for name, _ in rows])
        for label in axes.get_yticklabels()[n_plain:]:
            label.set_fontweight("bold")
        low, high = min([*extremes, -1]), max([*extremes, 1])
        margin = (high - low) / 25
        axes.set(xlim=(low - margin, high + margin), ylim=(heights[-1] + 0.7, -0.7))
        axes.set_xlabel(f"Gain in {metric}")
        axes.tick_params(length=0)
        axes.grid()
        return _svg(figure)


def curve_chart(results: Results, curves: Curves) -> bytes:
    with _figure(4.8, 3.6) as figure:
        axes = figure.subplots()
        for (mode, points), colour, marker in zip(
            curves.modes.items(), cycle(_COLOURS), cycle(_MARKERS)
        ):
            sizes = [point.size for point in points]
            means = np.array([point.mean for point in points], float)
            spreads = np.array([point.spread or 0 for point in points])
            label = results.titles[mode]
            axes.plot(sizes, means, color=colour, marker=marker, markersize=4, label=label)
            axes.fill_between(
                sizes, means - spreads, means + spreads, color=colour, alpha=0.15, lw=0
            )
        axes.axhline(curves.source_only, color="#1f2328", ls="--", lw=1, label=SOURCE_ONLY)
        # Size 0 stands one step to the left of the smallest sample.
        axes.set_xscale("symlog", linthresh=min(filter(None, sizes)), linscale=0.45)
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        axes.set(xlabel=f"Training sentences of {_short(curves.target)}", ylabel=results.metric)
        axes.grid()
        figure.legend(loc="outside upper center", ncols=3, frameon=False)
        return _svg(figure)


def _short(name: str) -> str:
    name = printable(name).translate({0xFFFE: "\ufffd", 0xFFFF: "\ufffd"})  # XML forbids these
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
