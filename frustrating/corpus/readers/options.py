"""What a user may say about how data is to be read."""

from dataclasses import dataclass

from frustrating.corpus.schemes import SCHEMES
from frustrating.corpus.tokenizers import TOKENIZERS
from frustrating.errors import SettingError, check_choice

FORMATS = (
    *("jsonl", "json", "conll", "nltk", "seq", "csv", "tsv", "xlsx", "parquet", "arrow"),
    *("inline", "rasa", "snips", "text"),
)

Field = str | int | None
"""A field's name, or a column's number from 1."""


@dataclass(frozen=True)
class ReadOptions:
    """Each is told from the data when it is `None`."""

    format: str | None = None
    encoding: str | None = None
    domain_field: Field = None
    scheme: str | None = None
    tokenizer: str | None = None  # splits the raw text of labelled files
    text_field: Field = None
    token_field: Field = None
    tag_field: Field = None

    def __post_init__(self) -> None:
        known = {"format": FORMATS, "scheme": SCHEMES, "tokenizer": TOKENIZERS}
        for option, choices in known.items():
            if getattr(self, option) is not None:
                check_choice(option, getattr(self, option), choices)
        for field in (self.domain_field, self.text_field, self.token_field, self.tag_field):
            if not isinstance(field, Field):
                raise SettingError(f"A field is a name or a column's number, not {field!r:.60}.")

    @property
    def named_fields(self) -> dict[str, str]:
        """The fields named for the words and their annotation, by option."""
        fields = {
            "--text-field": self.text_field,
            "--token-field": self.token_field,
            "--tag-field": self.tag_field,
        }
        return {option: str(field) for option, field in fields.items() if field is not None}
