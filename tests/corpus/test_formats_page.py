import re
from pathlib import Path

import pytest

from frustrating import errors
from frustrating.corpus.reading import read_corpus
from frustrating.corpus.tokenizers import Tokenizer

PAGE = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r'```\w+ title="(.+?)"\n(.*?)```', PAGE, re.DOTALL))


@pytest.mark.parametrize("example", sorted({name.split("/")[0] for name in EXAMPLES}))
def test_every_example_holds_the_same_two_sentences(example, write, tmp_path):
    for name, content in EXAMPLES.items():
        write(name, content)
    corpus = read_corpus(tmp_path / example)
    assert corpus.tokens == [["wake", "me", "at", "nine", "am"], ["call", "home", "!"]]
    assert corpus.tags == [["O", "O", "O", "B-time", "I-time"], ["O", "B-contact", "O"]]
    assert corpus.domains == ["alarm", "phone"]


@pytest.mark.parametrize("name", ["punctuation", "words", "whitespace"])
def test_tokenizers_split_as_shown(name):
    text = re.search(r"Splits `(.+?)` into", PAGE)[1]
    shown = re.findall(r"`(.+?)`", re.search(rf"^\| `{name}` \|(.*)", PAGE, re.MULTILINE)[1])
    assert [text[start:end] for start, end in Tokenizer(name).offsets(text)] == shown


def test_limits_are_the_real_ones():
    assert f"| {errors.MAX_SENTENCE_TOKENS:,} |" in PAGE
    assert f"| {errors.MAX_LINE_BYTES >> 20} MiB |" in PAGE
    assert f"| {errors.MAX_LABELS:,} |" in PAGE
