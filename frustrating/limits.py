"""Sizes past which input is refused. Each is far above what real data needs."""

MAX_SENTENCE_TOKENS = 1_000_000
MAX_LINE_BYTES = 256 << 20
MAX_LABELS = 2_000
MAX_TEMPLATES = 5_000
MAX_OFFSET = 100
MAX_N_BEST = 10_000
MAX_HYPOTHESIS_TOKENS = 10_000
MAX_MODEL_BYTES = 8 << 30
