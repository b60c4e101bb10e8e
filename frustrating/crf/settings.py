"""The settings of a training run. Those that CRFsuite has keep its names and defaults."""

from dataclasses import dataclass

from frustrating.options import boolean, non_negative, whole_number


@dataclass(frozen=True)
class CRFSettings:
    """The loss is the summed negative log-likelihood + c1 ‖w‖₁ + c2 ‖w‖²."""

    c1: float = 0.0
    c2: float = 1.0
    c2_domain: float | None = None  # for every block but the first, if it is not c2
    max_iterations: int | None = None
    num_memories: int = 6
    epsilon: float = 1e-5  # stop when ‖gradient‖ / max(1, ‖w‖) is this small,
    delta: float = 1e-5  # or when the loss falls by less than this share of itself
    period: int = 10  # over this many iterations
    soft_limit: int | None = None  # from this iteration on, a much larger fall is asked for
    max_linesearch: int = 20
    min_freq: float = 0.0
    all_possible_states: bool = False
    all_possible_transitions: bool = False

    def __post_init__(self) -> None:
        for name in ("c1", "c2", "c2_domain", "epsilon", "delta", "min_freq"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, non_negative(name, value))
        for name in ("max_iterations", "num_memories", "period", "max_linesearch"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, whole_number(name, value, int(name != "period")))
        for name in ("all_possible_states", "all_possible_transitions"):
            object.__setattr__(self, name, boolean(name, getattr(self, name)))
