"""The CRFsuite engine, which gets the same integer-coded problem and gives back the same weights.

Attributes and labels go in as numbers, so no odd character can trouble it. Each attribute is
copied once for each block that its sentence sees, as in Daumé's paper.
"""

import math
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pycrfsuite
import sklearn_crfsuite

from frustrating.arrays import Ints, positions_of
from frustrating.crf.crfsuite_file import read_crfsuite
from frustrating.crf.problem import LIMIT_REACHED, Outcome, Problem, Weights
from frustrating.crf.settings import CRFSettings
from frustrating.errors import SettingError
from frustrating.kernels.sparse import Rows, take


class CRFsuiteEngine:
    def __init__(self, problem: Problem, options: Mapping[str, Any]) -> None:
        """`options` are arguments of `sklearn_crfsuite.CRF`, besides those in `CRFSettings`."""
        if problem.partly_labelled().any() or np.any(problem.sentence_weights % 1):
            raise SettingError(
                "CRFsuite takes neither partly labelled sentences nor fractional sentence "
                "weights. Use the native L-BFGS engine."
            )
        self._problem, self._options = problem, options
        self._n_blocks = 1 + max(int(view.blocks.max()) for view in problem.views)

    def train(
        self,
        settings: CRFSettings,
        report: Callable[[int, float], None],
        start: Weights | None = None,
    ) -> tuple[Weights, Outcome]:
        if start is not None or settings.c2_domain not in (None, settings.c2):
            raise SettingError(
                "CRFsuite has neither a warm start nor a separate penalty for domains. "
                "Use the native L-BFGS engine."
            )

        class Trainer(pycrfsuite.Trainer):  # type: ignore[misc]
            def message(self, message: str) -> None:
                if self.logparser.feed(message) == "iteration":
                    last = self.logparser.last_iteration
                    report(last["num"], last.get("loss", math.nan))

        problem = self._problem
        sentences = np.repeat(
            np.arange(len(problem.view_ids)), problem.sentence_weights.astype(int)
        )
        labels = (
            list(map(str, problem.gold[problem.starts[s] : problem.starts[s + 1]].tolist()))
            for s in sentences
        )
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.crfsuite")
            arguments = self._arguments(settings)
            crf = sklearn_crfsuite.CRF(**arguments, model_filename=str(path), trainer_cls=Trainer)
            crf.fit(self._sequences(sentences), labels)
            weights = self._read_weights(path)
        last = crf.training_log_.last_iteration or {"num": 0}
        reason = LIMIT_REACHED if last["num"] == settings.max_iterations else "CRFsuite finished"
        return weights, Outcome(last.get("loss", 0.0), last["num"], reason)

    def _arguments(self, settings: CRFSettings) -> dict[str, Any]:
        """The settings that the algorithm has."""
        takes = pycrfsuite.Trainer(self._options.get("algorithm")).params()
        arguments = {
            name: value
            for name, value in asdict(settings).items()
            if name in takes or name.startswith("all_possible")
        }
        # At 0, CRFsuite would drop each feature whose values sum to less than 0.
        return arguments | {"min_freq": settings.min_freq or -1e300} | dict(self._options)

    def _rows(self, sentences: Ints) -> Iterator[tuple[int, Rows]]:
        """Each sentence's number, and its tokens' attributes."""
        for batch in np.array_split(sentences, 1 + len(sentences) // 2000):
            rows = self._problem.features(batch).attribute_rows()
            bounds = pairwise(positions_of(self._problem.starts, batch)[1])
            for sentence, (start, end) in zip(batch.tolist(), bounds, strict=True):
                yield sentence, take(rows, np.arange(start, end))

    def _sequences(self, sentences: Ints) -> Iterator[Any]:
        problem = self._problem
        for sentence, rows in self._rows(sentences):
            blocks = problem.views[problem.view_ids[sentence]].blocks
            names = rows.indices.astype(np.int64)[:, None] * self._n_blocks + blocks
            values = np.repeat(rows.full_values(), len(blocks))
            pairs = list(zip(map(str, names.ravel().tolist()), values.tolist(), strict=True))
            items = []
            for start, end in pairwise((rows.starts * len(blocks)).tolist()):
                item: dict[str, float] = {}
                for name, value in pairs[start:end]:
                    item[name] = item.get(name, 0.0) + value
                items.append(item)
            yield pycrfsuite.ItemSequence(items)

    def _read_weights(self, path: Path) -> Weights:
        model, n_labels = read_crfsuite(path), self._problem.n_labels
        labels = np.array(model.label_names, np.int64)
        names = np.array(model.attribute_names, np.int64)[model.attributes]
        transitions = np.zeros((n_labels, n_labels))
        transitions[np.ix_(labels, labels)] = model.transitions
        return Weights.sorted(
            self._problem.n_attributes,
            *np.divmod(names, self._n_blocks),
            labels[model.labels],
            model.values,
            transitions,
        )
