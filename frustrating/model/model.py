"""A tagger: everything needed to go from raw text to slots, in one file."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, cast

from frustrating.adaptation import MODES
from frustrating.arrays import Ints
from frustrating.corpus.column import Column
from frustrating.corpus.tokenizers import Offsets
from frustrating.errors import SettingError
from frustrating.features.dense import as_encoded
from frustrating.features.extractor import Extractor
from frustrating.features.normalizer import Normalizer
from frustrating.features.registry import lexicon_states, load_lexicons
from frustrating.features.sources import Lexicons, Words
from frustrating.files import PathLike
from frustrating.jobs import Report
from frustrating.kernels import no_short_jobs
from frustrating.model.archive import FORMAT_VERSION, pack, read_archive, write_archive
from frustrating.model.decoding import Analysis
from frustrating.model.guesser import Guesser
from frustrating.model.migrations import tagger_from_version_1
from frustrating.model.predictor import Choice, Predictor
from frustrating.model.submodel import Submodel
from frustrating.options.tagger import TaggerOptions
from frustrating.stored import NUMBER, check_form, one_of, strings

_FORM = {
    "about": {
        **dict.fromkeys(("version", "features", "templates"), str),
        "mode": one_of(MODES),
        "language": str | None,
        "tokenizer": str | None,
        "data": {"sentences": int, "tokens": int, "hash": str},
    }
}
_TUNED_FORM = {"domains": strings, "c2": NUMBER, "c2_domain": NUMBER | None}


@dataclass(frozen=True)
class Span:
    """A slot in a text: `text` is the characters from `start` up to `end`."""

    label: str
    text: str
    start: int
    end: int
    confidence: float | None = None

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


def spans_in_text(analysis: Analysis, text: str, offsets: Offsets, confidence: bool) -> list[Span]:
    spans = []
    for span in analysis.spans:
        start, end = offsets[span.start][0], offsets[span.end - 1][1]
        probability = analysis.span_probability(*span) if confidence else None
        spans.append(Span(span.label, text[start:end], start, end, probability))
    return spans


@dataclass(frozen=True)
class Parse:
    """A sentence's domain and slots. A domain that was given has a confidence of 1."""

    domain: str
    confidence: float
    ranking: list[tuple[str, float]]  # of the domains, the likeliest first
    spans: list[Span]


