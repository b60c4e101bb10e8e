"""Splitting raw text the way that training data was split.

From finest to coarsest, for `Let's meet at 1:30, a.m.`:

    characters    L|e|t|'|s|m|e|e|t|a|t|1|:|3|0|,|a|.|m|.
    punctuation   Let|'|s|meet|at|1|:|30|,|a|.|m|.
    words         Let's|meet|at|1:30|,|a.m.
    whitespace    Let's|meet|at|1:30,|a.m.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Any

import regex

from frustrating.corpus.column import Column
from frustrating.corpus.normalize import lower_case, plain_form
from frustrating.errors import check_choice
from frustrating.options.reading import TOKENIZERS
from frustrating.stored import check_form, one_of, strings

_SPACE = r"\s\x1c-\x1f"  # what str.split splits on
_UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ、。，！？：；（）「」"
    r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
)
_EXTENDER = r"[\p{M}\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=V}\p{GCB=T}]|\u200d\p{ExtPict}?"
# Like \X, but it never takes in a space and never looks back.
_CHARACTER = rf"(?:\p{{RI}}{{2}}|[^{_SPACE}])(?:{_EXTENDER})*+"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"

CHUNK = regex.compile(rf"[^{_SPACE}]+")
"""Text between spaces."""
CHARACTER = regex.compile(_CHARACTER)
"""A letter with its accents, or a whole emoji sequence."""
PIECE = regex.compile(rf"{_LETTER}++(?:{_LETTER}++|{_EXTENDER})*+|{_CHARACTER}", regex.V1)
"""A run of letters and digits, or any other character."""
UNSPACED = regex.compile(rf"[{_UNSPACED}]")
"""A character of a script that has no spaces between words."""
UNSPACED_RUN = regex.compile(rf"((?:[{_UNSPACED}](?:{_EXTENDER})*+)++)")

_NLTK_CLASSES = {
    "treebank": "NLTKWordTokenizer",
    "toktok": "ToktokTokenizer",
    "tweet": "TweetTokenizer",
    "wordpunct": "WordPunctTokenizer",
}

_LONGEST_WORD = 40  # longer strings are never looked up, which keeps splitting linear
_REMEMBERED_CHUNKS = 100_000
_RARE = 0.001  # the share of training tokens that a tokenizer may fail to give back
_CLITIC = regex.compile(r"(?:n't|'\p{L}{1,4})$")
_INITIAL = regex.compile(r"\p{L}\.")
_KEEPS_ITS_PUNCTUATION = regex.compile(
    r"(?:\p{L}\.){2,}|(?:mrs?|ms|dr|jr|vs|etc)\.|\p{L}{2,}in'|'(?:s|m|d|re|ve|ll)|<\w+>|&\w+;"
)
_QUOTES = frozenset("'‘’")
_WIDE_COLON_IN_NUMBER = regex.compile(r"(?<=\d)：(?=\d)")
EMOTICON = regex.compile(r"[:;=]-?[DPp]|<3+")  # those that have a letter or digit
_EMOJI = regex.compile(r"[\p{ExtPict}\p{RI}]")
_SEPARATORS = {"'": "apostrophe"} | dict.fromkeys(',;!?"()', "punctuation")

Offsets = list[tuple[int, int]]


def pieces(text: str) -> list[str]:
    """Runs of letters and digits, and every other character alone."""
    if text.isascii() and text.replace(" ", "").isalnum():
        return text.split()
    return list(PIECE.findall(text))


class Tokenizer:
    """Splits text by the rule called `name`, keeping the words of `vocabulary` whole.

    The `words` rule also splits `clitics`, such as "'s", from the ends of other words, and with
    `initials` leaves a single letter its full stop. It splits words at the `separators`: the
    marks that the training data doesn't have inside its words.
    """

    def __init__(
        self,
        name: str,
        vocabulary: Collection[str] = (),
        clitics: Collection[str] = (),
        initials: bool = True,
        separators: Collection[str] = (),
    ) -> None:
        check_choice("tokenizer", name, TOKENIZERS)
        self.name = name
        self._clitics = frozenset(map(_key, clitics))
        self._initials, self._separators = initials, frozenset(separators)
        self._vocabulary: frozenset[str] = frozenset()  # `_must_know` tries the rule without it
        self._vocabulary = frozenset(filter(self._must_know, map(_key, vocabulary)))
        self._remembered_lengths = lru_cache(_REMEMBERED_CHUNKS)(self._lengths)

    def __repr__(self) -> str:
        return f"Tokenizer({self.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokenizer.from_state, (self.state(),)

    def state(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "vocabulary": sorted(self._vocabulary),
            "clitics": sorted(self._clitics),
            "initials": self._initials,
            "separators": sorted(self._separators),
        }

    @staticmethod
    def from_state(state: Mapping[str, Any]) -> Tokenizer:
        form = {"name": one_of(TOKENIZERS), "vocabulary": strings, "clitics": strings}
        check_form(state, form, "the tokenizer")
        return Tokenizer(**state)

    def offsets(self, text: str) -> Offsets:
        """Where each token starts and ends. Every character but white space is in one token."""
        if self.name == "characters":
            return [match.span() for match in CHARACTER.finditer(text)]
        if self.name in _NLTK_CLASSES:
            return _align(self._nltk.tokenize(text), text)
        offsets: Offsets = []
        end = 0
        for chunk in text.split():
            start = text.index(chunk, end)
            end = start + len(chunk)
            if chunk.isascii() and chunk.isalnum():
                offsets.append((start, end))
            else:
                split = self._remembered_lengths if len(chunk) <= _LONGEST_WORD else self._lengths
                offsets += pairwise(accumulate(split(chunk), initial=start))
        return offsets

    def _lengths(self, chunk: str) -> tuple[int, ...]:
        return tuple(map(len, self._split(chunk)))

    @cached_property
    def _nltk(self) -> Any:
        import nltk.tokenize

        return getattr(nltk.tokenize, _NLTK_CLASSES[self.name])()

    @cached_property
    def _prefixes(self) -> set[str]:
        return {word[:end] for word in self._vocabulary for end in range(1, len(word) + 1)}

    def _must_know(self, word: str) -> bool:
        """Whether the word would be split if it weren't in the vocabulary."""
        if self.name not in ("punctuation", "words") or not 1 < len(word) <= _LONGEST_WORD:
            return False
        if UNSPACED.search(word):
            return bool(UNSPACED_RUN.fullmatch(word)) and len(pieces(word)) > 1
        if self.name == "punctuation" or word.isalnum() or not CHUNK.fullmatch(word):
            return False
        return self._split(word) != [word]

    def _split(self, chunk: str) -> list[str]:
        if self.name == "whitespace" or EMOTICON.fullmatch(chunk):
            return [chunk]
        if self.name == "words" and "](" in chunk:  # as in a Markdown link
            parts = regex.split(r"(?<=\])(?=\()", chunk)
            return [token for part in parts for token in self._split(part)]
        if self.name == "words" and chunk.isascii() and not any(map(str.isalnum, chunk)):
            return [chunk]  # such as ":-)"
        # The odd runs are in unspaced scripts. Only the tokens' lengths are used.
        runs = UNSPACED_RUN.split(_WIDE_COLON_IN_NUMBER.sub(":", chunk))
        tokens: list[str] = []
        for number, run in enumerate(runs):
            if number % 2:
                tokens += self._longest_matches(pieces(run))
            else:
                tokens += self._peel(pieces(run)) if self.name == "words" else pieces(run)
        return tokens

    def _longest_matches(self, characters: list[str]) -> Iterator[str]:
        start = 0
        while start < len(characters):
            end = start + 1
            for stop in range(start + 2, len(characters) + 1):
                key = _key("".join(characters[start:stop]))
                if key not in self._prefixes:
                    break
                if key in self._vocabulary:
                    end = stop
            yield "".join(characters[start:end])
            start = end

    def _peel(self, parts: list[str]) -> list[str]:
        """Split the punctuation at a word's edges from it, but for what belongs to the word."""
        inner = [index for index, part in enumerate(parts) if part[0].isalnum()]
        if not inner:
            marks = "".join(parts)
            return [marks] if _key(marks) in self._vocabulary else _join_repeats(parts)
        first, last = inner[0], inner[-1] + 1
        if first and parts[first - 1] in ("@", "#"):
            first -= 1
        if parts[last : last + 1] == ["/"] and parts[first + 1 : first + 4] == [":", "/", "/"]:
            last += 1
        start, end = self._widest_known(parts, first, last)
        word = "".join(parts[start:end])
        middle = [word] if _key(word) in self._vocabulary else self._split_word(parts[start:end])
        return _join_repeats(parts[:start]) + middle + _join_repeats(parts[end:])

    def _widest_known(self, parts: list[str], first: int, last: int) -> tuple[int, int]:
        """Widen `parts[first:last]` by the few marks that make it a known word, if any do."""
        quoted = _QUOTES.intersection(parts[:first]) and _QUOTES.intersection(parts[last:])
        if last - first > _LONGEST_WORD or quoted:
            return first, last
        for start in range(max(first - 3, 0), first + 1):
            for end in range(min(last + 3, len(parts)), last - 1, -1):
                if self._is_known(_key("".join(parts[start:end]))):
                    return start, end
        return first, last

    def _is_known(self, key: str) -> bool:
        initial = self._initials and _INITIAL.fullmatch(key)
        return bool(initial or key in self._vocabulary or _KEEPS_ITS_PUNCTUATION.fullmatch(key))

    def _split_word(self, parts: list[str]) -> list[str]:
        """A mark between digits, as in 1,000, or in an address is no separator."""
        if not self._separators or len(parts) < 3 or "/" in parts or "@" in parts:
            return self._split_clitic("".join(parts))
        tokens, start = [], 0
        for at in range(1, len(parts) - 1):
            kind = _separator_kind(*parts[at - 1 : at + 2])
            if kind in self._separators and not (parts[at - 1][-1] + parts[at + 1][0]).isdigit():
                tokens += [*self._split_clitic("".join(parts[start:at])), parts[at]]
                start = at + 1
        return _join_repeats([*filter(None, tokens), *self._split_clitic("".join(parts[start:]))])

    def _split_clitic(self, word: str) -> list[str]:
        for size in range(min(len(word) - 1, 12), 1, -1) if self._clitics else ():
            if _key(word[-size:]) in self._clitics:
                return [word[:-size], word[-size:]]
        return [word]


