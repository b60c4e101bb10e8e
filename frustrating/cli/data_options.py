"""The options of every command that reads data."""

from typing import Annotated

from frustrating.cli.training_options import option

Format = Annotated[
    str | None,
    option(
        "--format",
        "NAME",
        "jsonl, json, conll, nltk, seq, csv, tsv, xlsx, parquet, arrow, inline, rasa, snips or "
        "text. By default, told from the file's name and content.",
    ),
]
Encoding = Annotated[
    str | None,
    option(
        "--encoding", "NAME", "The encoding of files that aren't UTF-8, such as cp1252 or utf-16."
    ),
]
DomainField = Annotated[
    str | None,
    option(
        "--domain-field",
        "NAME",
        "The field or column that holds the domain. "
        "By default: domain, scenario, the file's or folder's name, then intent.",
    ),
]
TextField = Annotated[
    str | None,
    option("--text-field", "NAME", "The field, or column's number, that holds raw text."),
]
TokenField = Annotated[
    str | None, option("--token-field", "NAME", "The field, or column's number, that holds tokens.")
]
TagField = Annotated[
    str | None,
    option(
        "--tag-field",
        "NAME",
        "The field, or column's number, that holds the tags or spans. "
        "In CoNLL-U, also xpos or a key in MISC.",
    ),
]
SchemeName = Annotated[
    str | None,
    option(
        "--scheme",
        "NAME",
        "bio, iob1, iobes, bilou, bmes, bare (slots without prefixes) or token (tags that "
        "aren't spans, such as PoS). By default, told from the tags.",
    ),
]
TokenizerName = Annotated[
    str | None,
    option(
        "--tokenizer",
        "NAME",
        "How to split raw text: characters, punctuation, words, whitespace, or nltk's "
        "treebank, toktok, tweet or wordpunct.",
    ),
]
