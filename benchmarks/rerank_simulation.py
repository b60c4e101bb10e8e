"""Simulated N-best lists:  python -m benchmarks.rerank_simulation  writes data_samples/nbest again.

As in a lattice, a sentence has a few uncertain places, and its hypotheses are the best-scoring
combinations of their alternatives. A word is dropped, or gains a neighbour, or is mistaken for one
that is near it in the alphabet, which in Turkish mostly changes its suffixes. No audio is involved,
so a gain on these lists says nothing about speech.
"""

import gzip
import json
import random
from itertools import product

import numpy as np

from frustrating import read_corpus
from frustrating.corpus.normalize import lower_case
from frustrating.files import SAMPLE_DATA, SAMPLES

PLACES = 8
COMBINATIONS = np.array(list(product((0, 1), repeat=PLACES)))


def as_spoken(tokens, language=None):
    return [lower_case(token, language) for token in tokens if token[0].isalnum()]


def read_sentences(path, language=None):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [words for line in file if (words := as_spoken(line.split(), language))]


class Recogniser:
    def __init__(self, sentences, reach=5, seed=0):
        """A word is mistaken for those up to `reach` places away in the sentences' vocabulary."""
        self.random, self.reach = random.Random(seed), reach
        self.vocabulary = sorted({word for words in sentences for word in words})
        self.places = {word: place for place, word in enumerate(self.vocabulary)}
        # What a reranker can learn: the recogniser is too fond of some words.
        self.fondness = {word: self.random.gauss(0, 1) for word in self.vocabulary}

    def mistake(self, word):
        """What is heard instead, and how much better that scores."""
        shift = self.random.choice((-1, 1)) * self.random.randint(1, self.reach)
        other = self.vocabulary[(self.places[word] + shift) % len(self.vocabulary)]
        [heard] = self.random.choices(([other], [], [word, other]), (70, 15, 15))
        fondness = sum(map(self.fondness.get, heard)) - self.fondness[word]
        return " ".join(heard), self.random.gauss(-2, 1.5) + fondness

    def hypotheses(self, words, n_best):
        places = self.random.sample(range(len(words)), min(len(words), PLACES))
        heard, gains = zip(*(self.mistake(words[place]) for place in places), strict=True)
        taken = COMBINATIONS[: 2 ** len(places), PLACES - len(places) :]
        scores = (taken @ gains - 3 * len(words)).round(3)
        for best in np.argsort(-scores, kind="stable")[:n_best]:
            text = list(words)
            for mistake in taken[best].nonzero()[0].tolist():
                text[places[mistake]] = heard[mistake]
            yield {"text": " ".join(filter(None, text)), "score": float(scores[best])}

    def write(self, path, sentences, n_best, domains=None):
        with open(path, "w", encoding="utf-8") as file:
            for number, words in enumerate(sentences):
                fields = {"id": f"{path.stem}_{number:03}"}
                fields |= {"domain": domains[number]} if domains else {}
                fields |= {"reference": " ".join(words)}
                fields |= {"hypotheses": list(self.hypotheses(words, n_best))}
                print(json.dumps(fields, ensure_ascii=False, separators=(",", ":")), file=file)


def write_parts(folder, parts, n_best):
    """`parts` has each part's sentences."""
    folder.mkdir(exist_ok=True)
    recogniser = Recogniser([words for sentences in parts.values() for words in sentences])
    for part, sentences in parts.items():
        recogniser.write(folder / f"{part}.jsonl", sentences, n_best)


def write_sample():
    corpora = {part: read_corpus(SAMPLE_DATA, part) for part in ("train", "dev", "test")}
    corpora["train"] = corpora["train"].take(np.arange(0, len(corpora["train"]), 2))
    parts = {part: list(map(as_spoken, corpus.tokens)) for part, corpus in corpora.items()}
    recogniser = Recogniser([words for sentences in parts.values() for words in sentences], 1)
    (SAMPLES / "nbest").mkdir(exist_ok=True)
    for part, sentences in parts.items():
        recogniser.write(SAMPLES / "nbest" / f"{part}.jsonl", sentences, 5, corpora[part].domains)


if __name__ == "__main__":
    write_sample()
