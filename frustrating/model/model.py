"""A tagger: everything needed to go from raw text to slots, in one file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from frustrating.corpus.tokenizers import Offsets
from frustrating.errors import SettingError
from frustrating.extras import neural
from frustrating.features.extractor import Extractor
from frustrating.features.lexicons import Lexicons
from frustrating.features.normalizer import Normalizer
from frustrating.files import PathLike
from frustrating.model.archive import pack, read_archive, write_archive
from frustrating.model.decoding import Analysis
from frustrating.model.labeller import Labeller
from frustrating.model.predictor import Part, Predictor
from frustrating.model.recipe import Recipe
from frustrating.stored import NUMBER, check_form, strings

_FORM = {"about": {"version": str, "data": {"sentences": int, "tokens": int, "hash": str}}}
_TUNED_FORM = {"domains": strings, "c2": NUMBER, "c2_domain": NUMBER | None}
_NORMALIZER_FORMS = {
    "vocabulary": {"words": strings, "n_repeated": int},
    "marks": [(str, str, str)],
}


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
    training_step = "iteration"  # what its outcomes count

    def __init__(
        self,
        parts: Sequence[Part[Extractor]],
        given: Lexicons,
        about: dict[str, Any],
    ) -> None:
        """All the parts share the lexicons that the user has `given`.
        `about` records the settings and the training data."""
        super().__init__(parts)
        self.given, self.about = given, about

    @property
    def n_weights(self) -> int:
        return sum(len(part.labeller.weights.values) for part in self.parts)

    def use_device(self, device: str | None) -> None:
        """Where to tag. `None` leaves the choice to the model."""
        if device is not None:
            raise SettingError("--device is an option of the LSTM modes, and this model is a CRF.")

    def save(self, path: PathLike) -> None:
        write_archive(path, pack("tagger", self._state()))

    @staticmethod
    def load(path: PathLike) -> "Model":
        return read_archive(path, "tagger", Model._from_state)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model._from_state, (self._state(),)

    def _state(self) -> dict[str, Any]:
        parts = [
            {
                **part.encoder.normalizer.state(),
                "lexicons": part.encoder.lexicons.state(besides=self.given),
                "extractor": part.encoder.state(),
                "crf": part.labeller.state(),
            }
            for part in self.parts
        ]
        return {"about": self.about, "lexicons": self.given.state(), "parts": parts}

    @staticmethod
    def _from_state(state: dict[str, Any]) -> "Model":
        if "networks" in state:
            return cast(Model, neural("model").NeuralModel.from_state(state))
        check_form(state, _FORM)
        Recipe.check_summary(state["about"])
        check_form(state["about"].get("tuned", []), [_TUNED_FORM], "tuned")
        given = Lexicons.from_state(state["lexicons"])
        parts = []
        for part in state["parts"]:
            for name, form in _NORMALIZER_FORMS.items():
                if part.get(name) is not None:
                    check_form(part[name], form, name)
            lexicons = given.joined(Lexicons.from_state(part["lexicons"]))
            normalizer = Normalizer.from_state(part, part["extractor"]["spelling"]["language"])
            extractor = Extractor.from_state(part["extractor"], lexicons, normalizer)
            parts.append(Part(extractor, Labeller.from_state(part["crf"], extractor.n_attributes)))
        return Model(parts, given, state["about"])
