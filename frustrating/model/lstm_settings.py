"""The settings of an LSTM tagger. They can be checked and stored without PyTorch."""

from dataclasses import dataclass

from frustrating.crf.settings import non_negative, whole_number
from frustrating.errors import SettingError
from frustrating.limits import MAX_HIDDEN_SIZE


@dataclass(frozen=True)
class LSTMSettings:
    # Users' options
    epochs: int | None = None  # at most
    hidden_size: int = 100  # of one LSTM, in one direction
    dropout: float = 0.5  # of the embeddings and of the LSTMs' outputs
    learning_rate: float = 3e-3
    batch_size: int = 32  # sentences
    seed: int = 0
    # The rest of a recipe
    directions: int = 2
    crf_layer: bool = True  # or else a softmax at each token
    bias: bool = True  # of each domain, for each label
    extra_width: int = 78  # of an embedding, beyond the word's vector
    word_dropout: float = 0.2  # the chance that a token is blanked
    rarity: float = 1.0  # an attribute seen n times is hidden with chance rarity / (rarity + n)
    averaging: float = 0.8  # the share of the averaged weights that each check keeps
    patience: int = 5  # checks without a better dev score, before training stops

    def __post_init__(self) -> None:
        for name in ("epochs", "hidden_size", "batch_size", "seed"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, whole_number(name, value, int(name != "seed")))
        for name in ("dropout", "learning_rate"):
            object.__setattr__(self, name, non_negative(name, getattr(self, name)))
        if self.dropout >= 1:
            raise SettingError(f"dropout must be below 1, not {self.dropout:g}.")
        if not 0 < self.learning_rate <= 1:
            raise SettingError(
                f"learning_rate must be above 0 and at most 1, not {self.learning_rate:g}."
            )
        if self.hidden_size > MAX_HIDDEN_SIZE:
            raise SettingError(f"hidden_size can be {MAX_HIDDEN_SIZE:,} at most.")


PAPER_LSTM = LSTMSettings(
    hidden_size=100,
    dropout=0.5,
    learning_rate=2e-4,
    batch_size=128,
    directions=1,
    crf_layer=False,
    bias=False,
    extra_width=0,
    word_dropout=0.0,
    rarity=0.0,
    averaging=0.0,
    patience=15,
)
