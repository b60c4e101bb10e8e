"""Joining each file of lists with its references, costs and parses."""

import logging
import os
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, dropwhile
from pathlib import Path

from frustrating.corpus.folders import DataFile, list_data
from frustrating.corpus.readers.formats import plain_path
from frustrating.corpus.readers.lines import name_of
from frustrating.corpus.readers.record import InputFile, Reading
from frustrating.errors import DataError, SettingError
from frustrating.files import PathLike
from frustrating.options.reading import ReadOptions
from frustrating.options.reranker import ListOptions
from frustrating.rerank.annotation.conllu import Treebank
from frustrating.rerank.lists import ListsBuilder, NBestLists, Utterance
from frustrating.rerank.readers import kaldi
from frustrating.rerank.readers.companions import Companions
from frustrating.rerank.readers.json_lists import read_json_lists
from frustrating.rerank.readers.moses import SEPARATOR, read_moses
from frustrating.rerank.readers.references import read_references
from frustrating.text import counted

log = logging.getLogger(__name__)


class ListReader:
    """Reads the files of lists under a path, each with its references, costs and parses."""

    def __init__(
        self,
        path: PathLike,
        options: ListOptions,
        finds_references: bool,
        usual_scale: float | None = None,
    ) -> None:
        options.given()  # checks them
        self._options, self._finds_references = options, finds_references
        scales = (options.acoustic_scale, usual_scale, kaldi.ACOUSTIC_SCALE)
        self._scale = float(next(scale for scale in scales if scale is not None))
        folder = Path(path) if isinstance(path, str | os.PathLike) else Path()
        self._companions = Companions(folder, options.files().values())
        # Only JSON Lines has a suffix by which --format could choose between twins.
        format = "jsonl" if options.format == "jsonl" else None
        self._read_options = ReadOptions(
            format=format, encoding=options.encoding, domain_field=options.domain_field
        )
        self.files = list_data(path, self._read_options, Reading(), self._companions.roles)
        self._treebank = Treebank()
        self._parsed: set[Path] = set()
        self._served: dict[tuple[str, str], Path] = {}  # by companion and id, the file of lists
        self._has_costs = False
        # Several files of lists may share these.
        self._costs = lru_cache(8)(lambda paths: kaldi.read_costs(map(self._source, paths)))
        self._references = lru_cache(1)(
            lambda paths, numbered: read_references(map(self._source, paths), numbered)
        )

    def builder(self) -> ListsBuilder:
        return ListsBuilder(self._treebank)

    def build(self, builder: ListsBuilder) -> NBestLists:
        return builder.build(self._scale if self._has_costs else None)

    def utterances(self, file: DataFile) -> Iterator[Utterance]:
        for path in self._paths(file, "conllu"):
            if path not in self._parsed:
                self._parsed.add(path)
                self._treebank.add(self._source(path).lines, f"{name_of(path)}:")
        source = self._source(file.path)
        format = self._options.format or _choose_format(source)
        if format is None:
            return
        if format == "kaldi":
            utterances = self._with_costs(file, source)
        elif self._options.acoustic_costs or self._options.lm_costs:
            raise SettingError(f"Files of costs go with Kaldi's lists, and {source.name} has none.")
        else:
            if self._options.acoustic_scale is not None:
                log.warning(
                    "%s has one score and no costs, so --acoustic-scale is unused.", source.name
                )
            utterances = read_moses(source) if format == "moses" else read_json_lists(source)
        for utterance in self._with_references(file, utterances, format != "kaldi"):
            utterance.domain = utterance.domain or file.domain
            utterance.joins_within = None if format == "jsonl" else file.path
            yield utterance

    def _source(self, path: Path) -> InputFile:
        return InputFile.open(path, self._read_options)

    def _paths(self, file: DataFile, role: str) -> tuple[Path, ...]:
        named = getattr(self._options, role)
        return (Path(named),) if named else self._companions.of(file, role)

    def _with_costs(self, file: DataFile, source: InputFile) -> Iterator[Utterance]:
        self._has_costs = True
        tables = [
            self._weighted(kind, paths, weight)
            for kind, weight in (("acoustic_cost", self._scale), ("lm_cost", 1.0))
            if (paths := self._paths(file, f"{kind}s"))
        ]
        if not tables:
            raise DataError(
                f"{name_of(file.path)} is Kaldi's N-best text, which has no scores. Give "
                "--acoustic-costs and --lm-costs, or name a folder that has ac_cost and lm_cost, "
                "or acwt and lmwt.withlm."
            )
        if len(tables) == 1:
            log.warning("%s is scored by only one kind of cost, in %s.", file.path, tables[0].name)
        for path in self._companions.of(file, "other_costs"):
            tables.append(self._weighted(plain_path(path).name, (path,), 0.0))
        for utterance in kaldi.read_kaldi(source, tables):
            self._check_serves_one(tables[0].name, file, utterance)
            yield utterance

    def _weighted(self, kind: str, paths: tuple[Path, ...], weight: float) -> kaldi.WeightedCosts:
        return kaldi.WeightedCosts(kind, " or ".join(map(str, paths)), weight, self._costs(paths))

    def _with_references(
        self, file: DataFile, utterances: Iterator[Utterance], may_be_numbered: bool
    ) -> Iterator[Utterance]:
        """--references overrules the lists' own. A file found in the folder only fills gaps."""
        named = self._options.references is not None
        paths = self._paths(file, "references") if named or self._finds_references else ()
        references, numbered, ids = None, False, set()
        for utterance in utterances:
            if paths and (named or utterance.reference is None):
                ids.add(name := str(utterance.id))
                if references is None:
                    numbered = may_be_numbered and name.isdecimal()
                    references = self._references(paths, numbered)
                if numbered:
                    self._check_serves_one(references.name, file, utterance)
                utterance.reference = references.texts.get(name)
                if utterance.reference is None:
                    utterance.no_reference = f"has no reference in {references.describe()}."
                    if references.by_line:  # then the others may have their neighbours'
                        raise utterance.error(utterance.no_reference)
            yield utterance
        if references and references.by_line and str(len(references.texts) - 1) not in ids:
            raise DataError(
                f"{references.name} has {counted(len(references.texts), 'line')}, but "
                f"{name_of(file.path)} has {counted(len(ids), 'list')}. References without ids "
                "take one line each, with no title and no empty lines between them."
            )

    def _check_serves_one(self, companion: str, file: DataFile, utterance: Utterance) -> None:
        """Refuse an id that two files of lists look up in one file of references or costs.

        Each may number its lists from 0, or one may be Kaldi's alignments, which look like lists.
        """
        other = self._served.setdefault((companion, str(utterance.id)), file.path)
        if other != file.path:
            raise utterance.error(
                f"is also in {other}, and {companion} can't serve both. Give each its own, as "
                "train.ref is train.nbest's, or move away the one that holds no N-best lists."
            )


def _choose_format(source: InputFile) -> str | None:
    """Told from the first line. An empty file has no format."""
    lines = dropwhile(lambda row: not row[1].strip(), source.lines)
    if (first := next(lines, None)) is None:
        return None
    number, line = first
    source.lines = chain([first], lines)
    if line.lstrip().startswith(("{", "[")):
        return "jsonl"
    if SEPARATOR in line:
        return "moses"
    if kaldi.is_kaldi_line(line):
        return "kaldi"
    raise source.error(
        number,
        "Expected N-best lists as JSON Lines, as Moses' 'id ||| text ||| features ||| score' or "
        f"as Kaldi's 'utterance-1 words', not {line!r:.60}.",
    )
