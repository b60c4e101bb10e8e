"""Which of the columns of a CoNLL file hold the words and which the tags."""

import re
from dataclasses import dataclass, field

from frustrating.corpus.readers.fields import (
    TagKind,
    are_ids,
    comes_in_runs,
    find_field,
    has_several_tags,
    mostly,
    tag_kind,
    tag_share,
)
from frustrating.corpus.readers.record import InputFile, Record

_CONLLU = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_CONLLU_ID = re.compile(r"\d+(?:[-.]\d+)?")
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*:(?=.)")  # WikiANN puts one before every word

Cells = tuple[str, ...]


@dataclass
class ColumnRoles:
    names: list[str]
    word: int
    tag: int | None
    extra: dict[int, str] = field(default_factory=dict)  # the names of further columns to keep
    sentence_id: int | None = None
    conllu: bool = False
    misc_key: str | None = None  # the tags are this key's values in CoNLL-U's last column
    word_prefix: str = ""

    def record(
        self, source: InputFile, line: int, rows: list[list[str]], fields: dict[str, str]
    ) -> Record:
        record = source.record(line, fields)
        record.tokens = [row[self.word].removeprefix(self.word_prefix) for row in rows]
        if self.tag is not None:
            record.tags = [row[self.tag] for row in rows]
            if self.misc_key is not None:
                record.tags = [_misc(cell).get(self.misc_key, "O") for cell in record.tags]
        record.columns = {name: [row[index] for row in rows] for index, name in self.extra.items()}
        return record


def choose_columns(
    source: InputFile, line: int, rows: list[list[str]], header: list[str] | None = None
) -> ColumnRoles:
    """Decide from a sample of token rows, all of one width, and from the options."""
    cells = list(zip(*rows, strict=True))
    is_conllu = len(cells) == 10 and all(map(_CONLLU_ID.fullmatch, cells[0]))
    if is_conllu and tag_kind(cells[9]) != TagKind.ENTITIES:
        columns = _conllu(source, line, cells)
    else:
        columns = _by_content(source, line, cells, header)
    _follow_options(source, line, columns, cells)
    if columns.tag is None and source.labelled:
        raise source.error(line, "There is only one column of words, so the tokens have no tags.")
    tags = () if columns.tag is None else cells[columns.tag]
    has_phrases = mostly(" " in word for word in cells[columns.word])
    if mostly(map(has_several_tags, tags)) or (has_phrases and not tag_share(tags)):
        raise source.error(
            line,
            "These rows hold sentences, not tokens. Put a header above them that names the "
            "columns (tokens and tags, or text), or give their numbers with --text-field and "
            "--tag-field.",
        )
    words = cells[columns.word]
    prefix = _LANGUAGE.match(words[0])
    if prefix and len(set(words)) > 1 and all(word.startswith(prefix[0]) for word in words):
        columns.word_prefix = prefix[0]
    columns.extra.pop(columns.word, None)
    if source.labelled and columns.tag is not None:
        columns.extra.pop(columns.tag, None)
        less = f" less {columns.word_prefix!r}" if columns.word_prefix else ""
        key = f"{columns.misc_key!r} in " if columns.misc_key else ""
        source.take("tokens", [f"column {columns.word + 1}{less}"])
        source.take("tags", [f"{key}column {columns.tag + 1}"])
    return columns


def _conllu(source: InputFile, line: int, cells: list[Cells]) -> ColumnRoles:
    extra = {2: "lemma", 4: "xpos", 5: "feats"}
    if source.options.tag_field is not None or not source.labelled:
        extra[3] = "upos"
    elif keys := [
        key
        for key, values in _misc_values(cells[9]).items()
        if tag_kind(values) == TagKind.ENTITIES
    ]:
        source.warn_once(
            line,
            f"The UPOS column is taken as the tags, but MISC holds entity tags in {keys[0]!r}. "
            f"Choose with --tag-field {keys[0]} or --tag-field upos.",
        )
    return ColumnRoles(list(_CONLLU), 1, 3, extra, conllu=True)


def _misc(cell: str) -> dict[str, str]:
    return dict(item.split("=", 1) for item in cell.split("|") if "=" in item)


