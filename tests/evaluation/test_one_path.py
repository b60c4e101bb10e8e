"""Every way of scoring equals `tag`, scored in characters by a few lines of plain Python."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from frustrating import Tagger, compare, read_corpus, span_f1_scorer, with_domains
from frustrating.cli import app
from frustrating.evaluation.evaluate import micro_f1

PIECES = [
    "go",
    "to",
    "Ankara",
    "da",
    "'",
    "s",
    "北京",
    "旅行",
    "前往",
    ".",
    ",",
    "🙏",
    "5",
    ":",
    " ",
    " ",
]


def written(folder, name, rows):
    path = Path(folder) / f"{name}.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@st.composite
def labelled_text(draw):
    text, spans = "", []
    for piece in ["go", " ", *draw(st.lists(st.sampled_from(PIECES), max_size=8))]:
        if piece.strip() and draw(st.integers(0, 9)) < (8 if piece in ("Ankara", "北京") else 1):
            spans.append([len(text), len(text) + len(piece), "city"])
        text += piece
    return {"text": text + " Ankara", "entities": [*spans, [len(text) + 1, len(text) + 7, "city"]]}


def f1_of_tag(tagger, rows):
    gold = {(n, *span) for n, row in enumerate(rows) for span in row["entities"]}
    found = {
        (n, span.start, span.end, span.label)
        for n, row in enumerate(rows)
        for span in tagger.tag(row["text"])
    }
    return 2 * len(gold & found) / (len(gold) + len(found))


@settings(max_examples=25)
@given(
    st.lists(labelled_text(), min_size=2, max_size=6),
    st.lists(labelled_text(), min_size=1, max_size=6),
    st.sampled_from([None, "whitespace", "characters", "punctuation"]),
)
def test_all_scores_are_those_of_tag(train_rows, rows, tokenizer):
    with tempfile.TemporaryDirectory() as folder:
        train, path = read_corpus(written(folder, "a", train_rows)), written(folder, "b", rows)
        tagger, test = Tagger(tokenizer=tokenizer).fit(train), read_corpus(path)
        tagger.save(model := f"{folder}/model")
        output = CliRunner().invoke(app, ["evaluate", model, str(path), "--json"]).stdout
        table = compare(train, path, modes="daume", tokenizer=tokenizer)
    scores = [
        json.loads(output)["micro_f1"] / 100,
        table["daume"].micro / 100,
        tagger.score(test),
        tagger.score(test.tokens, test.tags),
        tagger.score(list(test.tokens), list(test.tags)),
        span_f1_scorer(tagger, with_domains(test.tokens, test.domains), test.tags),
        micro_f1(tagger.model_.submodels[0], test),
    ]
    assert scores == pytest.approx([f1_of_tag(tagger, rows)] * len(scores))


def test_text_is_split_by_the_words_of_training(tmp_path):
    tagger = Tagger().fit([["我们", "前往", "北京", "旅行"]] * 3, [["O", "O", "B-city", "O"]] * 3)
    rows = [{"text": "我们前往北京旅行", "entities": [[4, 6, "city"]]}]
    assert tagger.score(read_corpus(written(tmp_path, "test", rows))) == 1


def test_a_gold_span_does_not_cut_a_word_for_the_model(tmp_path):
    rows = [{"text": "go Ankarada now", "entities": [[3, 9, "city"]]}] * 3
    corpus = read_corpus(written(tmp_path, "all", rows))
    tagger = Tagger().fit(corpus)
    assert tagger.predict(corpus) == corpus.tags
    assert tagger.score(corpus.tokens, corpus.tags) == 0
