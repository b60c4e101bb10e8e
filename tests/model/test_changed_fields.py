"""Models with a field changed and the checksum made right: each is refused, or it works."""

import json
import random
from contextlib import suppress
from copy import copy
from pathlib import Path

import numpy as np
import pytest

from frustrating import CRF, FrustratingError, Reranker, Tagger
from frustrating.cli.evaluate import evaluate
from frustrating.cli.inspect import inspect
from frustrating.errors import ModelError
from frustrating.model import archive
from frustrating.options.domains import DomainOptions
from frustrating.options.reading import ReadOptions
from frustrating.options.tagger import TaggerOptions

TESTS = Path(__file__).parents[1]
TOKENS = [["Call", "mary", "ann", "."], ["go", "home"], ["go", "to", "Mary"]]
TAGS = [["O", "B-who", "I-who", "O"], ["O", "B-to"], ["O", "O", "B-to"]]
DOMAINS = ["a", "b", "b"]
DICTS = [[{"w": word, "n": len(word)} for word in words] for words in TOKENS]
GONE = object()
ODD_VALUES = [GONE, None, True, 0, -1, 10**30, 0.5, float("nan"), "", "x", [], [1], {}, {"x": 1}]


def make_tagger(folder, mode="daume", **options):
    (folder / "vectors").write_text("home 1 0\nmary 0.9 0.2\ncall -1 3\n")
    tagger = Tagger(mode, gazetteers={"g": ["mary ann"]}, vectors=folder / "vectors", **options)
    return tagger.fit(TOKENS, TAGS, DOMAINS)


def make_lstm(folder):
    pytest.importorskip("torch")
    return make_tagger(folder, "kd-l", epochs=1, hidden_size=2)


def use_tagger(path):
    tagger = Tagger.load(path)
    domains = [tagger.domains_[0], *tagger.domains_[-1:] * 2]
    yield lambda: tagger.predict_marginals(TOKENS, domains)
    yield lambda: tagger.predict_n_best(TOKENS, 2, domains)
    yield lambda: tagger.predict_spans(TOKENS, domains)
    yield lambda: tagger.tag("CALL Mary Ann's hoem, 2 ☺!", domains[0])
    yield lambda: tagger.parse("call mary at home")
    yield lambda: inspect(path, running=TaggerOptions())
    if tagger.mode != "kd-l":
        yield lambda: inspect(path, "call mary ann", domains[0], running=TaggerOptions())
    yield lambda: evaluate(
        path,
        path.with_name("data.jsonl"),
        routing=DomainOptions(),
        running=TaggerOptions(),
        reading=ReadOptions(),
    )
    yield lambda: tagger.save(path)


def use_crf(path):
    crf = CRF.load(path)
    yield lambda: crf.predict_marginals(DICTS, DOMAINS)
    yield lambda: crf.predict_spans(DICTS, DOMAINS)
    yield lambda: (crf.state_features_, crf.transition_features_, crf.loss_, crf.n_iter_)
    yield lambda: crf.save(path)


LISTS = json.loads((TESTS / "rerank/released/format-1-reranker.json").read_text("utf-8"))["lists"]


def make_reranker(folder):
    """The released one has every kind of annotation. It is given another score as well."""
    pytest.importorskip("morfessor")
    reranker = Reranker.load(TESTS / "rerank/released/format-1-reranker.bin")
    state = reranker.model_._state()
    [part], n_blocks = state["parts"], 1 + len(reranker.model_.domains)
    part |= {
        "other_scores": [["lm", 1.0, False]],
        "weights": np.append(part["weights"], [1] * n_blocks),
    }
    reranker.model_ = reranker.model_._from_state(state)
    return reranker


def use_reranker(path):
    reranker = Reranker.load(path)
    yield lambda: reranker.predict(LISTS)
    yield lambda: reranker.extract(LISTS)
    yield lambda: (reranker.weights_, reranker.score_weight_, reranker.model_.n_features)
    yield lambda: reranker.save(path)


