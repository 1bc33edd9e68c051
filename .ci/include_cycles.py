#!/usr/bin/env python3
"""include_cycles.py [--modules]: fails if the includes of src/ and include/ lead in a circle.

It looks between folders, or with --modules between files; a .c file and its header count as one.
"""

import itertools
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath

import graphlib

INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*"([^"]+)"', re.MULTILINE)
Include = tuple[PurePath, PurePath]


def includes(root: Path) -> Iterator[Include]:
    """Both ends are named as an #include would name them, so src/common is include/common."""
    for top in (root / "src", root / "include"):
        for path in sorted(top.rglob("*.[ch]")):
            for name in INCLUDE.findall(path.read_bytes()):
                beside = path.parent / name.decode()
                header = beside.resolve().relative_to(top.resolve()) if beside.exists() else None
                yield path.relative_to(top), header or PurePath(name.decode())


def cycles(edges: list[Include], node: Callable[[PurePath], PurePath]) -> Iterator[list[Include]]:
    """Each as one include for each of its steps. No two share their first step."""
    graph: dict[PurePath, dict[PurePath, Include]] = defaultdict(dict)
    for source, header in edges:
        if node(source) != node(header):
            graph[node(source)].setdefault(node(header), (source, header))
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            ring = error.args[1][::-1]
            yield [graph[here][there] for here, there in itertools.pairwise(ring)]
            del graph[ring[0]][ring[1]]
        else:
            return


def main() -> int:
    between_modules = sys.argv[1:] == ["--modules"]
    node = (lambda path: path.with_suffix("")) if between_modules else (lambda path: path.parent)
    found = list(cycles(list(includes(Path())), node))
    for cycle in found:
        print(f"an include cycle between {'modules' if between_modules else 'folders'}:")
        for source, header in cycle:
            print(f"  {source} includes {header}")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
