"""The references, costs and parses that lie in a folder beside the lists, told by their names."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from rapidfuzz.distance import Prefix

from frustrating.corpus.folders import DataFile, candidate_files, parts_by_name
from frustrating.corpus.readers.formats import plain_path
from frustrating.files import PathLike

_REFERENCES = r"(?<![a-z])ref(?:erence)?s?(?![a-z])"
_ROLES = {
    "conllu": r"\.conllu$",
    "acoustic_costs": r"(?<![a-z])(?:ac|am|acoustic)[\W_]?costs?(?![a-z])|^acwt$",
    "lm_costs": r"(?<![a-z])(?:lm|graph)[\W_]?costs?(?![a-z])|^lmwt(?:\.withlm)?$",
    "other_costs": r"^(?:lmwt|acwt)\.",  # what Kaldi's rescoring scripts add, such as lmwt.rnn
    "references": rf"{_REFERENCES}|\.trn$",
    # What else Kaldi keeps in a data or N-best folder.
    "unused": r"^(?:ali|words|words\.txt|segments|num_jobs|\w+\.scp|(?:utt|spk|reco)2\w+)$",
}


class Companions:
    def __init__(self, path: Path, named: Iterable[PathLike]) -> None:
        """The files that options have `named` hold no lists, whatever they are called."""
        files = candidate_files(path) if os.path.isdir(path) else []
        self.roles = {file: role for file in files if (role := _role_of(file))}
        taken = set(map(os.path.realpath, named))
        self.roles |= {file: "named" for file in files if os.path.realpath(file) in taken}
        # Kaldi calls its references "text", but some recipes give that name to the hypotheses.
        others = [file for file in files if file not in self.roles]
        texts = [file for file in others if plain_path(file).name == "text"]
        if len(texts) < len(others):
            self.roles |= dict.fromkeys(texts, "references")
        self._parts = parts_by_name(path, list(self.roles))

    def of(self, lists: DataFile, role: str) -> tuple[Path, ...]:
        """The files in that role whose paths are most like the lists', and not of another part."""
        likeness = {
            file: (
                not _may_be_output(file),
                part is not None,
                Prefix.similarity(str(file), str(lists.path)),
            )
            for file, part in self._parts.items()
            if self.roles[file] == role and (part is None or lists.part in (None, part))
        }
        most = max(likeness.values(), default=None)
        return tuple(file for file in likeness if likeness[file] == most)


def _may_be_output(file: Path) -> bool:
    """Hypotheses are written as trn too, by `apply` among others."""
    name = plain_path(file).name.lower()
    return name.endswith(".trn") and not re.search(_REFERENCES, name)


def _role_of(file: Path) -> str | None:
    name = plain_path(file).name.lower()
    if name.endswith((".jsonl", ".json", ".nbest")):  # such as train_with_refs.jsonl
        return None
    return next((role for role, pattern in _ROLES.items() if re.search(pattern, name)), None)
