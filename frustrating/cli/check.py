"""`frustrating check`: the sizes of a data set, and what in it will hurt."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from frustrating.cli.flags import Flags, Json, LabelledData
from frustrating.cli.terminal import print_lines, print_table, write_json
from frustrating.options.reading import ReadOptions
from frustrating.options.tagger import TaggerOptions
from frustrating.reports.table import Row, Table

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
        write_json(report)
    else:
        columns = f" Extra columns: {', '.join(train.columns)}." if train.columns else ""
        print_lines(description + columns, "", *(f"  {sample}" for sample in samples))
        print_table(_table_of_sizes(domains, total), spaced=True)
        _print_findings(findings)


def _table_of_sizes(domains: dict[str, Sizes], total: Sizes) -> Table:
    def row(name: str, sizes: Sizes) -> Row:
        counts = (sizes.labels, *sizes.sentences.values(), sizes.vocabulary)
        return Row(name, [f"{count:,}" for count in counts])

    parts = ["Sentences" if part == "all" else part.title() for part in total.sentences]
    rows = [row(name, sizes) for name, sizes in domains.items()]
    return Table(["Domain", "Labels", *parts, "Vocabulary"], rows, [row("Total", total)])


def _print_findings(findings: list[Finding]) -> None:
    from frustrating.corpus.audit import MOST_EXAMPLES

    if not findings:
        print_lines("", "No problems found.")
    for finding in findings:
        print_lines("", f"{finding.message}: {finding.count:,}", style="yellow")
        shown = finding.examples[: 2 * MOST_EXAMPLES]
        if finding.count > len(shown):
            shown.append(f"and {finding.count - len(shown):,} more")
        print_lines(*(f"  {line}" for line in shown))
