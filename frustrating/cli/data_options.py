"""The options of every command that reads data."""

from typing import Annotated

import typer

_PANEL = "Reading data"

Format = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help="jsonl, json, conll, seq, csv, tsv, inline, rasa or text. "
        "By default, told from the file's name and content.",
        rich_help_panel=_PANEL,
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="NAME",
        help="The encoding of files that aren't UTF-8, such as cp1252 or utf-16.",
        rich_help_panel=_PANEL,
    ),
]
DomainField = Annotated[
    str | None,
    typer.Option(
        "--domain-field",
        metavar="NAME",
        help="The field or column that holds the domain. "
        "By default: domain, scenario, the file's or folder's name, then intent.",
        rich_help_panel=_PANEL,
    ),
]
SchemeName = Annotated[
    str | None,
    typer.Option(
        "--scheme",
        metavar="NAME",
        help="bio, iob1, iobes, bilou, bmes, bare (slots without prefixes) or token (tags that "
        "aren't spans, such as PoS). By default, told from the tags.",
        rich_help_panel=_PANEL,
    ),
]
TokenizerName = Annotated[
    str | None,
    typer.Option(
        "--tokenizer",
        metavar="NAME",
        help="How to split raw text: characters, punctuation, words, whitespace, or nltk's "
        "treebank, toktok, tweet or wordpunct.",
        rich_help_panel=_PANEL,
    ),
]
