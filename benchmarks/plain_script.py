"""The peer: what people write today. Python builds the `plain` features as strings, copies them
with a domain prefix for Daume, and trains sklearn-crfsuite on one core.

    python benchmarks/plain_script.py DATA MODE [--iterations N] [--algorithm ap] [--no-test]

It prints `trained` when the fit is over, and then one line of JSON.
"""

import argparse
import gzip
import json
import re
from collections import defaultdict
from pathlib import Path

import sklearn_crfsuite


def read(folder, part):
    [path] = Path(folder).glob(f"{part}.jsonl*")
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def shape(word):
    letters = (
        "X" if c.isupper() else "x" if c.islower() else "d" if c.isdigit() else c for c in word
    )
    return re.sub(r"(.)\1+", r"\1", "".join(letters))


def features(tokens, domain=None):
    words = ["<s>", "<s>", *(token.lower() for token in tokens), "</s>", "</s>"]
    shapes = ["<s>", "<s>", *map(shape, tokens), "</s>"]
    sentence = []
    for i in range(2, len(tokens) + 2):
        word = words[i]
        names = [
            "bias",
            f"w-2={words[i - 2]}",
            f"w-1={words[i - 1]}",
            f"w={word}",
            f"w+1={words[i + 1]}",
            f"w+2={words[i + 2]}",
            f"p2={word[:2]}",
            f"p3={word[:3]}",
            f"s2={word[-2:]}",
            f"s3={word[-3:]}",
            f"shape-1={shapes[i - 1]}",
            f"shape={shapes[i]}",
            f"shape+1={shapes[i + 1]}",
            f"w-1,w={words[i - 1]} {word}",
            f"w,w+1={word} {words[i + 1]}",
        ]
        sentence.append(names + [f"{domain}|{name}" for name in names] if domain else names)
    return sentence


class PlainTagger:
    def __init__(self, mode, algorithm="lbfgs", iterations=100):
        self.mode = mode
        self.options = {"algorithm": algorithm, "max_iterations": iterations}
        if algorithm == "lbfgs":
            self.options |= {"c1": 0, "c2": 1.0}

    def _key(self, row):
        return row["domain"] if self.mode == "noadapt" else None

    def _features(self, row):
        return features(row["tokens"], row["domain"] if self.mode == "daume" else None)

    def fit(self, rows):
        groups = defaultdict(list)
        for row in rows:
            groups[self._key(row)].append(row)
        self.models = {
            key: sklearn_crfsuite.CRF(**self.options).fit(
                map(self._features, group), [row["tags"] for row in group]
            )
            for key, group in groups.items()
        }
        return self

    def tag(self, row):
        return self.models[self._key(row)].predict_single(self._features(row))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("mode", choices=["noadapt", "union", "daume"])
    parser.add_argument("--iterations", type=int, default=100)
    parser.add_argument("--algorithm", default="lbfgs")
    parser.add_argument("--no-test", action="store_true", help="give only the iterations' log")
    options = parser.parse_args()

    tagger = PlainTagger(options.mode, options.algorithm, options.iterations)
    tagger.fit(read(options.data, "train"))
    print("trained", flush=True)
    if options.no_test:
        print(json.dumps(tagger.models[None].training_log_.iterations))
        return

    from seqeval.metrics import accuracy_score, f1_score

    test = read(options.data, "test")
    score = f1_score if any("O" in row["tags"] for row in test) else accuracy_score
    result = {
        "loss": sum(model.training_log_.last_iteration["loss"] for model in tagger.models.values()),
        "f1": 100 * score([row["tags"] for row in test], list(map(tagger.tag, test))),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
