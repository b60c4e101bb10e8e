"""Regenerate docs/results/adaptation.md:  python -m benchmarks.adaptation DATA [SECTION]..."""

import copy
from statistics import fmean

import numpy as np

from benchmarks.harness import main, table
from benchmarks.typed_text import TARGETS, read
from frustrating import Tagger, compare

ADAPTED_SENTENCES = 100


def cells(line):
    """The best is in bold, and † marks a significant difference from the baseline."""
    best = max(line.scores.values())
    return [
        (f"**{score:.1f}**" if score == best else f"{score:.1f}")
        + ("†" if (gain := line.gains.get(name)) and gain.is_significant else "")
        for name, score in line.scores.items()
    ]


def daume_2007(corpus):
    def section(data):
        parts = [data / "slots" / corpus]
        if corpus == "ewt":
            parts = [read(data, corpus, part) for part in ("train", "test")]
        options = {"modes": "daume-2007", "runs": 0, "baseline": "daume"}
        each = {target: compare(*parts, target=target, **options) for target in TARGETS[corpus]}
        rows = [[name, *cells(found.total_lines()[1])] for name, found in each.items()]
        titles = next(iter(each.values())).titles
        means = (f"{fmean(found[name].micro for found in each.values()):.1f}" for name in titles)
        return table(["Target", *titles.values()], [*rows, ["Mean", *means]])

    return section


def leave_one_out(data):
    found = compare(data / "slots" / "massive-en", leave_one_out=True)
    lines = found.domain_lines() + found.total_lines()
    return table(["Left out", *found.titles.values()], ([n.name, *cells(n)] for n in lines))


def adapting(data):
    train, test = (read(data, "massive-en", part) for part in ("train", "test"))

    def scores(domain):
        is_new, scored = np.array(train.domains) == domain, test.in_domains({domain})
        old = np.flatnonzero(~is_new)
        new = np.random.default_rng(0).permutation(np.flatnonzero(is_new))[:ADAPTED_SENTENCES]
        source = Tagger(unknown_domain="shared").fit(train.take(old))
        taggers = [
            source,
            Tagger().fit(train.take(new)),
            copy.copy(source).adapt(train.take(new)),
            Tagger().fit(train.take(np.append(old, new))),
        ]
        return [100 * tagger.score(scored) for tagger in taggers]

    means = np.mean(list(map(scores, sorted(set(train.domains)))), axis=0)
    titles = ["The old model's shared weights", "The new sentences alone", "`--adapt`"]
    rows = zip(
        [*titles, "Daume, retrained on everything"], map("{:.1f}".format, means), strict=True
    )
    return table(["System", "F1"], rows)


if __name__ == "__main__":
    sections = {name: daume_2007(name) for name in ("crossner", "ewt")}
    main(
        "adaptation.md", __doc__, sections | {"leave-one-out": leave_one_out, "adapting": adapting}
    )
