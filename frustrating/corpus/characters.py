"""The smallest units of text: characters as readers see them, and the runs that they make."""

import regex

_SPACE = r"\s\x1c-\x1f"  # what str.split splits on
_UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ、。，！？：；（）「」"
    r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
)
_EXTENDER = r"[\p{M}\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=V}\p{GCB=T}]|\u200d\p{ExtPict}?"
# Like \X, but it never takes in a space and never looks back.
_CHARACTER = rf"(?:\p{{RI}}{{2}}|[^{_SPACE}])(?:{_EXTENDER})*+"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"

CHUNK = regex.compile(rf"[^{_SPACE}]+")
"""Text between spaces."""
CHARACTER = regex.compile(_CHARACTER)
"""A letter with its accents, or a whole emoji sequence."""
PIECE = regex.compile(rf"{_LETTER}++(?:{_LETTER}++|{_EXTENDER})*+|{_CHARACTER}", regex.V1)
"""A run of letters and digits, or any other character."""
UNSPACED = regex.compile(rf"[{_UNSPACED}]")
"""A character of a script that has no spaces between words."""
UNSPACED_RUN = regex.compile(rf"((?:[{_UNSPACED}](?:{_EXTENDER})*+)++)")
