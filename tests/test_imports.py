"""The package's layers, as docs/architecture.md gives them."""

import ast
from collections import defaultdict
from pathlib import Path

import pytest

import frustrating

# Each imports only from those before it. The modules at the top level come before them all.
LAYERS = [
    "kernels",
    "options",
    "corpus",
    "clusters",
    "features",
    "crf",
    "model",
    "evaluation",
    "reports",
    "training",
    "neural",
    "experiments",
    "rerank",
    "estimators",
    "cli",
]
ROOT = Path(frustrating.__file__).parent
MODULES = {
    path.relative_to(ROOT): ast.parse(path.read_text("utf-8"))
    for path in sorted(ROOT.rglob("*.py"))
}


def imported_names(node):
    """Dotted names of all that is imported at run time, inside functions too."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert node.level == 0, "A relative import would escape these tests."
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    is_for_types = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    for child in node.orelse if is_for_types else ast.iter_child_nodes(node):
        yield from imported_names(child)


def importers_of(package):
    return {
        path
        for path, tree in MODULES.items()
        if any(f"{name}.".startswith(f"{package}.") for name in imported_names(tree))
    }


def test_every_package_is_a_layer():
    assert {path.parts[0] for path in MODULES if len(path.parts) > 1} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_is_imported_only_by_itself_and_later_ones(layer):
    allowed = [*LAYERS[LAYERS.index(layer) :], "__main__.py"]
    assert not {p for p in importers_of(f"frustrating.{layer}") if p.parts[0] not in allowed}


def test_only_neural_imports_torch():
    assert {path.parts[0] for path in importers_of("torch")} == {"neural"}


@pytest.mark.parametrize(
    ("layer", "other"),
    [("rerank", "training"), ("rerank", "experiments"), ("reports", "model")],
)
def test_layers_that_stay_apart(layer, other):
    assert not {path for path in importers_of(f"frustrating.{other}") if path.parts[0] == layer}


def test_no_class_name_is_defined_twice():
    files = defaultdict(list)
    for path, tree in MODULES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                files[node.name].append(str(path))
    assert not {name: paths for name, paths in files.items() if len(paths) > 1}
