"""Data as Rasa, Snips, Label Studio and Prodigy keep it."""

import json

import pytest

from frustrating.corpus.reading import read_corpus, read_data, read_parts
from frustrating.corpus.summary import describe_reading
from frustrating.errors import DataError

NLU = """\
version: "3.1"
nlu:
# - intent: old
- intent: "no"
  metadata: {tone: flat}
  examples: |
    - no
    # - never
    - not [#1](rank:first)
- examples:
  - text: |
      to [Vell]{"role": "to", "entity": "city", "value": "V"}
    metadata: {sentiment: calm}
  - text: 'from [Plim][{"entity": "city"}]'
  intent: go
- synonym: V
  examples: |
    - Vell
- regex: code
  examples: |
    - [0-9]{5}
responses:
  utter_go:
  - text: off we go
"""
LOOKUP = "nlu:\n- lookup: city\n  examples: |\n    - Zorbton\n    - Old Vellby\n"
STORIES = "stories:\n- story: s\n  steps:\n  - user: to [Vell](city)\n  - action: utter_go\n"
SNIPS = """\
# flights
---
type: intent
name: fly
utterances:
  - fly to [goal:city](Vell)
  - "[day](today) from [origin:city](Old Vellby)"
  - fly to [goal]
---
type: entity
name: city
values:
  - no
  - [Zorbton, the Zorb]
"""


@pytest.mark.parametrize("folder", [".", "data"])
def test_a_rasa_project(write, tmp_path, marked, caplog, folder):
    files = {
        "data/nlu/all.yml": NLU,
        "data/nlu/lookups/city.yml": LOOKUP,
        "data/stories.yml": STORIES,
        "data/test_stories.yml": STORIES,
        "data/rules.yml": "rules: []\n",
        "domain.yml": "intents: [go]\n",
        "config.yml": "language: en\n",
        "tests/test_stories.yml": STORIES,
        "models/old.tar.gz": "",
        "results/report.json": "{}",
    }
    for name, content in files.items():
        write(name, content)
    parts, reading = read_data(tmp_path / folder)
    corpus = parts["all"]
    assert marked(corpus) == ["no", "not [#1](rank)", "to [Vell](city.to)", "from [Plim](city)"]
    assert corpus.domains == ["no", "no", "go", "go"]
    assert corpus.gazetteers == {"city": ["Zorbton", "Old Vellby"]}
    assert describe_reading(parts, reading) == (
        "Read rasa, scheme bio: 4 sentences, 3 spans, 2 domains, 1 gazetteer. "
        "Passed over: rules.yml, stories.yml, test_stories.yml."
    )
    assert not caplog.text


def test_rasas_markdown_with_a_lookup_file(write, tmp_path, marked, caplog):
    nlu = "## intent:go <!-- old -->\n* to [Vell](city)\n## lookup:city\n  data/cities.txt\n"
    write("data/talk.md", nlu + "## a story\n* go\n  - utter_go\n")
    write("data/stories.md", "## a story\n* go\n  - utter_go\n")
    write("data/cities.txt", "Zorbton\n")
    corpus = read_corpus(tmp_path / "data")
    assert (marked(corpus), corpus.domains) == (["to [Vell](city)"], ["go"])
    assert corpus.gazetteers == {"city": ["Zorbton"]}
    assert not caplog.text


def test_rasas_json(write, marked):
    span = {"start": 3, "end": 7, "value": "V", "entity": "city", "role": "to"}
    examples = [{"text": "to Vell", "intent": "go", "entities": [span]}]
    data = {"common_examples": examples, "lookup_tables": [{"name": "city", "elements": ["Plim"]}]}
    corpus = read_corpus(write("a.json", json.dumps({"rasa_nlu_data": data})))
    assert (marked(corpus), corpus.gazetteers) == (["to [Vell](city.to)"], {"city": ["Plim"]})