def _key(word: str) -> str:
    return lower_case(plain_form(word))


def _separator_kind(before: str, part: str, after: str) -> str | None:
    if part[0].isalnum():
        return None
    if part in ("…", "—") or (part in (".", "-") and part in (before, after)):
        return "pause"
    return "emoji" if _EMOJI.match(part) else _SEPARATORS.get(plain_form(part))


def _join_repeats(marks: list[str]) -> list[str]:
    """Each mark alone, but for runs such as "..." and "!!"."""
    tokens: list[list[str]] = []
    for mark in marks:
        if tokens and mark in (".", "!", "?", "-") and mark == tokens[-1][0]:
            tokens[-1].append(mark)
        else:
            tokens.append([mark])
    return ["".join(token) for token in tokens]


def _align(tokens: list[str], text: str) -> Offsets:
    """Offsets for the tokens of a tokenizer that may respell some, as nltk does quotes."""
    cuts: set[int] = set()
    position = 0
    for token in tokens:
        while position < len(text) and text[position].isspace():
            position += 1
        if token in ("``", "''") and text.startswith('"', position):
            token = '"'
        start = text.find(token, position, position + len(token) + _LONGEST_WORD)
        if start >= 0:
            position = start + len(token)
            cuts.update((start, position))
    offsets: Offsets = []
    for match in CHARACTER.finditer(text):
        start, end = match.span()
        if offsets and offsets[-1][1] == start and start not in cuts:
            start = offsets.pop()[0]
        offsets.append((start, end))
    return offsets


