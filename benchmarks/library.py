"""In one process: `CRF` against sklearn-crfsuite on ready-made dicts, and tagging from tokens."""

import pickle

import numpy as np
import sklearn_crfsuite

from benchmarks.harness import NAMES, median_seconds, table
from benchmarks.plain_script import PlainTagger, read
from frustrating import CRF, Tagger, span_f1

TUTORIAL = {"c1": 0.1, "c2": 0.1, "all_possible_transitions": True, "max_iterations": 100}
WAYS = ["A batch", "A model's first batch", "One sentence a call"]
CASES = [
    ("wnut17", "tutorial", TUTORIAL),
    ("massive-en", "tutorial", TUTORIAL),
    ("massive-en", "defaults", {"max_iterations": 100}),
]


def dicts(tokens):
    """Features of the kind that sklearn-crfsuite's tutorial builds, less its PoS tags."""
    sentence = []
    for position, word in enumerate(tokens):
        token = {"bias": 1.0, "end3": word[-3:], "end2": word[-2:], "digits": word.isdigit()}
        for side, at in (("", position), ("-1:", position - 1), ("+1:", position + 1)):
            if 0 <= at < len(tokens):
                token[f"{side}lower"] = tokens[at].lower()
                token[f"{side}title"] = tokens[at].istitle()
                token[f"{side}upper"] = tokens[at].isupper()
            else:
                token[f"{side}edge"] = True
        sentence.append(token)
    return sentence


def estimator_row(data, corpus, title, options):
    train, test = (read(data / "slots" / corpus, part) for part in ("train", "test"))
    X, y = [dicts(row["tokens"]) for row in train], [row["tags"] for row in train]
    X_test, y_test = [dicts(row["tokens"]) for row in test], [row["tags"] for row in test]
    ours, theirs = CRF(**options), sklearn_crfsuite.CRF(**options)
    fits = median_seconds(lambda: theirs.fit(X, y), 1), median_seconds(lambda: ours.fit(X, y))
    predictions = [median_seconds(lambda crf=crf: crf.predict(X_test), 7) for crf in (theirs, ours)]
    return [
        NAMES[corpus],
        title,
        f"{fits[0]:.1f} / {fits[1]:.2f} s",
        f"**{fits[0] / fits[1]:.1f}x**",
        f"{1000 * predictions[0]:.0f} / {1000 * predictions[1]:.0f} ms",
        f"**{predictions[0] / predictions[1]:.1f}x**",
        f"{theirs.training_log_.last_iteration['loss']:,.1f} / {ours.loss_:,.1f}",
        " / ".join(f"{100 * span_f1(y_test, crf.predict(X_test)):.2f}" for crf in (theirs, ours)),
    ]


def estimator(data):
    header = ["Corpus", "Settings", "`fit`", "Ratio", "`predict`", "Ratio", "Loss", "Micro F1"]
    return table(header, (estimator_row(data, *case) for case in CASES), text_columns=2)


def tagging_rows(data, corpus):
    train, test = (read(data / "slots" / corpus, part) for part in ("train", "test"))
    tokens, domains = ([row[key] for row in test] for key in ("tokens", "domain"))
    # Tagging takes as long after a few iterations as after many.
    theirs = PlainTagger("daume", iterations=3).fit(train)
    fitted = Tagger(features="plain").fit(
        *([row[k] for row in train] for k in ("tokens", "tags", "domain"))
    )
    fitted.predict(tokens, domains)
    count = sum(map(len, tokens))

    def one_round():
        """The sides take turns, so that a slow spell of the machine falls on both."""
        fresh = pickle.loads(pickle.dumps(fitted))
        return [
            median_seconds(lambda: list(map(theirs.tag, test)), 1),
            median_seconds(lambda: fitted.predict(tokens, domains)),
            median_seconds(lambda: fresh.predict(tokens, domains), 1),
            median_seconds(
                lambda: list(map(fitted.predict_single, tokens, domains, strict=True)), 1
            ),
        ]

    their_rate, *rates = count / np.median([one_round() for _ in range(15)], axis=0)
    for way, rate in zip(WAYS, rates, strict=True):
        ratio = f"**{rate / their_rate:.1f}x**"
        yield NAMES[corpus], way, f"{their_rate:,.0f}", f"{rate:,.0f}", ratio


def tagging(data):
    rows = (row for corpus in ("massive-en", "snips") for row in tagging_rows(data, corpus))
    return table(
        ["Corpus", "Daume", "Plain script, tokens/s", "frustrating", "Ratio"], rows, text_columns=2
    )
