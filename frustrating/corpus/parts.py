"""The names that the train, dev and test parts go by."""

PARTS = ("train", "dev", "test")
UNSPLIT = "all"

_NAMES = {
    **dict.fromkeys(("train", "training", "trainset"), "train"),
    **dict.fromkeys(("dev", "devel", "devset", "val", "valid", "eval"), "dev"),
    **dict.fromkeys(("validate", "validation"), "dev"),
    **dict.fromkeys(("test", "testing", "testset"), "test"),
    **{"testa": "dev", "testb": "test"},  # CoNLL-2003's
}


def part_named(word: object) -> str | None:
    return _NAMES.get(word.strip().lower()) if isinstance(word, str) else None
