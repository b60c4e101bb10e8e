import pytest
from seqeval.metrics.sequence_labeling import get_entities


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a path under the test's folder, and returns the path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def marked():
    """Writes each sentence of a corpus as `call [Ann Lee](x)`, with seqeval finding the spans."""

    def marked(corpus):
        lines = []
        for tokens, tags in zip(corpus.tokens, corpus.tags, strict=True):
            tags = ["O" if tag == corpus.scheme.outside else tag for tag in tags]
            for slot, first, last in get_entities(tags, suffix=corpus.scheme.suffixes):
                tokens[first] = f"[{tokens[first]}"
                tokens[last] = f"{tokens[last]}]({slot})"
            lines.append(" ".join(tokens))
        return lines

    return marked
