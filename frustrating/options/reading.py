"""What a user may say about how labelled sentences are to be read."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from frustrating.errors import SettingError
from frustrating.options import Options, choice_of, option

FORMATS = (
    *("jsonl", "json", "conll", "nltk", "seq", "csv", "tsv", "xlsx", "parquet", "arrow"),
    *("inline", "rasa", "snips", "text"),
)
SCHEMES = ("bio", "iob1", "iobes", "bilou", "bmes", "bare", "token")
TOKENIZERS = (
    *("characters", "punctuation", "words", "whitespace"),
    *("treebank", "toktok", "tweet", "wordpunct"),  # nltk's
)

Field = str | int | None
"""A field's name, or a column's number from 1."""

reading_option = partial(option, group="Reading data")


def _check_field(name: str, value: object) -> object:
    if not isinstance(value, str | int):
        raise SettingError(f"A field is a name or a column's number, not {value!r:.60}.")
    return value


def _field(holds: str) -> Any:
    text = f"The field, or column's number, that holds {holds}"
    return reading_option("NAME", text, check=_check_field, flag_type=str)


def encoding_option() -> Any:
    return reading_option("NAME", "Of files that aren't UTF-8, such as cp1252 or utf-16.")


def tokenizer_option() -> Any:
    text = f"How to split raw text: {', '.join(TOKENIZERS)}."
    return reading_option("NAME", text, check=choice_of(TOKENIZERS))


@dataclass(kw_only=True, unsafe_hash=True)  # the readers cache decisions by it
class ReadOptions(Options):
    """Each is told from the data when it is `None`."""

    format: str | None = reading_option(
        "NAME", f"{', '.join(FORMATS)}. By default, told from the file.", check=choice_of(FORMATS)
    )
    encoding: str | None = encoding_option()
    domain_field: Field = _field(
        "the domain. By default: domain, scenario, the file's or folder's name, then intent."
    )
    text_field: Field = _field("raw text.")
    token_field: Field = _field("tokens.")
    tag_field: Field = _field("the tags or spans. In CoNLL-U, also xpos or a key in MISC.")
    scheme: str | None = reading_option(
        "NAME",
        f"{', '.join(SCHEMES)}. bare is slots without prefixes, and token is tags that aren't "
        "spans, such as PoS. By default, told from the tags.",
        check=choice_of(SCHEMES),
    )
    tokenizer: str | None = tokenizer_option()

    def __post_init__(self) -> None:
        self.given()

    @property
    def named_fields(self) -> dict[str, str]:
        """The fields named for the words and their annotation, by flag."""
        names = ("text_field", "token_field", "tag_field")
        return {
            self.flag(name): str(value) for name, value in self.given().items() if name in names
        }
