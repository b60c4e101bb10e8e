"""YAML as the safe loader's nodes, which know their lines and keep `no` and `1.0` as strings."""

from typing import TYPE_CHECKING

from frustrating.corpus.readers.record import InputFile

if TYPE_CHECKING:
    from yaml import Node


def read_documents(source: InputFile) -> list["Node"]:
    import yaml

    text = "".join(f"{line}\n" for _, line in source.lines)
    try:
        return list(yaml.compose_all(text, yaml.SafeLoader))
    except yaml.MarkedYAMLError as error:
        line, problem = error.problem_mark.line + 1 if error.problem_mark else 1, error.problem
    except yaml.reader.ReaderError as error:
        line, problem = text.count("\n", 0, error.position) + 1, error.reason
    except RecursionError:
        line, problem = 1, "it is too deeply nested"
    raise source.error(line, f"This is not valid YAML: {problem}.")


def line_of(node: "Node") -> int:
    return int(node.start_mark.line) + 1


def is_mapping(node: "Node") -> bool:
    return node.tag.endswith(":map") and isinstance(node.value, list)


def mapping(source: InputFile, node: "Node") -> dict[str, "Node"]:
    if not is_mapping(node):
        raise source.error(line_of(node), "Expected 'name: value' here.")
    entries: dict[str, Node] = {}
    for key, value in node.value:
        if entries.setdefault(string(source, key), value) is not value:
            raise source.error(line_of(key), f"{key.value!r} is given twice.")
    return entries


def sequence(source: InputFile, node: "Node | None") -> list["Node"]:
    """A key that is absent, or has nothing after it, has no items."""
    if node is None or node.tag.endswith(":null"):
        return []
    if not node.tag.endswith(":seq"):
        raise source.error(line_of(node), "Expected a list here, with '- ' before each item.")
    return list(node.value)


def string(source: InputFile, node: "Node") -> str:
    if not isinstance(node.value, str):
        raise source.error(line_of(node), "Expected text here. Put it in quotation marks.")
    return node.value
