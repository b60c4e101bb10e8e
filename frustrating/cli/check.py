"""`frustrating check`: the sizes of a data set, and what in it will hurt."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from frustrating.cli import data_options as reading
from frustrating.cli.terminal import out
from frustrating.text import printable

if TYPE_CHECKING:
    from frustrating.corpus.audit import Finding
    from frustrating.corpus.summary import Sizes


def check(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A file or a folder.")],
    gazetteers: Annotated[
        list[Path] | None,
        typer.Option(
            "--gazetteer", metavar="PATH", help="A list, or a folder of lists, to try. Repeatable."
        ),
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Match gazetteers by this language's rules of case."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    format: reading.Format = None,
    encoding: reading.Encoding = None,
    domain_field: reading.DomainField = None,
    scheme: reading.SchemeName = None,
    tokenizer: reading.TokenizerName = None,
    text_field: reading.TextField = None,
    token_field: reading.TokenField = None,
    tag_field: reading.TagField = None,
) -> None:
    """Show how the data is read, each domain's size, and what will hurt a model or its scores."""
    from frustrating.arguments import arguments_for
    from frustrating.corpus.audit import Finding, audit, sample_sentences
    from frustrating.corpus.reading import ReadOptions, read_data
    from frustrating.corpus.summary import describe_reading, summarize, training_part

    parts, how = read_data(data, ReadOptions(**arguments_for(ReadOptions, locals())))
    train = training_part(parts)
    unmatched = []
    if gazetteers:
        from frustrating.features.gazetteer_files import read_gazetteers
        from frustrating.features.gazetteers import Gazetteers

        lists = Gazetteers.build(read_gazetteers(gazetteers, encoding), language=language)
        unmatched = lists.unmatched(train.tokens)
    domains, total = summarize(parts)
    findings = audit(parts, unmatched)
    if how.warnings:
        message = "Warnings about how the data was read"
        findings.insert(0, Finding("doubtful_reading", len(how.warnings), message, how.warnings))
    description, samples = describe_reading(parts, how), sample_sentences(train)
    if as_json:
        report = {
            "reading": description,
            "samples": samples,
            "scheme": train.scheme.name,
            "columns": list(train.columns),
            "domains": {name: asdict(sizes) for name, sizes in domains.items()},
            "total": asdict(total),
            "findings": list(map(asdict, findings)),
        }
        print(json.dumps(report, indent=2))
    else:
        columns = f" Extra columns: {', '.join(train.columns)}." if train.columns else ""
        for line in [description + columns, "", *(f"  {sample}" for sample in samples)]:
            out().print(printable(line), soft_wrap=True)
        _print_sizes(domains, total)
        _print_findings(findings)


def _print_sizes(domains: dict[str, "Sizes"], total: "Sizes") -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE, pad_edge=False, show_footer=True)
    table.add_column("Domain", "Total", overflow="fold")
    parts = ["Sentences" if part == "all" else part.title() for part in total.sentences]
    for heading, cell in zip(["Labels", *parts, "Vocabulary"], _cells(total), strict=True):
        table.add_column(heading, cell, justify="right", no_wrap=True)
    for name, sizes in domains.items():
        table.add_row(printable(name), *_cells(sizes))
    out().print(table)


def _cells(sizes: "Sizes") -> list[str]:
    return [f"{size:,}" for size in (sizes.labels, *sizes.sentences.values(), sizes.vocabulary)]


def _print_findings(findings: list["Finding"]) -> None:
    from frustrating.corpus.audit import MOST_EXAMPLES

    console = out()
    if not findings:
        console.print("No problems found.")
    for finding in findings:
        console.print(f"\n{finding.message}: {finding.count:,}", style="yellow", soft_wrap=True)
        shown = finding.examples[: 2 * MOST_EXAMPLES]
        for example in shown:
            console.print(f"  {printable(example)}", soft_wrap=True)
        if finding.count > len(shown):
            console.print(f"  and {finding.count - len(shown):,} more")
