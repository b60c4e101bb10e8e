import json

import pytest

from frustrating import Corpus, FrustratingError
from frustrating.experiments.experiment import Experiment
from frustrating.experiments.predictions import score_predictions

WORDS = [["Fly", "to", "New", "York"], ["Play", "jazz"]]
GOLD = [["O", "O", "B-city", "I-city"], ["O", "B-genre"]]
BARE = [["O", "O", "city", "city"], ["O", "genre"]]
GUESS = [["O", "O", "B-city", "E-city"], ["O", "S-city"]]


def score(given, gold=GOLD, part="test"):
    test = Corpus.of(WORDS, gold, ["travel", "music"])
    return score_predictions("mine", given, Experiment(test, None, test, part), None)


@pytest.fixture
def saved(tmp_path):
    def save(words, tags):
        lines = (json.dumps({"tokens": w, "tags": t}) for w, t in zip(words, tags, strict=True))
        (tmp_path / "mine.jsonl").write_text("\n".join(lines))
        return tmp_path / "mine.jsonl"

    return save


@pytest.mark.parametrize("gold", [GOLD, BARE])
def test_lists_and_files_in_another_scheme_and_case(gold, saved):
    lowered = [[word.lower() for word in words] for words in WORDS]
    for given in (GUESS, saved(lowered, GUESS)):
        assert score(given, gold).domains == {"music": (0, 1, 1), "travel": (1, 1, 1)}


def test_conllevals_layout_is_read_by_its_last_column(tmp_path):
    sentences = (zip(*columns, strict=True) for columns in zip(WORDS, GOLD, GUESS, strict=True))
    path = tmp_path / "mine.conll"
    path.write_text("\n\n".join("\n".join(map(" ".join, rows)) for rows in sentences))
    assert score(path).micro == 50


@pytest.mark.parametrize(
    ("words", "tags", "message"),
    [
        (WORDS[::-1], GUESS[::-1], r"mine.jsonl:1: .* token 1 is 'Play' here and 'Fly' there"),
        ([WORDS[0], ["Play"]], [GUESS[0], ["O"]], "mine.jsonl:2: .* token 2 is missing here"),
        (WORDS[:1], GUESS[:1], "has 1 sentence, but the test part has 2"),
        (WORDS * 2, GUESS * 2, "mine.jsonl:3: The test part ends after 2 sentences"),
        (WORDS, [GUESS[0], ["O"]], "mine.jsonl:2: There are 2 tokens but 1 tags"),
        (WORDS, [GUESS[0], None], "mine.jsonl:2: This row has no 'tags'"),
        (WORDS, [GUESS[0], ["O", None]], "mine.jsonl:2: A prediction needs"),
        (WORDS, [GUESS[0], ["O", "genre"]], "mine.jsonl:2: Token 2 .* 'genre'"),
    ],
)
def test_what_does_not_line_up_is_refused_with_its_line(words, tags, message, saved):
    with pytest.raises(FrustratingError, match=message):
        score(saved(words, tags))


def test_a_last_column_with_no_spans_is_still_the_prediction(tmp_path):
    sentences = (zip(*columns, strict=True) for columns in zip(WORDS, GOLD, strict=True))
    path = tmp_path / "mine.txt"
    path.write_text("\n".join("".join(f"{w} {t} O\n" for w, t in rows) for rows in sentences))
    assert score(path).micro == 0


def test_a_random_split_is_refused():
    with pytest.raises(FrustratingError, match="need data with a test part"):
        score(GUESS, part=None)


def test_suspicious_predictions_get_a_warning(caplog):
    score(GUESS)
    assert not caplog.messages
    score(GOLD)
    score([["O", "O", "B-LOC", "I-LOC"], ["O", "O"]])
    assert "Are they the gold tags?" in caplog.messages[0]
    assert "('LOC')" in caplog.messages[1]