KINDS = {
    "tagger": (
        "tagger",
        lambda folder: make_tagger(folder, tune=True, language="english"),
        use_tagger,
    ),
    "noadapt": ("tagger", lambda folder: make_tagger(folder, "noadapt"), use_tagger),
    "lstm": ("tagger", make_lstm, use_tagger),
    "crf": ("crf", lambda folder: CRF(c2=0.5).fit(DICTS, TAGS, domains=DOMAINS), use_crf),
    "reranker": ("reranker", make_reranker, use_reranker),
}


def changes_to(value):
    yield from ODD_VALUES
    if isinstance(value, np.ndarray):
        yield from (value[:0], value[1:], value[::-1], value[None], np.tile(value, 2))
        yield from (value.astype(np.int64), value.astype(np.float32), value.tolist())
        for number in (0, -1, 7, 2**31 - 1) if value.dtype.kind == "i" else (np.nan, 6e4):
            for place in (slice(1), slice(-1, None), slice(None)):
                changed = value.copy()
                changed[place] = number
                yield changed
    elif isinstance(value, list):
        yield from (value[1:], value[::-1], value * 2, value[:1] * len(value))
    elif isinstance(value, dict):
        yield value | {"x": 1}
    elif isinstance(value, int):
        yield from (value + 1, value - 1)
    elif isinstance(value, str):
        yield from ("token", "bilou", "vector", "column", "gazetteer", "lstm", "union", "conllu")


def fields_of(node, place=()):
    """The place and value of each field. Of a long list or table, only those near its ends."""
    keys = list(node) if isinstance(node, dict) else range(len(node))
    if len(keys) > (3 if isinstance(node, list) else 40):
        keys = [keys[0], keys[len(keys) // 2], keys[-1]]
    for key in keys:
        yield (*place, key), node[key]
        if isinstance(node[key], dict | list):
            yield from fields_of(node[key], (*place, key))


def with_change(node, place, value):
    node, (key, *rest) = copy(node), place
    if rest or value is not GONE:
        node[key] = with_change(node[key], rest, value) if rest else value
    else:
        del node[key]
    return node


def saved_tree(name, folder):
    kind, make, _ = KINDS[name]
    rows = zip(TOKENS, TAGS, DOMAINS, strict=True)
    lines = (json.dumps({"tokens": x, "tags": y, "domain": domain}) for x, y, domain in rows)
    (folder / "data.jsonl").write_text("\n".join(lines))
    make(folder).save(folder / "model")
    return archive.read_archive(folder / "model", kind, lambda tree, version: tree)


def all_changes(tree):
    return [(place, new) for place, value in fields_of(tree) for new in changes_to(value)]


def load_and_use(name, tree, path):
    """Either may end in a message, but in no other error."""
    kind, _, uses = KINDS[name]
    path.write_bytes(b"".join(archive.pack(kind, tree)))
    with suppress(FrustratingError):
        for action in uses(path):
            with suppress(FrustratingError):
                action()


@pytest.mark.parametrize("name", KINDS)
def test_a_changed_model_is_refused_or_works(name, tmp_path):
    tree, path = saved_tree(name, tmp_path), tmp_path / "changed"
    for action in KINDS[name][2](tmp_path / "model"):
        action()
    for place, value in random.Random(0).sample(all_changes(tree), 300):
        try:
            load_and_use(name, with_change(tree, place, value), path)
        except Exception as error:
            error.add_note(f"{place} was set to {value!r}")
            raise


@pytest.mark.parametrize("name", KINDS)
def test_numbered_strings_may_not_repeat(name, tmp_path):
    tree, path = saved_tree(name, tmp_path), tmp_path / "changed"
    numbered = {"vocabularies", "attributes", "values", "labels", "domains", "pieces"}
    lists = [
        (place, value)
        for place, value in fields_of(tree)
        if numbered & {*place[-2:]} and "about" not in place and type(value) is list and value[1:]
    ]
    assert lists
    for place, value in lists:
        repeated = with_change(tree, place, [*value[:-1], value[0]])
        path.write_bytes(b"".join(archive.pack(tree["kind"], repeated)))
        with pytest.raises(ModelError, match="changed does not hold a valid model"):
            next(KINDS[name][2](path))