class Model(Predictor[Extractor]):
    def __init__(
        self,
        submodels: Sequence[Submodel[Extractor]],
        given: Lexicons,
        about: dict[str, Any],
        guesser: Guesser | None = None,
    ) -> None:
        """The submodels share the lexicons that the user has `given`. `about` records the options
        and the training data."""
        super().__init__(submodels)
        self.given, self.about, self.guesser = given, about, guesser
        self.n_added = len(about.get("adapted", []))

    def read(
        self,
        sentences: Sequence[str | list[str]],
        domains: Sequence[str | None] | None,
        unknown: str = "error",
        always: bool = False,
    ) -> tuple[Choice, Column, list[Offsets | None]]:
        """Each sentence's domain, as `choose` gives it, and its tokens. Raw text is split as its
        domain's training data was, and gets its tokens' offsets."""
        if len(self.submodels) == 1:
            tokens, offsets = _split(sentences, [self.submodels[0].extractor] * len(sentences))

        def words_of(numbers: Ints) -> Words:
            if len(self.submodels) == 1:
                return Words(tokens if len(numbers) == len(tokens) else tokens.take(numbers), {})
            first = self.submodels[0].extractor if self.n_added else None
            extractors = [first or cast(Guesser, self.guesser).extractor] * len(numbers)
            return Words(_split([sentences[n] for n in numbers.tolist()], extractors)[0], {})

        choice = self.choose(domains, len(sentences), words_of, unknown, always)
        routes = list(map(self.route, choice.names, range(len(sentences)), strict=True))
        if len(self.submodels) > 1:
            extractors = [self.submodels[route.submodel].extractor for route in routes]
            tokens, offsets = _split(sentences, extractors)
        return choice, tokens, offsets

    def _read_ahead(self, batch: Words) -> None:
        if (encoder := self.given.get("encoder")) and len(self.submodels) == 1:
            extractor = self.submodels[0].extractor
            shown = extractor.normalize(batch, None).words
            encoder.prepare(as_encoded(shown, extractor.spelling, encoder))

    def run_with(self, options: TaggerOptions) -> None:
        """Of the options, those that say where to tag: `device`, `encoder` and `cache`."""
        if encoder := self.given.get("encoder"):
            encoder.run_with(options.encoder, options.device, options.cache)
        else:
            for submodel in self.submodels:
                submodel.scorer.use_device(options.device)

    def working(self, jobs: int | None, report: Report) -> AbstractContextManager[None]:
        """Within it, an encoder reads each sentence only once."""
        encoder = self.given.get("encoder")
        return encoder.working(jobs, report) if encoder else nullcontext()

    def warm_up(self) -> None:
        """Tag a made-up sentence in each domain, which builds its tables and loads each kernel."""
        tokens = Column.of([["Warm", "it", "upp", ",", "pleese", "!"]], "tokens")
        words = Words(tokens, dict.fromkeys(self.submodels[0].extractor.columns, tokens))
        with no_short_jobs():
            for domain in [*self.domains, None] if self.guesser else self.domains:
                [analysis] = self.analyse(words, domain)
                analysis.n_best(1)

    def save(self, path: PathLike) -> None:
        write_archive(path, pack("tagger", self._state()))

    def checksum(self) -> str:
        """The SHA-256 that its file holds."""
        return pack("tagger", self._state())[0][-32:].hex()

    @staticmethod
    def load(path: PathLike) -> Model:
        return read_archive(path, "tagger", Model._from_state)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model._from_state, (self._state(), FORMAT_VERSION)

    def _state(self) -> dict[str, Any]:
        def state_of(extractor: Extractor) -> dict[str, Any]:
            learned = {
                name: each for name, each in extractor.lexicons.items() if name not in self.given
            }
            return {
                "normalizer": extractor.normalizer.state(),
                "lexicons": lexicon_states(learned),
                "extractor": extractor.state(),
            }

        guesser = self.guesser
        return {
            "about": self.about,
            "lexicons": lexicon_states(self.given),
            "submodels": [state_of(each.extractor) | each.state() for each in self.submodels],
            "guesser": guesser and state_of(guesser.extractor) | guesser.state(),
        }

    @staticmethod
    def _from_state(state: dict[str, Any], version: int = 1) -> Model:
        """Pickles name this method, and those of version 1 give no version."""
        if version == 1:
            state = tagger_from_version_1(state)
        check_form(state, _FORM)
        about, given = state["about"], load_lexicons(state["lexicons"])
        check_form(about.get("tuned", []), [_TUNED_FORM], "tuned")
        check_form(about.get("adapted", []), strings, "adapted")
        try:
            TaggerOptions.among(about).resolved()
        except SettingError as error:
            raise ValueError(str(error)) from None

        def extractor_of(own: dict[str, Any]) -> Extractor:
            lexicons, language = (
                load_lexicons(own["lexicons"]),
                own["extractor"]["spelling"]["language"],
            )
            normalizer = Normalizer.from_state(own["normalizer"], language)
            return Extractor.from_state(own["extractor"], given | lexicons, normalizer)

        submodels = [
            Submodel.from_state(own, extractor_of(own), about["mode"]) for own in state["submodels"]
        ]
        stored = state["guesser"]
        guesser = None if stored is None else Guesser.from_state(stored, extractor_of(stored))
        return Model(submodels, given, about, guesser)


def _split(
    sentences: Sequence[str | list[str]], extractors: list[Extractor]
) -> tuple[Column, list[Offsets | None]]:
    tokens, offsets = [], list[Offsets | None]()
    for sentence, extractor in zip(sentences, extractors, strict=True):
        if isinstance(sentence, str):
            offsets.append(own := extractor.normalizer.tokenizer.offsets(sentence))
            tokens.append([sentence[start:end] for start, end in own])
        else:
            offsets.append(None)
            tokens.append(sentence)
    return Column.of(tokens, "tokens"), offsets
