"""The README's chart, drawn from the ratios that docs/results/speed.md holds."""

import re

from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.harness import DOCS, RESULTS

# A label, the table, its row's first two cells, and which of the row's ratios.
SAME_MODEL = [
    ("fit, Daume: SGD (CRFsuite extrapolated)", "large", "SGD | Daume, `--labels all`", 0),
    ("fit, Daume: MASSIVE", "fitting", "MASSIVE en | Daume, `--labels all`", 0),
    ("fit, Daume: SNIPS", "fitting", "SNIPS | Daume, `--labels all`", 0),
    ("fit, Union: MASSIVE", "fitting", "MASSIVE en | Union", 0),
    ("fit, NoAdapt: SGD", "large", "SGD | NoAdapt", 0),
    ("fit, NoAdapt: MASSIVE", "fitting", "MASSIVE en | NoAdapt", 0),
    ("fit, 13 tags: WNUT", "fitting", "WNUT 17 | One domain", 0),
    ("Your own feature dicts, fit: WNUT", "estimator", "WNUT 17 | tutorial", 0),
    ("Your own feature dicts, predict: WNUT", "estimator", "WNUT 17 | tutorial", 1),
]
SMALLER_MODEL = [
    ("fit: SGD (CRFsuite extrapolated)", "large", "SGD | Daume", 0),
    ("fit: MASSIVE", "fitting", "MASSIVE en | Daume", 0),
    ("fit: SNIPS", "fitting", "SNIPS | Daume", 0),
    (
        "fit, against its perceptron: MASSIVE",
        "fitting",
        "MASSIVE en | Daume, against 20 perceptron epochs",
        0,
    ),
    ("Tagging a batch: MASSIVE", "tagging", "MASSIVE en | A batch", 0),
    ("Tagging one sentence a call: MASSIVE", "tagging", "MASSIVE en | One sentence a call", 0),
]
GROUPS = [
    ("The same model as CRFsuite's", "#0b6bb5", SAME_MODEL),
    ("Our smaller Daume, with labels by domain", "#9cc3e4", SMALLER_MODEL),
]
STYLE = {"font.size": 9, "axes.spines.top": False, "axes.spines.right": False}


def ratio(page, section, cells, which):
    table = page.partition(f"<!-- begin {section} -->")[2]
    row = table.partition(f"| {cells} |")[2].partition("\n")[0]
    return re.findall(r"\*\*([\d.]+)x\*\*", row)[which]


def draw():
    page = (RESULTS / "speed.md").read_text("utf-8")
    with rc_context(STYLE):
        figure = Figure((7.5, 4.4), dpi=130, layout="constrained")
        axes = figure.subplots()
        for title, color, rows in GROUPS:
            labels, ratios = [row[0] for row in rows], [ratio(page, *row[1:]) for row in rows]
            widths = [float(each) - 1 for each in ratios]
            bars = axes.barh(labels, widths, left=1, color=color, label=title)
            axes.bar_label(bars, [f"{each}x" for each in ratios], padding=3)
        axes.set(xscale="log", xlim=(1, 2.2 * axes.dataLim.xmax))
        figure.legend(loc="outside upper center", ncols=2, frameon=False)
        axes.set_xlabel("Times as fast as sklearn-crfsuite, on two cores (log scale)")
        axes.xaxis.set_major_formatter("{x:,.0f}x")
        axes.tick_params(axis="y", length=0)
        axes.invert_yaxis()
        figure.savefig(DOCS / "images" / "speed.png")
