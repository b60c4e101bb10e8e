"""One corpus in every format and every usual way of saving it; then those files, damaged."""

import csv
import gzip
import io
import json
import random
import re

import pytest

from frustrating.corpus.reading import read_corpus, read_parts, read_records
from frustrating.errors import FrustratingError
from frustrating.options.reading import ReadOptions

SENTENCES = [
    ("alarm", "wake me at 7:30 a.m. , please", "O O O B-time I-time O O"),
    ("alarm", "what's # 1 ; null NA", "O O B-rank O B-name B-name"),
    ("music", 'play " Café Müller " by #band', "O O B-song I-song O O B-artist"),
    ("music", "stop", "O"),
]
TOKENS = [words.split() for _, words, _ in SENTENCES]
TAGS = [tags.split() for _, _, tags in SENTENCES]
DOMAINS = [domain for domain, _, _ in SENTENCES]


def spans(words, tags):
    found, position = [], 0
    for word, tag in zip(words.split(), tags.split(), strict=True):
        if tag[0] == "B":
            found.append([position, None, tag[2:]])
        if tag != "O":
            found[-1][1] = position + len(word)
        position += len(word) + 1
    return found


def inline(words, tags, pattern="[{value}]({slot})"):
    for start, end, slot in reversed(spans(words, tags)):
        words = words[:start] + pattern.format(value=words[start:end], slot=slot) + words[end:]
    return words


def objects(make):
    return [{"domain": domain, **make(words, tags)} for domain, words, tags in SENTENCES]


