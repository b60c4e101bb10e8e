"""Other systems' output, checked to line up with the test part and scored like ours."""

import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from frustrating.corpus.assembly import PartBuilder, build_parts
from frustrating.corpus.column import Column
from frustrating.corpus.corpus import Corpus, Sentences
from frustrating.corpus.folders import list_data
from frustrating.corpus.normalize import compose, lower_case
from frustrating.corpus.readers.formats import read_source
from frustrating.corpus.readers.record import InputFile, Reading, Record
from frustrating.corpus.schemes import Scheme
from frustrating.corpus.tokenizers import Tokenizer
from frustrating.errors import DataError, SettingError, listing
from frustrating.evaluation.scores import Scores, score_tags
from frustrating.experiments.experiment import Experiment
from frustrating.experiments.systems import CRF_SYSTEMS, SYSTEMS, Entry
from frustrating.files import PathLike
from frustrating.options.reading import ReadOptions
from frustrating.text import counted

log = logging.getLogger(__name__)


def check_names(names: Iterable[str], entries: dict[str, Entry]) -> None:
    """Another system may well be called "lstm", so that is free unless ours is in the table."""
    titles = {name: SYSTEMS[name].title for name in CRF_SYSTEMS}
    titles |= {key: entry.title for key, entry in entries.items()}
    taken = {name.lower() for pair in titles.items() for name in pair}
    for name in names:
        if not isinstance(name, str) or not name.strip():
            raise SettingError(f"A column needs a name, not {name!r:.60}.")
        if name.strip().lower() in taken:
            raise SettingError(f"The name {name!r} is taken. Give this column another.")
        taken.add(name.strip().lower())


def score_predictions(
    name: str,
    given: PathLike | Sentences,
    experiment: Experiment,
    encoding: str | None,
    target: str | None = None,
) -> Scores:
    """`given` is a file of words with tags, or a list of tags for each test sentence. Given a
    `target`, only its sentences are scored."""
    test = experiment.test
    if experiment.scored_part is None:
        raise SettingError(
            "Predictions need data with a test part: no other system was run on a random split."
        )
    if isinstance(given, str | os.PathLike):
        predicted = _read(given, test, encoding)
    else:
        try:
            tags = Column.of(given, "tags")
            predicted = Corpus.of(test.tokens, tags, scheme=_scheme_name(tags.types, test.scheme))
        except DataError as error:
            raise DataError(f"The predictions {name!r} don't fit the test part. {error}") from None
    if target is not None:
        predicted = replace(predicted, domains=test.domains).in_domains({target})
        test = test.in_domains({target})
    scores = score_tags(test.tags, predicted.tags, test.domains, test.scheme, predicted.scheme)
    if scores.micro == 100:
        log.warning("The predictions %r have no mistakes. Are they the gold tags?", name)
    found = {slot: counts for slot, counts in scores.slots.items() if counts.predicted}
    if found and not any(counts.support for counts in found.values()):
        log.warning("None of the labels of %r (%s) is in the test part.", name, listing(found, 4))
    return scores


def score_aimed(
    name: str,
    given: PathLike | Sentences,
    whole: Experiment,
    aimed: Experiment,
    encoding: str | None,
) -> Scores:
    """With a target, predictions may be of the whole test part, or of the target's sentences."""
    try:
        return score_predictions(name, given, whole, encoding, aimed.target)
    except DataError:
        with suppress(DataError):
            return score_predictions(name, given, aimed, encoding)
        raise


def _read(path: PathLike, test: Corpus, encoding: str | None) -> Corpus:
    options, reading = ReadOptions(encoding=encoding), Reading()
    files = list_data(path, options, reading)
    sources = (InputFile.open(file.path, options, predicted=True) for file in files)
    builder, expected = PartBuilder(Tokenizer("whitespace"), reading), iter(test.tokens)
    tags: set[str] = set()
    for number, record in enumerate(chain.from_iterable(map(read_source, sources)), 1):
        if (words := next(expected, None)) is None:
            raise record.error(f"The test part ends after {counted(len(test), 'sentence')}.")
        if record.tokens is None or record.tags is None or None in record.tags:
            raise record.error("A prediction needs 'tokens', and 'tags' with a tag for each.")
        _check_words(record, number, words)
        builder.add(replace(record, domain=None, columns={}))
        tags.update(map(str, record.tags))
    if len(builder) < len(test):
        raise DataError(
            f"{path} has {counted(len(builder), 'sentence')}, but the test part has {len(test):,}."
        )
    return build_parts({"test": builder}, _scheme_name(tags, test.scheme))["test"]


def _check_words(record: Record, number: int, expected: list[str]) -> None:
    """Case may differ, as many systems write their input back in lower case."""
    given = record.tokens or []
    if given == expected:
        return
    for token in range(max(len(given), len(expected))):
        theirs, ours = (words[token : token + 1] for words in (given, expected))
        if [lower_case(compose(w)) for w in theirs] != [lower_case(compose(w)) for w in ours]:
            raise record.error(
                f"This doesn't line up with test sentence {number}, {' '.join(expected)!r:.80}: "
                f"token {token + 1} is {listing(theirs) or 'missing':.40} here "
                f"and {listing(ours) or 'missing':.40} there."
            )


def _scheme_name(tags: Iterable[str], gold: Scheme) -> str:
    """All schemes with prefixes are read alike, so theirs need not be the test part's."""
    prefixed = any(tag.startswith(("B-", "I-", "S-", "U-")) for tag in tags)
    return "bio" if gold.name == "bare" and prefixed else gold.name
