"""How the training data is cut up. It depends on the data alone, never on the number of cores."""

from typing import NamedTuple

import numpy as np

from frustrating.arrays import Bools, Ints, group_by, positions_of
from frustrating.crf.problem import Problem, View

# A larger share has more work in common between its tokens; a smaller one spreads over more cores.
_TOKENS = (24_000, 250_000)
_SHARES_WANTED = 32


class Share(NamedTuple):
    view: View
    sentences: Ints  # longest first, so that sentences side by side need little padding
    partial: Bools  # (sentences,): some token's label is left open

    def gold(self, problem: Problem) -> tuple[Ints, Ints, Bools]:
        """Each token's row of `allowed`, the sentences' starts, and which tokens follow another."""
        tokens, starts = positions_of(problem.starts, self.sentences)
        follows = np.ones(len(tokens), bool)
        follows[starts[:-1]] = False
        return problem.gold[tokens], starts, follows


def share_out(problem: Problem) -> list[Share]:
    lengths, partial = np.diff(problem.starts), problem.partly_labelled()
    most_tokens = np.clip(lengths.sum() // _SHARES_WANTED, *_TOKENS)
    shares = []
    groups = group_by(problem.view_ids, len(problem.views))
    for view, members in zip(problem.views, groups, strict=True):
        sentences = members[np.argsort(-lengths[members], kind="stable")]
        size = lengths[sentences].sum()
        count = -(-size // most_tokens)
        count += count % 2 * (count > 1)  # an odd one out would leave a core idle
        cuts = np.searchsorted(
            lengths[sentences].cumsum(), np.arange(1, count) * size // max(count, 1)
        )
        shares += [
            Share(view, part, partial[part]) for part in np.split(sentences, cuts) if len(part)
        ]
    return shares
