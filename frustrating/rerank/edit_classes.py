"""C_MED: classes of the non-initial morphs, by an edit distance that knows Turkish.

A suffix changes its vowels and some consonants to suit the stem, and drops its first consonant
after another: +ya, +ye, +a and +e are all the dative. Three spellings of a morph forget more and
more of that, and the distance is a weighted sum of their plain edit distances:

    as written    ya    0.05
    harmonised    yA    0.05
    bare          A     0.9

So a substitution due to harmony costs 0.05, a dropped consonant 0.1, and any other edit 1. The
distance is divided by the longer morph's length, and clusters grow by average linkage.
"""

import re
from collections import Counter

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from frustrating.arrays import Floats
from frustrating.corpus.normalize import lower_case
from frustrating.rerank.annotation.pieces import MARK

INITIAL = "<initial>"
_WEIGHTS = (0.05, 0.05, 0.9)
_FARTHEST = 0.095  # within a cluster: just under one ordinary edit in ten letters
_MOST_CLUSTERED = 6_000  # the commonest. Clustering is quadratic, and the rest join the nearest
_MORPHS_AT_ONCE = 1_000
_HARMONY = str.maketrans("aeıiuüdtcçgğkbp", "AAHHHHDDCCKKKBB")
_DROPPED = re.compile(r"^(?:y(?=[AHDmksl])|n(?=[AHDC])|s(?=H(?:n[AHDC]|y|$))|ş(?=Ar))")


def _spellings(morph: str) -> tuple[str, str, str]:
    written = lower_case(morph.removeprefix(MARK), "turkish")
    harmonised = written.translate(_HARMONY)
    return written, harmonised, _DROPPED.sub("", harmonised)


def distances(morphs: list[str], others: list[str]) -> Floats:
    """(morphs, others)"""
    total = np.zeros((len(morphs), len(others)), np.float32)
    ours, theirs = (list(zip(*map(_spellings, each), strict=True)) for each in (morphs, others))
    for weight, rows, columns in zip(_WEIGHTS, ours, theirs, strict=True):
        total += weight * cdist(rows, columns, scorer=Levenshtein.distance, dtype=np.float32)
    lengths = [np.array(list(map(len, each[0])), np.float32) for each in (ours, theirs)]
    total /= np.maximum.outer(*lengths).clip(1)
    return total


class EditClasses:
    def __init__(self, clustered: dict[str, str]) -> None:
        self.clustered = clustered  # each morph's class, named after its commonest member
        self._known = dict(clustered)

    @staticmethod
    def learn(counts: Counter[str]) -> EditClasses:
        from scipy.cluster.hierarchy import fcluster, linkage
        from scipy.spatial.distance import squareform

        morphs = sorted(counts, key=lambda morph: (-counts[morph], morph))[:_MOST_CLUSTERED]
        if len(morphs) < 2:
            return EditClasses({morph: morph for morph in morphs})
        tree = linkage(squareform(distances(morphs, morphs), checks=False), "average")
        names: dict[int, str] = {}
        pairs = zip(morphs, fcluster(tree, _FARTHEST, "distance").tolist(), strict=True)
        return EditClasses({morph: names.setdefault(label, morph) for morph, label in pairs})

    def classes_of(self, morphs: list[str]) -> list[str]:
        """A new morph joins the nearest clustered one or, if none is near, stands for itself."""
        new = [morph for morph in dict.fromkeys(morphs) if morph not in self._known]
        clustered = list(self.clustered)
        for start in range(0, len(new) if clustered else 0, _MORPHS_AT_ONCE):
            run = new[start : start + _MORPHS_AT_ONCE]
            for morph, row in zip(run, distances(run, clustered), strict=True):
                is_near = row.min() <= _FARTHEST
                self._known[morph] = self.clustered[clustered[row.argmin()]] if is_near else morph
        return [self._known.get(morph, morph) for morph in morphs]
