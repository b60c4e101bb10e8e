"""Dependency parses: read from CoNLL-U, or made by a UDPipe 1 model."""

import re
import tempfile
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from frustrating.corpus.normalize import compose
from frustrating.corpus.readers.conll import split_on_spaces
from frustrating.errors import DataError, import_extra
from frustrating.rerank.annotation.analyses import BOUNDARY, Parse, Token, read_analysis

Row = tuple[int, list[str]]  # a line's number and its ten cells
_N_COLUMNS = 10
_EMPTY_NODE = re.compile(r"\d+\.[1-9]\d*")
_ID_AND_HEAD = re.compile(r"\d+(?:-\d{1,9})? (?:_|\d{1,9})")


class Treebank:
    """Parses, looked up by their words."""

    def __init__(self) -> None:
        self.parses: dict[str, Parse] = {}  # by the words, with spaces between them
        self.fields: set[str] = set()  # those of `Token` that some word has
        self._tokens: dict[Token, Token] = {}

    def add(self, lines: Iterable[tuple[int, str]], place: str) -> None:
        """Read sentences. In messages, a line's number follows `place`."""
        rows: list[Row] = []
        for number, line in chain(lines, [(0, "")]):
            line = compose(line).strip()
            cells = [cell.strip() for cell in line.split("\t")]
            cells = cells if len(cells) == _N_COLUMNS else split_on_spaces(line)
            if len(cells) == _N_COLUMNS and line[0].isdecimal():
                rows.append((number, cells))
            elif line and line[0] != "#":
                raise DataError(
                    f"{place}{number}: Expected CoNLL-U's ten columns, starting with the word's "
                    f"number, not {line!r:.60}."
                )
            elif rows and not line:
                self.keep(*_sentence(rows, place))
                rows = []

    def keep(self, words: Sequence[str], tokens: Iterable[Token]) -> Parse:
        """Store a parse, unless the sentence has one already. Gives the stored one."""
        return self.parses.setdefault(" ".join(words), tuple(map(self._shared, tokens)))

    def _shared(self, token: Token) -> Token:
        if token not in self._tokens:
            self._tokens[token] = token
            self.fields.update(name for name, value in token._asdict().items() if value)
        return self._tokens[token]


class Parser:
    """UDPipe. It analyses each distinct sentence once, and never splits its words further."""

    def __init__(self, content: bytes, name: str) -> None:
        self.content, self._name = content, name
        self._udpipe = import_extra("ufal.udpipe")
        with tempfile.TemporaryDirectory() as folder:  # UDPipe loads only from a path
            (copy := Path(folder, "model")).write_bytes(content)
            self._model = self._udpipe.Model.load(str(copy))
        if self._model is None:
            raise DataError(f"{name} is not a UDPipe 1 model, or is damaged.")
        self._steps = [self._model.tag]
        self._seen = Treebank()

    def find_heads(self) -> None:
        """Parse as well as tag from now on, which takes longer."""
        if len(self._steps) == 1:
            self._steps.append(self._model.parse)
            self._seen = Treebank()

    def parse(self, words: list[str]) -> Parse:
        known = self._seen.parses.get(" ".join(words))
        return self._analyse(words) if known is None else known

    def _analyse(self, words: list[str]) -> Parse:
        sentence, error = self._udpipe.Sentence(), self._udpipe.ProcessingError()
        for word in words:
            sentence.addWord(word)
        for step in self._steps:
            if not step(sentence, self._udpipe.Model.DEFAULT, error):
                raise DataError(f"{self._name} can't give what the features need: {error.message}")
        tokens = [
            _token_of(each.lemma, each.upostag, each.xpostag, each.feats, each.head, each.deprel)
            for each in list(sentence.words)[1:]
        ]
        return self._seen.keep(words, tokens)


def _token_of(
    lemma: str, upos: str, xpos: str, feats: str, head: int, relation: str, misc: str = ""
) -> Token:
    """An Oflazer analysis, as XPOS or as Analysis= in MISC, gives the groups, and whatever else
    is missing. Without one, FEATS are the groups. MSeg= in MISC gives the morphs."""
    lemma, upos, xpos, feats, relation = (
        "" if cell == "_" else cell for cell in (lemma, upos, xpos, feats, relation)
    )
    notes = dict(note.partition("=")[::2] for note in misc.split("|"))
    analysis = read_analysis(notes.get("Analysis", xpos))
    analysis = analysis or Token("", xpos, tuple(filter(None, feats.split(BOUNDARY))))
    morphs = tuple(filter(None, notes.get("MSeg", "").split("-")))
    return Token(
        lemma or analysis.root, upos or analysis.tag, analysis.groups, morphs, relation, head
    )


def _sentence(rows: list[Row], place: str) -> tuple[list[str], list[Token]]:
    """The words as written. One that the parser split, as in `6-7`, is put together again."""
    words: list[str] = []
    pieces: list[list[Token]] = []
    word_of, joined_until = {"_": 0, "0": 0}, 0
    for number, (index, form, lemma, upos, xpos, feats, head, relation, _, misc) in rows:
        if _EMPTY_NODE.fullmatch(index):
            continue
        first, _, last = index.partition("-")
        if first != str(len(word_of) - 1) or not _ID_AND_HEAD.fullmatch(f"{index} {head}"):
            raise DataError(
                f"{place}{number}: Expected word {len(word_of) - 1} and a number or _ as its "
                f"head, not {index!r:.20} and {head!r:.20}. An empty line ends a sentence."
            )
        if int(first) > joined_until:
            words.append(form)
            pieces.append([])
            joined_until = int(last or first)
        if not last:
            word_of[index] = len(words)
            token = _token_of(lemma, upos, xpos, feats, int(head.strip("_") or 0), relation, misc)
            pieces[-1].append(token)
    try:
        return words, [_joined(own, n, word_of) for n, own in enumerate(pieces, 1)]
    except LookupError:
        raise DataError(
            f"{place}{rows[0][0]}: This sentence refers to a word that it lacks."
        ) from None


def _joined(pieces: list[Token], number: int, word_of: dict[str, int]) -> Token:
    """A multiword token has the groups and morphs of all its pieces, and the rest of their head."""
    main = next((each for each in pieces if word_of[str(each.head)] != number), pieces[0])
    return main._replace(
        groups=tuple(chain.from_iterable(each.groups for each in pieces)),
        morphs=tuple(chain.from_iterable(each.morphs for each in pieces)),
        head=word_of[str(main.head)],
    )
