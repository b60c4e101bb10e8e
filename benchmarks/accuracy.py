"""Regenerate docs/results/accuracy.md:  python -m benchmarks.accuracy DATA [SECTION]..."""

from benchmarks.harness import NAMES, glove, main, table
from frustrating import compare
from frustrating.features.templates import FeatureSet

FAMILIES = {
    "lexical": ("lower[0]\n", "nearest[0]\n", "prefix", "suffix", "shape[0]", "long_shape"),
    "context": ("nearest[-", "nearest[0] &", "any ", "shape[-"),
    "gazetteers": ("seen_as",),
    "clusters": ("cluster",),
}
SMALL = [name for name in NAMES if name != "sgd"]


def micro(folder, **options):
    return [
        f"{scores['micro_f1']:.2f}"
        for scores in compare(folder, **options).to_dict()["modes"].values()
    ]


def without(family):
    """The default templates, less one family's lines."""
    lines = FeatureSet.load("default").text.splitlines(keepends=True)
    return "".join(line for line in lines if not line.startswith(FAMILIES[family]))


def resources(data):
    given = {"gazetteers": data / "gazetteers", "vectors": glove(data)}
    ways = {
        "No options": {},
        "`--tune`": {"tune": True},
        "Gazetteers and vectors": given,
        "Those and `--tune`": given | {"tune": True},
    }
    corpora = ("massive-en", "snips")
    rows = (
        [way, *(micro(data / "slots" / c, modes="daume", **options)[0] for c in corpora)]
        for way, options in ways.items()
    )
    return table(["Daume, on test", *(NAMES[corpus] for corpus in corpora)], rows)


def against_plain(data):
    def row(corpus):
        plain, default = (
            micro(data / "slots" / corpus, features=name) for name in ("plain", "default")
        )
        return [NAMES[corpus], *map(" / ".join, zip(plain, default, strict=True))]

    return table(["Plain / default, on test", "NoAdapt", "Union", "Daume"], map(row, SMALL))


def ablation(data):
    def row(title, features):
        folders = [data / "slots" / corpus for corpus in SMALL]
        return [
            title,
            *(
                micro(f, test=next(f.glob("dev*")), modes="daume", features=features)[0]
                for f in folders
            ),
        ]

    sets = {"Default": "default"} | {f"Without {family}": without(family) for family in FAMILIES}
    return table(
        ["Daume, on dev", *(NAMES[corpus] for corpus in SMALL)],
        (row(*item) for item in sets.items()),
    )


if __name__ == "__main__":
    main(
        "accuracy.md",
        __doc__,
        {"resources": resources, "plain": against_plain, "ablation": ablation},
    )
