"""The train, dev and test parts: their names, and holding out a test part where data has none."""

from hashlib import blake2b

import numpy as np

from frustrating.arrays import Bools, Ints, group_by
from frustrating.corpus.column import Column, code
from frustrating.corpus.corpus import Corpus, sentence_keys
from frustrating.corpus.normalize import lower_case
from frustrating.errors import DataError, SettingError

PARTS = ("train", "dev", "test")
UNSPLIT = "all"

_PART_NAMES = {
    **dict.fromkeys(("train", "training", "trainset"), "train"),
    **dict.fromkeys(("dev", "devel", "devset", "val", "valid", "eval"), "dev"),
    **dict.fromkeys(("validate", "validation"), "dev"),
    **dict.fromkeys(("test", "testing", "testset"), "test"),
    **{"testa": "dev", "testb": "test"},  # CoNLL-2003's
}


def part_named(word: object) -> str | None:
    return _PART_NAMES.get(word.strip().lower()) if isinstance(word, str) else None


def sentence_groups(tokens: Column) -> tuple[list[bytes], Ints]:
    """The distinct sentences, ignoring case, as keys; and each sentence's index among them."""
    folded = tokens.renamed(map(lower_case, tokens.types))
    index: dict[bytes, int] = {}
    groups = [index.setdefault(key, len(index)) for key in sentence_keys([folded])]
    return list(index), np.array(groups, np.int64)


def split_corpus(corpus: Corpus, seed: int = 0, test_share: float = 0.2) -> tuple[Corpus, Corpus]:
    """The train and test parts."""
    held_out = hold_out_sentences(corpus.tokens, corpus.domains, seed, test_share)
    return corpus.take(np.flatnonzero(~held_out)), corpus.take(np.flatnonzero(held_out))


def _random_ranks(keys: list[bytes], seed: int) -> Ints:
    hashes = [blake2b(f"{seed} ".encode() + key, digest_size=8).digest() for key in keys]
    return np.frombuffer(b"".join(hashes), ">u8")


def deal_into_folds(tokens: Column, domains: list[str], n_folds: int, seed: int) -> Ints:
    """Each sentence's fold. Repeats share one, and each domain is spread over them all."""
    keys, groups = sentence_groups(tokens)
    if len(keys) < n_folds:
        raise DataError(f"There are too few different sentences ({len(keys)}) for {n_folds} folds.")
    owners = np.zeros(len(keys), int)
    np.maximum.at(owners, groups, code(domains)[1])
    return np.argsort(np.lexsort((_random_ranks(keys, seed), owners)))[groups] % n_folds


def hold_out_sentences(tokens: Column, domains: list[str], seed: int, test_share: float) -> Bools:
    """Which sentences to test on: about `test_share` of each domain.

    Repeats of a sentence stay on one side, and every domain keeps a sentence to train on. The
    order of the sentences plays no part.
    """
    if not 0 < test_share < 1:
        raise SettingError(f"The test share must be between 0 and 1, not {test_share}.")
    keys, groups = sentence_groups(tokens)
    ranks = _random_ranks(keys, seed)
    names, domain_ids = code(domains)
    in_test, settled = np.zeros(len(keys), bool), np.zeros(len(keys), bool)
    # Small domains choose first: a large one can make up for sentences that they share.
    for sentences in sorted(group_by(domain_ids, len(names)), key=len):
        own, sizes = np.unique(groups[sentences], return_counts=True)
        wanted = max(round(test_share * len(sentences)), 1) - int(sizes[in_test[own]].sum())
        order = np.argsort(ranks[own], kind="stable")
        free = order[~settled[own[order]]]
        if not (settled[own] & ~in_test[own]).any():
            if not len(free) and len(own):
                in_test[own[order[0]]] = False
            free = free[:-1]
        for group, size in zip(own[free].tolist(), sizes[free].tolist(), strict=True):
            if wanted <= 0:
                break
            if size <= 2 * wanted:  # taking it comes nearer to the share than leaving it
                in_test[group] = True
                wanted -= size
        if len(free) and not in_test[own].any():
            in_test[own[free[np.argmin(sizes[free])]]] = True
        settled[own] = True
    if not in_test.any():
        raise DataError(
            f"There are too few different sentences ({len(keys)}) to hold some out for testing. "
            "Add more, or give the data train and test parts."
        )
    return in_test[groups]
