"""Build the benchmarks' tagged corpora from their publishers' files (docs/benchmarks.md).

python -m benchmarks.prepare_data DATA [NAME[=PATH]]...
"""

import argparse
import gzip
import json
import sys
import tempfile
from functools import partial
from itertools import pairwise
from pathlib import Path

from frustrating import FrustratingError, read_corpus
from frustrating.corpus.download import download
from frustrating.corpus.split import PARTS

DOWNLOADS = {
    "massive-en": partial(download, "massive", locale="en-US"),
    "massive-tr": partial(download, "massive", locale="tr-TR"),
    "massive-zh": partial(download, "massive", locale="zh-TW"),
    "snips": partial(download, "snips"),
}
WNUT_FILES = {
    "train": "wnut17train.conll",
    "dev": "emerging.dev.conll",
    "test": "emerging.test.annotated",
}
CROSSNER_DOMAINS = ("ai", "literature", "music", "politics", "science")
# The train, dev and test parts behind docs/results, as `compare` signs them.
MEASURED = {
    "massive-en": "5ee4adbf38abb332 b3c8ba56de3cb979 8dc09c94ce0830f3",
    "massive-tr": "5b8e5e598f591464 fc52d2f242f86574 d04eda4636bd97a0",
    "massive-zh": "4b77e3dd21aaad54 b4575ff0dbd74be5 8d8c329472051965",
    "snips": "9705c6c4dc15a4fc 2af4d6f8ddc4e700 e521b438fbb8dde5",
    "wnut17": "a6137ce458baa64f 2de884605afd5915 23153e9ef3262cad",
    "crossner": "1e9d8126f1bf7b92 2384315ca96273b2 017e275020613af2",
    "sgd": "4ea33019ce2bd68f e96468246d5261d6 8ac5833a040a7482",
}


def rows(corpus, domain=None):
    for own_domain, tokens, tags in zip(corpus.domains, corpus.tokens, corpus.tags, strict=True):
        yield {"domain": domain or own_domain, "tokens": tokens, "tags": tags}


def as_shipped(path, part, tokenizer="whitespace"):
    return rows(read_corpus(path, part, tokenizer=tokenizer))


def wnut17(folder, part):
    return rows(read_corpus(folder / WNUT_FILES[part]), "wnut17")


def crossner(folder, part):
    for domain in CROSSNER_DOMAINS:
        yield from rows(read_corpus(folder / "ner_data" / domain / f"{part}.txt"), domain)


def sgd_turns(dialogue):
    """Those that a flat tagger can learn from: about one service, with no overlapping spans."""
    for turn in dialogue["turns"]:
        if len(turn["frames"]) == 1:
            [frame] = turn["frames"]
            spans = sorted([s["start"], s["exclusive_end"], s["slot"]] for s in frame["slots"])
            if all(first[1] <= second[0] for first, second in pairwise(spans)):
                yield {"domain": frame["service"], "text": turn["utterance"], "spans": spans}


def sgd(folder, part):
    """Split anew, 8:1:1 by dialogue, since SGD's own test part has domains that train lacks."""
    files = sorted(folder.glob("*/dialogues_*.json"))
    if not files:
        sys.exit(f"{folder} has no train/dialogues_*.json. Name the clone of SGD's repository.")
    dialogues = (dialogue for file in files for dialogue in json.loads(file.read_bytes()))
    turns = [
        turn
        for number, dialogue in enumerate(dialogues)
        if {8: "dev", 9: "test"}.get(number % 10, "train") == part
        for turn in sgd_turns(dialogue)
    ]
    for row in rows(read_corpus(turns, tokenizer="punctuation")):
        yield row | {"domain": row["domain"].partition("_")[0], "service": row["domain"]}


CONVERTERS = {
    "massive-en": as_shipped,
    "massive-tr": as_shipped,
    "massive-zh": partial(as_shipped, tokenizer="punctuation"),
    "snips": as_shipped,
    "wnut17": wnut17,
    "crossner": crossner,
    "sgd": sgd,
}


def prepare(name, source, target):
    """Returns whether the corpus is the one that was measured. A failure leaves no half of it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        source = Path(source) if source else DOWNLOADS[name](Path(scratch, "download"))
        draft = Path(scratch, name)
        draft.mkdir()
        opener, suffix = (gzip.open, ".jsonl.gz") if name == "sgd" else (open, ".jsonl")
        for part in PARTS:
            with opener(draft / f"{part}{suffix}", "wt", encoding="utf-8", newline="\n") as file:
                for row in CONVERTERS[name](source, part):
                    print(json.dumps(row, ensure_ascii=False), file=file)
        draft.rename(target)
    return [read_corpus(target, part).fingerprint() for part in PARTS] == MEASURED[name].split()


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument(
        "corpora",
        nargs="*",
        metavar="NAME[=PATH]",
        help=f"any of {', '.join(CONVERTERS)}, with the publisher's files. "
        f"Those with no PATH are downloaded: by default, {', '.join(DOWNLOADS)}",
    )
    arguments = parser.parse_args(argv)
    sources = dict(each.partition("=")[::2] for each in arguments.corpora or DOWNLOADS)
    for name, source in sources.items():
        if name not in CONVERTERS:
            parser.error(f"{name} is not one of {', '.join(CONVERTERS)}")
        if not source and name not in DOWNLOADS:
            parser.error(f"{name} can't be downloaded. Fetch it, and give {name}=PATH")
    for name, source in sources.items():
        target = arguments.data / "slots" / name
        if target.exists():
            print(f"{target} is there already, and is left alone.")
            continue
        try:
            same = prepare(name, source, target)
        except (FrustratingError, OSError) as error:
            sys.exit(f"{name}: {error}")
        print(f"{target} {'is the same as' if same else 'differs from'} the data of docs/results.")


if __name__ == "__main__":
    main()
