"""A tagger: everything needed to go from raw text to slots, in one file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from frustrating.adaptation import MODES
from frustrating.corpus.tokenizers import Offsets
from frustrating.errors import SettingError
from frustrating.features.extractor import Extractor
from frustrating.features.normalizer import Normalizer
from frustrating.features.registry import lexicon_states, load_lexicons
from frustrating.features.sources import Lexicons
from frustrating.files import PathLike
from frustrating.model.archive import FORMAT_VERSION, pack, read_archive, write_archive
from frustrating.model.decoding import Analysis
from frustrating.model.migrations import tagger_from_version_1
from frustrating.model.predictor import Predictor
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


class Model(Predictor[Extractor]):
    def __init__(
        self, submodels: Sequence[Submodel[Extractor]], given: Lexicons, about: dict[str, Any]
    ) -> None:
        """The submodels share the lexicons that the user has `given`. `about` records the options
        and the training data."""
        super().__init__(submodels)
        self.given, self.about = given, about

    def split(self, text: str, domain: str | None, sentence: int = 0) -> Offsets:
        """Where the text's tokens are, if it is split as the training data was."""
        extractor = self.submodels[self.route(domain, sentence).submodel].encoder
        return extractor.normalizer.tokenizer.offsets(text)

    def use_device(self, device: str | None) -> None:
        """Where to tag. `None` leaves the choice to the model."""
        for submodel in self.submodels:
            submodel.scorer.use_device(device)

    def save(self, path: PathLike) -> None:
        write_archive(path, pack("tagger", self._state()))

    @staticmethod
    def load(path: PathLike) -> "Model":
        return read_archive(path, "tagger", Model._from_state)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model._from_state, (self._state(), FORMAT_VERSION)

    def _state(self) -> dict[str, Any]:
        def state_of(submodel: Submodel[Extractor]) -> dict[str, Any]:
            extractor = submodel.encoder
            learned = {
                name: each for name, each in extractor.lexicons.items() if name not in self.given
            }
            return {
                "normalizer": extractor.normalizer.state(),
                "lexicons": lexicon_states(learned),
                "extractor": extractor.state(),
                **submodel.state(),
            }

        submodels = list(map(state_of, self.submodels))
        return {"about": self.about, "lexicons": lexicon_states(self.given), "submodels": submodels}

    @staticmethod
    def _from_state(state: dict[str, Any], version: int = 1) -> "Model":
        """Pickles name this method, and those of version 1 give no version."""
        if version == 1:
            state = tagger_from_version_1(state)
        check_form(state, _FORM)
        about, given, submodels = state["about"], load_lexicons(state["lexicons"]), []
        check_form(about.get("tuned", []), [_TUNED_FORM], "tuned")
        try:
            TaggerOptions.among(about).resolved()
        except SettingError as error:
            raise ValueError(str(error)) from None
        for own in state["submodels"]:
            lexicons = given | load_lexicons(own["lexicons"])
            language = own["extractor"]["spelling"]["language"]
            normalizer = Normalizer.from_state(own["normalizer"], language)
            extractor = Extractor.from_state(own["extractor"], lexicons, normalizer)
            submodels.append(Submodel.from_state(own, extractor, about["mode"]))
        return Model(submodels, given, about)