def _misc_values(cells: Cells) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for cell in cells:
        for key, value in _misc(cell).items():
            values.setdefault(key, []).append(value)
    return values


def _by_content(
    source: InputFile, line: int, cells: list[Cells], header: list[str] | None
) -> ColumnRoles:
    """Any id columns come first, then the words, and the tags are the best of the rest."""
    n_ids = 0
    while n_ids < len(cells) - 1 and _is_id_column(cells[n_ids], cells[n_ids + 1 :]):
        n_ids += 1
    indices = list(range(n_ids, len(cells)))
    kinds = {index: tag_kind(cells[index]) for index in indices[1:]}
    tagged = [index for index in kinds if kinds[index] in (TagKind.ENTITIES, TagKind.CHUNKS)]
    entities = [index for index in tagged if kinds[index] == TagKind.ENTITIES]
    tag = None
    if tagged:
        tag = _among_tags(source, line, cells, entities or tagged, n_ids > 0)
    elif len(indices) > 1 and tag_share(cells[n_ids]) >= 1 / 3:
        tag = n_ids  # as in the MIT movie corpus
    elif len(indices) > 1 and source.labelled:
        tag = indices[-1]

    word, *others = (index for index in indices if index != tag)
    # Other entity tags must not pass for parts of speech, which templates may use.
    usual = [index for index in others if index not in entities]
    if usual and tag == indices[-1]:
        usual.append(tag)  # in a file that is still to be tagged, it may be the chunks
    names = [f"column{index + 1}" for index in range(len(cells))]
    for index, name in zip(usual, ("pos", "chunk"), strict=False):
        names[index] = name
    runs = [index for index in range(n_ids) if comes_in_runs(cells[index])]
    columns = ColumnRoles(header or names, word, tag, sentence_id=max(runs, default=None))
    if header:
        roles = source.roles(header)
        columns.word = header.index(roles.words[0]) if roles.words else word
    columns.extra = {index: columns.names[index].lower() for index in sorted({*others, *usual})}
    return columns


def _is_id_column(cells: Cells, later: list[Cells]) -> bool:
    if tag_share(later[0]) > 1 / 2 and len(later) == 1:
        return False  # all else is tags, so these are the words
    if are_ids(cells):
        return True
    # Words may repeat too, but they vary at least as much as their parts of speech do.
    varies_less = len(set(cells)) < max(len(set(column)) for column in later)
    return len(later) > 1 and varies_less and comes_in_runs(cells) and not tag_share(cells)


def _among_tags(
    source: InputFile, line: int, cells: list[Cells], tagged: list[int], numbered: bool
) -> int:
    """The last of several columns of tags, or the first if the tokens are `numbered`: that is
    GermEval's layout, where the later one holds nested spans."""
    if source.predicted:
        return tagged[-1]
    tagged = [index for index in tagged if set(cells[index]) != {"O"}] or tagged
    tag = tagged[0] if numbered else tagged[-1]
    if source.labelled and source.options.tag_field is None and len({cells[i] for i in tagged}) > 1:
        numbers = " and ".join(str(index + 1) for index in tagged)
        source.warn_once(
            line,
            f"Columns {numbers} hold entity tags, and column {tag + 1} is taken. "
            "Choose with --tag-field.",
        )
    return tag


def _follow_options(source: InputFile, line: int, columns: ColumnRoles, cells: list[Cells]) -> None:
    keys = list(_misc_values(cells[9])) if columns.conllu else []
    for option, wanted in source.options.named_fields.items():
        name = find_field(wanted, columns.names)
        if name is None and option == "--tag-field" and (key := find_field(wanted, keys)):
            columns.tag, columns.misc_key = 9, key
        elif name is None:
            raise source.refusal(
                line, f"There is no column {wanted!r}", columns.names + keys, option
            )
        elif option == "--tag-field":
            columns.tag = columns.names.index(name)
        else:
            columns.word = columns.names.index(name)
    if columns.word == columns.tag and source.labelled:
        doubt = f"Column {columns.word + 1} can't be both the words and the tags"
        raise source.refusal(line, doubt, columns.names, "--token-field and --tag-field")