def lines(values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def table(header, rows, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows([header, *rows])
    return text.getvalue()


def token_rows(ids_on_every_row=True):
    for number, (domain, tokens, tags) in enumerate(zip(DOMAINS, TOKENS, TAGS, strict=True)):
        for index, pair in enumerate(zip(tokens, tags, strict=True)):
            yield [number, domain, *pair] if ids_on_every_row or not index else ["", "", *pair]


def conll(row, end="\n"):
    return "".join(
        f"# domain = {domain}\n"
        + "".join(
            row.format(number=number, word=word, tag=tag) + "\n"
            for number, (word, tag) in enumerate(zip(tokens, tags, strict=True), 1)
        )
        + end
        for domain, tokens, tags in zip(DOMAINS, TOKENS, TAGS, strict=True)
    )


def studio_task(domain, words, tags):
    values = [{"start": a, "end": b, "labels": [slot]} for a, b, slot in spans(words, tags)]
    result = [{"type": "labels", "value": value} for value in values]
    return {"data": {"text": words, "domain": domain}, "annotations": [{"result": result}]}


HOME = objects(lambda words, tags: {"tokens": words.split(), "tags": tags.split()})
HEADER = ["sentence_id", "domain", "token", "tag"]
FILES = {
    "home.jsonl": lines(HOME),
    "home.txt": lines(HOME),
    "array.json": json.dumps(HOME),
    "indented.json": json.dumps(HOME, indent=2),
    "wrapped.json": json.dumps({"version": 1, "data": HOME}, indent=1),
    "objects.json": "".join(json.dumps(value, indent=1) for value in HOME),
    "nan.jsonl": lines({**value, "score": float("nan")} for value in HOME),
    "hub.jsonl": lines(objects(lambda w, t: {"id": 1, "tokens": w.split(), "ner_tags": t.split()})),
    "strings.jsonl": lines(objects(lambda w, t: {"text": w, "slots": t})),
    "doccano.jsonl": lines(objects(lambda w, t: {"text": w, "label": spans(w, t)})),
    "spacy.json": json.dumps(
        [[w, {"entities": spans(w, t), "domain": d}] for d, w, t in SENTENCES], indent=1
    ),
    "spacy.jsonl": lines([w, {"entities": spans(w, t), "domain": d}] for d, w, t in SENTENCES),
    "massive.jsonl": lines(objects(lambda w, t: {"annot_utt": inline(w, t, "[{slot} : {value}]")})),
    "tabs.conll": conll("{word}\t{tag}"),
    "spaces.txt": conll("{word} {tag}", end="  \n\n"),
    "aligned.txt": conll("{word:12} {tag} "),
    "tabs.tsv": conll("{word}\t{tag}", end="\t\n"),
    "2003.txt": "-DOCSTART- -X- -X- O\n\n" + conll("{word} NN B-NP {tag}"),
    "tag_first.bio": conll("{tag}\t{word}"),
    "numbered.iob2": conll("{number}\t{word}\t{tag}\t-"),
    "tokens.csv": table(HEADER, token_rows()),
    "quoted.csv": table(HEADER, token_rows(), quoting=csv.QUOTE_ALL),
    "kaggle.csv": table(["Sentence #", "Domain", "Word", "Tag"], token_rows(False)),
    "plural.csv": table(["sentence_id", "domain", "words", "labels"], token_rows()),
    "excel.csv": "sep=;\n" + table(HEADER, token_rows(), delimiter=";"),
    "titled.csv": "Data,,,\n,,,\n" + table(HEADER, token_rows()) + ",,,\n",
    "dated.csv": "Text, 2 May\n" + table(HEADER, token_rows()),
    "tokens.tsv": table(HEADER, token_rows(), delimiter="\t"),
    "unquoted.tsv": "".join("\t".join(map(str, row)) + "\n" for row in [HEADER, *token_rows()]),
    "sentences.csv": table(["domain", "text"], [[d, inline(w, t)] for d, w, t in SENTENCES]),
    "sentences.tsv": "text\tdomain\n" + "".join(f"{inline(w, t)}\t{d}\n" for d, w, t in SENTENCES),
    "spaced.tsv": table(["domain", "tokens", "tags"], SENTENCES, delimiter="\t"),
    "pandas.csv": table(["", *HOME[0]], [[n, *row.values()] for n, row in enumerate(HOME)]),
    "numpy.csv": table(HOME[0], [[str(v).replace("', ", "' ") for v in r.values()] for r in HOME]),
    "nlu.yml": "nlu:\n"
    + "".join(f"- intent: {d}\n  examples: |\n    - {inline(w, t)}\n" for d, w, t in SENTENCES),
    "snips.yaml": "".join(
        f"---\nname: {d}\nutterances:\n- {json.dumps(inline(w, t, '[{slot}:t]({value})'))}\n"
        for d, w, t in SENTENCES
    ),
    "studio.json": json.dumps([studio_task(*sentence) for sentence in SENTENCES], indent=1),
    "nlu.md": "".join(f"## intent:{d}\n- {inline(w, t)}\n\n" for d, w, t in SENTENCES),
}
WAYS = {
    "clean": (str.encode, None),
    "bom and crlf": (lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), None),
    "cr": (lambda text: text.replace("\n", "\r").encode(), None),
    "no last line end": (lambda text: text.rstrip("\n").encode(), None),
    "blank lines around": (lambda text: f"\n\n{text}\n\n".encode(), None),
    "trailing spaces": (lambda text: text.replace("\n", " \n").encode(), None),
    "gzip": (lambda text: gzip.compress(text.encode()), None),
    "utf-16": (lambda text: text.encode("utf-16"), "utf-16"),
    "cp1252": (lambda text: text.encode("cp1252"), "cp1252"),
}


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_gives_the_same_corpus(name, write):
    for way, (save, encoding) in WAYS.items():
        path = write(name + ".gz" * (way == "gzip"), save(FILES[name]))
        corpus = read_corpus(path, encoding=encoding)
        assert (corpus.tokens, corpus.tags, corpus.domains) == (TOKENS, TAGS, DOMAINS), way


@pytest.mark.parametrize("name", FILES)
def test_every_format_can_be_tagged(name, write):
    format = "conll" if name in ("spaces.txt", "aligned.txt", "2003.txt") else None
    records = list(read_records(write(name, FILES[name]), ReadOptions(format=format)))
    marked = [inline(words, tags).split() for _, words, tags in SENTENCES]  # text isn't rewritten
    expected = marked if name.startswith("sentences") else TOKENS
    assert [record.tokens or record.text.split() for record in records] == expected
    assert [record.domain for record in records] == DOMAINS


JUNK = [b'"', b"[", b"]", b"{", b"}", b",", b"\t", b"\n", b" ", b"#", b"\xff", b"\0", b"\\ud800"]
VALUES = [b"null", b"1", b"-1", b"1.5", b"true", b"[]", b"{}", b'""', b"[[]]", b"[{}]", b"[null]"]


def damage(content, rng):
    at = rng.randrange(len(content))
    values = list(re.finditer(rb'"[^"]*"|\[[^][]*\]|\d+', content))
    value = rng.choice(values) if values else re.match(b"", content)
    return rng.choice(
        [
            content[:at],
            content[at:],
            content[:at] + content[at + rng.randrange(1, 20) :],
            content[:at] + rng.choice(JUNK) + content[at:],
            content[:at] + rng.randbytes(1) + content[at + 1 :],
            content[: value.start()] + rng.choice(VALUES) + content[value.end() :],
            gzip.compress(content, mtime=0)[: at // 4],
        ]
    )


@pytest.mark.parametrize("name", FILES)
def test_damaged_files_give_a_result_or_our_error(name, write):
    rng = random.Random(name)
    for _ in range(40):
        path = write(name, damage(FILES[name].encode(), rng))
        options = ReadOptions(format=rng.choice([None] * 9 + ["json", "conll", "csv", "inline"]))
        for read in (read_parts, read_records):
            try:
                result = read(path, options)
                sentences = result["all"].tokens if read is read_parts else [*result]
            except FrustratingError as error:
                assert name in str(error)  # noqa: PT017
                continue
            for sentence in sentences:
                words = sentence if read is read_parts else sentence.tokens or [sentence.text or ""]
                assert all(isinstance(word, str) for word in words)


@pytest.mark.parametrize(
    ("original", "clean"), [("massive", "massive-en"), ("snips-seq", "snips"), ("conll", "wnut17")]
)
def test_the_originals_read_exactly(public_data, original, clean):
    expected = read_parts(public_data / "slots" / clean)
    parts = read_parts(public_data / "formats" / original)
    assert list(parts) == ["train", "dev", "test"]
    for name, part in parts.items():
        assert (part.tokens, part.tags) == (expected[name].tokens, expected[name].tags)
        assert clean == "wnut17" or part.domains == expected[name].domains