def learn_tokenizer(tokens: Column, name: str | None = None) -> Tokenizer:
    """The finest tokenizer that gives the tokens back, or the one called `name`."""
    counts = Counter(dict(zip(tokens.types, tokens.counts().tolist(), strict=True)))
    name = name or _finest_name(counts)
    if name != "words":
        return Tokenizer(name, counts)
    folded: Counter[str] = Counter()
    for word, count in counts.items():
        folded[_key(word)] += count
    vocabulary = [word for word in folded if not _is_slip(word, folded)]
    initials = any(map(_INITIAL.fullmatch, vocabulary))
    return Tokenizer(name, vocabulary, _clitics(folded), initials, _separators(folded))


def _separators(counts: Counter[str]) -> list[str]:
    """The kinds of mark that are rare inside words."""
    inside: Counter[str | None] = Counter()
    for word, count in counts.items():
        if not word.isalnum():
            parts = ["", *pieces(word)]  # a clitic's apostrophe counts too
            found = map(_separator_kind, parts, parts[1:], parts[2:], strict=False)
            inside.update(dict.fromkeys(found, count))
    kinds = ("apostrophe", "emoji", "pause", "punctuation")
    return [kind for kind in kinds if inside[kind] <= _RARE * counts.total()]


def _finest_name(counts: Counter[str]) -> str:
    # A token with a space in it is one that no tokenizer gives back.
    spaced = [word for word in counts if CHUNK.fullmatch(word) and not UNSPACED.search(word)]
    allowed = _RARE * counts.total()
    broken = sum(counts[word] for word in spaced if len(pieces(word)) > 1)
    # A few words like "o'clock" are exceptions only if other words were split at such marks.
    if broken > min(allowed, sum(counts[mark] for mark in "'’-:/")):
        return "words"
    letters = sum(counts[word] for word in spaced if len(word) == 1 and word.isalnum())
    longer = sum(counts[word] for word in spaced if not CHARACTER.fullmatch(word))
    return "characters" if longer < min(allowed, letters / 10) else "punctuation"


def _is_slip(word: str, counts: Counter[str]) -> bool:
    """Whether a word such as "please." kept a mark that the data usually splits off."""
    stem, mark = word[:-1], word[-1:]
    return mark in ".,;:!?" and counts[word] < min(counts[stem], counts[mark]) and stem.isalnum()


def _clitics(counts: Counter[str]) -> list[str]:
    """The endings, such as "n't", that stand alone more often than they end a word."""
    balance: Counter[str] = Counter()
    for word, count in counts.items():
        if "'" in word and (match := _CLITIC.search(word)):
            balance[match[0]] += -count if match.start() else count
    # Seen once, a longer one is more likely a word after an opening quote.
    return [clitic for clitic, surplus in balance.items() if surplus > (len(clitic) > 3)]
