"""Regenerate docs/results/guessing.md:  python -m benchmarks.guessing DATA"""

from collections import Counter

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC

from benchmarks.changed_text import as_text, respelt, with_typos
from benchmarks.harness import main, table
from benchmarks.typed_text import TITLES
from frustrating import Tagger, read_corpus, span_f1
from frustrating.evaluation.evaluate import evaluate
from frustrating.features.sources import Words
from frustrating.options.domains import DomainOptions

GUESS = DomainOptions(guess_domain=True)


def peer_domains(train, test):
    """A linear SVM on TF-IDF words, word pairs and character n-grams.

    Repeats become one sentence with a weight. The optimum is the same, and it is found sooner.
    """
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"\S+")
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    texts = list(map(" ".join, train.tokens))
    features = make_union(words, letters).fit(texts)
    counts = Counter(zip(texts, train.domains, strict=True))
    texts, domains = zip(*counts, strict=True)
    svm = LinearSVC(dual=False).fit(features.transform(texts), domains, list(counts.values()))
    return svm.predict(features.transform(list(map(" ".join, test.tokens))))


def calibration_error(chances, right):
    """Expected calibration error, over ten bins of equal width."""
    bins = (np.array(chances) * 10).astype(int).clip(max=9)
    return np.abs(np.bincount(bins, np.subtract(chances, right))).sum() / len(bins)


def calibration(tagger, test):
    guesses = tagger.model_.guesser.guess(Words(test.tokens, {}))
    domains = [
        (g.confidence, g.domain == true) for g, true in zip(guesses, test.domains, strict=True)
    ]
    spans = [
        (
            chance,
            tags[start:end] == [f"B-{slot}"] + [f"I-{slot}"] * (end - start - 1)
            and tags[end : end + 1] != [f"I-{slot}"],
        )
        for found, tags in zip(tagger.predict_spans(test.tokens), test.tags, strict=True)
        for slot, start, end, chance in found
    ]
    return " / ".join(
        f"{calibration_error(*zip(*each, strict=True)):.3f}" for each in (domains, spans)
    )


def row(title, path, **reading):
    train, test = (read_corpus(path, part, **reading) for part in ("train", "test"))
    tagger, theirs = Tagger().fit(train), peer_domains(train, test)
    ours = evaluate(tagger.model_, test, options=GUESS)
    given = evaluate(tagger.model_, test)
    changed = (as_text(test, seed=0), with_typos(test), respelt(test, str.upper))
    return [
        title,
        f"{100 * np.mean(theirs == np.array(test.domains)):.1f} / {ours.domain_accuracy:.1f}",
        f"{given.micro:.1f}",
        f"{100 * span_f1(test.tags, tagger.predict(test.tokens, theirs)):.1f} / {ours.micro:.1f}",
        f"{ours.sentence_accuracy:.1f}",
        calibration(tagger, test),
        " / ".join(
            f"{evaluate(tagger.model_, each, options=GUESS).domain_accuracy:.1f}"
            for each in changed
        ),
    ]


def guessing(data):
    def rows():
        for name in ("massive-en", "snips", "crossner"):
            yield row(TITLES[name], data / "slots" / name)
        shipped = data / "formats" / "massive" / "en-US.jsonl"
        yield row("MASSIVE en, 60 intents", shipped, domain_field="intent")
        yield row(TITLES["sgd"], data / "slots" / "sgd")

    header = ["Domains right", "F1, given", "F1, guessed", "Wholly right", "Calibration error"]
    return table(["Daume, on test", *header, "Domains right, typed"], rows())


if __name__ == "__main__":
    main("guessing.md", __doc__, {"guessing": guessing})
