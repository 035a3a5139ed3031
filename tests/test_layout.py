"""The source is laid out as the architecture page says."""

import ast
import re
import subprocess
import sys
from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src" / "holovoice"
PAGE = (ROOT / "docs" / "architecture.md").read_text("utf-8")
ENTRY_POINTS = dict(re.findall(r"^\| `([\w/]+)` \| .*? \| `(.*?)` \|", PAGE, re.MULTILINE))
MAX_MODULES = 15


@cache
def modules():
    return {
        path.relative_to(SOURCE).with_suffix("").parts: ast.parse(path.read_bytes()) for path in SOURCE.rglob("*.py")
    }


def imports_between_siblings():
    """Each import, as the paths of the two children of the deepest folder that holds both of its ends."""
    for importer, tree in modules().items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("holovoice"):
                for name in node.names:
                    imported = (*node.module.split(".")[1:], name.name)
                    depth = next(i for i, (a, b) in enumerate(zip(importer, imported, strict=False), 1) if a != b)
                    yield "/".join(importer[:depth]), "/".join(imported[:depth])


def test_the_map_has_every_folder_and_names_only_files_that_exist():
    assert sorted(ENTRY_POINTS) == sorted("/".join(path[:-1]) for path in modules() if path[1:][-1:] == ("__init__",))
    steps = re.findall(r"^\| \d+ \| `(.*?)`", PAGE, re.MULTILINE)
    files = [*steps, *(f"{folder}/{file}" for folder, file in ENTRY_POINTS.items())]
    assert steps and [each for each in files if not (SOURCE / each).is_file()] == []


def test_imports_point_down_the_map():
    order = list(ENTRY_POINTS)
    between_folders = {(a, b) for a, b in imports_between_siblings() if a in order and b in order}
    assert ("runtime/session/dialogue", "runtime/session/scene") in between_folders
    assert [(a, b) for a, b in between_folders if order.index(a) > order.index(b)] == []


def test_no_folder_has_a_cycle_of_imports():
    graph = defaultdict(set)
    for importer, imported in imports_between_siblings():
        graph[importer].add(imported)
    order = list(TopologicalSorter(graph).static_order())  # raises on a cycle
    assert order.index("runtime/session/turns") < order.index("runtime/session/_session")


def test_no_folder_is_crowded():
    sizes = {folder: len(list((SOURCE / folder).glob("_[!_]*.py"))) for folder in ENTRY_POINTS}
    assert {folder: size for folder, size in sizes.items() if size > MAX_MODULES} == {}


def test_every_module_and_class_says_what_it_is():
    silent = [
        (path, getattr(node, "name", ""))
        for path, tree in modules().items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Module | ast.ClassDef) and not ast.get_docstring(node)
    ]
    assert silent == []


def test_the_client_loads_neither_onnx_runtime_nor_the_server():
    script = "import sys; from holovoice import Client; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "holovoice.holo_bridge._client" in loaded
    heavy = ("onnxruntime", "holovoice.holo_bridge.server", "holovoice.runtime", "holovoice.models")
    assert [name for name in loaded if name.startswith(heavy)] == []