def test_the_test_parts_lookup_tables_are_not_used(write, tmp_path):
    write("training_data.yml", NLU)
    write("test_data.yml", LOOKUP + "- intent: go\n  examples: |\n    - to [Zorbton](city)\n")
    assert [part.gazetteers for part in read_parts(tmp_path).values()] == [{}, {}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("nlu:\n- intent: a\n examples: x\n", ":3: This is not valid YAML"),
        ("nlu: " + "[" * 5000, "too deeply nested"),
        ("nlu: !!python/object/apply:os.getcwd []\n", ":1: Expected a list"),
        ("nlu: []\nnlu: []\n", ":2: 'nlu' is given twice"),
        ("nlu:\n- intnet: a\n", ":2: Expected an intent"),
        ("nlu:\n- intent: a\n  examples: >\n    - b\n    - c\n", r":3: Write 'examples: \|'"),
        (NLU.replace('"role"', "role"), ":11: Expected JSON"),
        (NLU.replace("}]", '}, {"entity": "x"}]'), ":14: A span has two labels"),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes_in_yaml(write, content, message):
    with pytest.raises(DataError, match=message):
        read_corpus(write("nlu.yml", content))


def test_yaml_of_another_kind_is_left_out_aloud(write, tmp_path, caplog):
    write("nlu.yml", NLU)
    write("mine.yml", "- text: call Ann\n")
    read_corpus(tmp_path)
    assert "mine.yml:1: This YAML is not Rasa's or Snips's" in caplog.text


def test_snips_yaml(write, marked, caplog):
    corpus = read_corpus(write("a.yaml", SNIPS))
    assert marked(corpus) == ["fly to [Vell](goal)", "[today](day) from [Old Vellby](origin)"]
    assert corpus.domains == ["fly", "fly"]
    assert corpus.gazetteers == {"city": ["no", "Zorbton", "the Zorb"]}
    assert "a.yaml:8: Utterances with a slot that has no value" in caplog.text


def test_snips_json(write, marked):
    chunks = [{"text": "🙂 to "}, {"text": "Vell", "entity": "city", "slot_name": "goal"}]
    dataset = {
        "intents": {"fly": {"utterances": [{"data": chunks}, {"data": [{"text": "fly"}]}]}},
        "entities": {"snips/date": {}, "city": {"data": [{"value": "Plim", "synonyms": ["P"]}]}},
    }
    corpus = read_corpus(write("a.json", json.dumps(dataset, indent=1)))
    assert (marked(corpus), corpus.domains) == (["🙂 to [Vell](goal)", "fly"], ["fly", "fly"])
    assert corpus.gazetteers == {"city": ["Plim", "P"]}


def test_label_studio(write, marked, caplog):
    def done(*labels, **flags):
        results = [{"type": "choices", "value": {"choices": ["calm"]}}, {"type": "relation"}]
        for label in labels:
            results.append({"type": "labels", "value": {"start": 4, "end": 8, "labels": [label]}})
        return {"result": results, **flags}

    annotations = [
        [done("a"), done("b", was_cancelled=True)],
        [done("c", ground_truth=True), done("d")],
        [done()],
        [],
        [done(was_cancelled=True)],
    ]
    tasks = [
        {"data": {"text": "ask Ilka"}, "annotations": each, "predictions": [done("guess")]}
        for each in annotations
    ]
    parts, reading = read_data(write("a.json", json.dumps(tasks)))
    assert marked(parts["all"]) == ["ask [Ilka](a)", "ask [Ilka](c)", "ask Ilka"]
    assert describe_reading(parts, reading).endswith("Passed over: 2 unannotated tasks.")
    assert not caplog.text
    tasks[0]["annotations"].append(done("e"))
    assert marked(read_corpus(write("a.json", json.dumps(tasks))))[0] == "ask [Ilka](e)"
    assert "annotations differ" in caplog.text


def test_prodigys_answers(write, marked):
    spans = [{"start": 0, "end": 1, "label": "x"}, {"start": 2, "end": 3, "answer": "reject"}]
    rows = [{"text": "a b", "spans": spans, "answer": a} for a in ("ignore", "accept", "reject")]
    parts, reading = read_data(write("a.json", json.dumps(rows)))
    assert marked(parts["all"]) == ["[a](x) b"]
    assert describe_reading(parts, reading).endswith("1 ignored row, 1 rejected row.")
