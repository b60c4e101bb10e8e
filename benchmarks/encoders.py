"""Regenerate docs/results/encoders.md:  python -m benchmarks.encoders DATA [SECTION]..."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.harness import FRUSTRATING, main, median_run, median_seconds, run, table
from benchmarks.typed_text import TITLES
from frustrating import CRF, Tagger, read_corpus
from frustrating.evaluation.evaluate import evaluate
from frustrating.options.domains import DomainOptions

MINILM, ROBERTA = "sentence-transformers/all-MiniLM-L6-v2", "FacebookAI/roberta-base"
UNCASED, CASED = "google-bert/bert-base-uncased", "google-bert/bert-base-cased"
ENCODERS = {
    "crossner": [CASED, ROBERTA],
    "wnut17": [CASED, ROBERTA],
    "snips": [MINILM, UNCASED, ROBERTA],
    "massive-tr": ["google-bert/bert-base-multilingual-cased", "FacebookAI/xlm-roberta-base"],
}
CACHE = os.environ.get("ENCODER_CACHE")  # for the sections that time nothing


def short(encoder):
    return f"`{encoder.partition('/')[2]}`"


def choice(data):
    corpus = data / "slots" / "massive-en"
    test = read_corpus(corpus, "test")
    texts = list(map(" ".join, test.tokens))

    def row(title, path, *options, times=1):
        fit = median_run(*FRUSTRATING, "fit", corpus, "-o", path, *options, times=times)
        tagger = Tagger.load(path).warm_up()
        started = time.perf_counter()
        tagger.predict(test)
        speed = len(test.tokens.ids) / (time.perf_counter() - started)
        given = evaluate(tagger.model_, test)
        guessed = evaluate(tagger.model_, test, options=DomainOptions(guess_domain=True))
        new_texts = (f"{text} then" for text in texts)  # which an encoder hasn't met
        one = median_seconds(lambda: tagger.tag(next(new_texts)), 300)
        scores = (given.micro, guessed.micro, guessed.domain_accuracy)
        costs = (
            f"{fit.seconds:.1f} s",
            f"{fit.megabytes:,.0f}",
            f"{speed:,.0f}",
            f"{1000 * one:.2f}",
        )
        return [
            title,
            *(f"{each:.1f}" for each in scores),
            *costs,
            f"{path.stat().st_size / 1e6:.0f}",
        ]

    def rows(folder):
        yield row("Default", folder / "default", times=3)
        yield row(short(MINILM), folder / "teacher", "--encoder", MINILM, times=3)
        yield row("Its student", folder / "student", "--teacher", folder / "teacher")
        for encoder in (UNCASED, ROBERTA):
            yield row(short(encoder), folder / "model", "--encoder", encoder)

    header = [
        "F1",
        "F1, guessed",
        "Domains right",
        "`fit`",
        "Its peak MB",
        "Tokens/s",
        "One text, ms",
        "Model, MB",
    ]
    with tempfile.TemporaryDirectory() as folder:
        return table(["Daume on MASSIVE en", *header], rows(Path(folder)))


def corpora(data):
    def rows():
        for name, encoders in ENCODERS.items():
            train, dev, test = (
                read_corpus(data / "slots" / name, p) for p in ("train", "dev", "test")
            )
            default = f"{100 * Tagger().fit(train).score(test):.1f}"
            for encoder in encoders:
                tagger, taught = Tagger(encoder=encoder, cache=CACHE).fit(train), ""
                if name in ("crossner", "wnut17"):
                    student = Tagger().fit(train, teacher=tagger, unlabelled=dev)
                    taught = f"{100 * student.score(test):.1f}"
                yield [
                    TITLES[name],
                    short(encoder),
                    default,
                    f"{100 * tagger.score(test):.1f}",
                    taught,
                ]

    header = ["Corpus", "Encoder", "Default", "With the encoder", "Its student"]
    return table(header, rows(), text_columns=2)


def fine_tuning(data):
    corpus, script = data / "slots" / "massive-en", Path(__file__).with_name("fine_tuning.py")

    def row(encoder, model, *options):
        theirs = run(sys.executable, script, corpus, encoder, *options, until="trained")
        found = json.loads(theirs.output.splitlines()[-1])
        ours = run(*FRUSTRATING, "fit", corpus, "--encoder", encoder, "-o", model).seconds
        f1 = 100 * Tagger.load(model).score(read_corpus(corpus, "test"))
        if "test" in found:
            seconds, shown, their_f1 = theirs.seconds, "", f"{found['test']:.1f}"
        else:
            seconds, shown, their_f1 = found["steps"] * found["step"], "about ", "-"
        times = (f"{shown}{seconds:.0f} s", f"{ours:.1f} s", f"**{seconds / ours:.1f}x**")
        return [short(encoder), *times, f"{their_f1} / {f1:.1f}"]

    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model")
        rows = [row(MINILM, model, "--rate", 2e-4), row(UNCASED, model, "--steps", 40)]
    return table(["MASSIVE en", "Fine-tuning", "`fit --encoder`", "Ratio", "F1"], rows)


def costs(data):
    corpus = data / "slots" / "massive-en"

    def after_encoding(encoder, cache):
        train = read_corpus(corpus, "train")
        tagger = Tagger(encoder=encoder, cache=cache).fit(train)
        return median_seconds(lambda: tagger.fit(train))

    def dicts():
        words = read_corpus(data / "slots" / "crossner", "train")
        encoder = Tagger(encoder=CASED, cache=CACHE, max_iterations=1).fit(words).model_.given
        vectors = encoder["encoder"].vectors(words.tokens)
        vectors -= vectors.mean(axis=0)
        vectors = vectors @ np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -256:]
        rows = iter(vectors * (4 / np.sqrt((vectors**2).sum(axis=1).mean())))
        X = [[{"word": word.lower(), "emb": next(rows)} for word in own] for own in words.tokens]
        seconds = median_seconds(lambda: CRF().fit(X, words.tags))
        return [f"`CRF.fit` on CrossNER: {len(vectors):,} tokens of 256 values, 78 labels", seconds]

    def rows(folder):
        default = median_run(*FRUSTRATING, "fit", corpus, "-o", folder / "model").seconds
        yield ["A default `fit` on MASSIVE en, as a process", default]
        for encoder in (MINILM, UNCASED):
            title = f"`Tagger.fit` there with {short(encoder)}, all its vectors cached"
            yield [title, after_encoding(encoder, CACHE or folder)]
        yield dicts()

    with tempfile.TemporaryDirectory() as folder:
        return table(["Work", "Seconds"], ([t, f"{s:.1f}"] for t, s in rows(Path(folder))))


if __name__ == "__main__":
    sections = {"choice": choice, "corpora": corpora, "fine-tuning": fine_tuning, "costs": costs}
    main("encoders.md", __doc__, sections)
