"""Regenerate docs/results/typed-text.md:  python -m benchmarks.typed_text DATA [SECTION]..."""

import gzip
from functools import cache
from statistics import fmean

import numpy as np

from benchmarks.changed_text import as_text, respelt, with_typos
from benchmarks.harness import NAMES, main, table
from frustrating import Corpus, Tagger, read_corpus

TITLES = NAMES | {"crossner": "CrossNER"}
CASED = ("crossner", "wnut17", "sgd")
SIZES, SAMPLES = (3, 10, 30), 5
TARGETS = {
    "ewt": ("answers", "email", "newsgroup", "reviews", "weblog"),
    "massive-en": ("alarm", "takeaway", "transport", "weather"),
    "crossner": ("ai", "literature", "music", "politics", "science"),
}


@cache
def read(data, name, part):
    if name != "ewt":
        return read_corpus(data / "slots" / name, part)
    # The treebank's parts of speech, by genre. There is no train part here, so dev stands in.
    path = data / "treebanks" / f"en_ewt-ud-{'dev' if part == 'train' else part}.conllu.gz"
    with gzip.open(path, "rt", encoding="utf-8") as file:
        genres = [line.split()[3].split("-")[0] for line in file if line.startswith("# sent_id")]
    corpus = read_corpus(path)
    return Corpus.of(corpus.tokens, corpus.tags, genres)


def f1(tagger, corpus):
    return 100 * tagger.score(corpus)


def changes(data):
    def row(name):
        train, scored = read(data, name, "train"), read(data, name, "test")
        tagger = Tagger().fit(train)
        scores = [f1(tagger, each) for each in (scored, as_text(scored), as_text(scored, seed=0))]
        scores.append(None if name == "massive-zh" else f1(tagger, with_typos(scored)))
        scores += [f1(tagger, respelt(scored, case)) for case in (str.lower, str.upper, str.title)]
        scores.append(f1(Tagger(ignore_case=True).fit(train), scored) if name in CASED else None)
        return [TITLES[name], *("" if score is None else f"{score:.1f}" for score in scores)]

    header = ["Tokens", "Text", "With marks", "Typos", "lower", "UPPER", "Title", "`--ignore-case`"]
    return table(
        ["Daume, on test", *header], map(row, sorted(TITLES, key=lambda name: name == "sgd"))
    )


def small_domains(data):
    def row(name, target):
        train, scored = read(data, name, "train"), read(data, name, "test")
        scored = scored.take(np.flatnonzero(np.array(scored.domains) == target))
        is_target = np.array(train.domains) == target
        source = np.flatnonzero(~is_target)
        cells = [f"{f1(Tagger('union').fit(train.take(source)), scored):.1f}"]
        orders = [
            np.random.default_rng([0, sample]).permutation(np.flatnonzero(is_target))
            for sample in range(SAMPLES)
        ]
        for size in SIZES:
            samples = [train.take(np.append(source, order[:size])) for order in orders]
            means = (
                fmean(f1(Tagger(labels=labels).fit(each), scored) for each in samples)
                for labels in ("auto", "domain")
            )
            cells.append(" / ".join(f"{mean:.1f}" for mean in means))
        return [f"{TITLES.get(name, 'EWT')}, {target}", *cells]

    rows = (row(name, target) for name, targets in TARGETS.items() for target in targets)
    return table(["Target", "Source only", *(f"{size} sentences" for size in SIZES)], rows)


if __name__ == "__main__":
    main("typed-text.md", __doc__, {"changes": changes, "small-domains": small_domains})
