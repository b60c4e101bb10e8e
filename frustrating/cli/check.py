"""`frustrating check`: the sizes of a data set, and what in it will hurt."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from frustrating.cli.flags import Flags, Json, LabelledData
from frustrating.cli.terminal import out
from frustrating.options.reading import ReadOptions
from frustrating.options.tagger import TaggerOptions
from frustrating.text import printable

if TYPE_CHECKING:
    from frustrating.corpus.audit import Finding
    from frustrating.corpus.summary import Sizes


def check(
    data: LabelledData,
    *,
    as_json: Json = False,
    trying: Annotated[TaggerOptions, Flags(only="gazetteers language")],
    reading: ReadOptions,
) -> None:
    """Show how the data is read, each domain's size, and what will hurt a model or its scores."""
    from frustrating.corpus.audit import Finding, audit, sample_sentences
    from frustrating.corpus.reading import read_data
    from frustrating.corpus.summary import describe_reading, summarize, training_part

    parts, how = read_data(data, reading)
    train = training_part(parts)
    unmatched = []
    if trying.gazetteers:
        from frustrating.features.gazetteers import Gazetteers
        from frustrating.features.registry import gazetteer_lists

        lists = Gazetteers.build(
            gazetteer_lists(trying.gazetteers, reading.encoding), trying.language
        )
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
