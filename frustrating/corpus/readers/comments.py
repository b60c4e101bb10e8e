"""The comments above a sentence in columns, some of which are its fields."""

import re

DOCUMENT_START = "-DOCSTART-"

_FIELD = re.compile(r"#?\s*(\w[\w.:-]*?(?: id)?)(?: ?= ?|: )(.*)")
_OF_ONE_SENTENCE = re.compile(r"sent_id|text|translit|newpar")


def comment_fields(line: str) -> dict[str, str]:
    """`# name = value`, or several such with tabs between them."""
    matches = map(_FIELD.match, line.split("\t"))
    return {match[1]: match[2].strip() for match in matches if match}


class Comments:
    """As in CoNLL-U, the fields that come with `# newdoc` hold until the next one."""

    def __init__(self) -> None:
        self._document: dict[str, str] = {}
        self._sentence: dict[str, str] = {}
        self._starts_document = False

    def add(self, line: str) -> None:
        self._starts_document |= line.lstrip("# ").startswith("newdoc")
        self._sentence |= comment_fields(line)

    def take(self) -> dict[str, str]:
        """The fields of the sentence that comes next."""
        own, self._sentence = self._sentence, {}
        if self._starts_document:
            self._starts_document = False
            self._document = {name: own[name] for name in own if not _OF_ONE_SENTENCE.match(name)}
        return self._document | own
