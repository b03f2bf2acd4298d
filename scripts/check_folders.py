#!/usr/bin/env python3
"""Fails if folders include each other, directly or in a circle, or if a part includes one that it may not use.

Usage: scripts/check_folders.py [ROOT]
"""

import graphlib
import itertools
import re
import sys
from collections import defaultdict
from pathlib import Path

# The parts of the product, and the others that each may include. Tests, samples and benchmarks may include any.
MAY_USE: dict[str, set[str]] = {
    "optimizer": set(),
    "core": {"optimizer"},
    "layer": {"core", "optimizer"},
    "cli": {"core", "optimizer"},
    "manifest": {"core", "optimizer"},
}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def find_sources(root: Path) -> set[Path]:
    parts = [part for part in root.iterdir() if part.name != "build" and not part.name.startswith(".")]
    return {path.relative_to(root) for part in parts for path in part.rglob("*") if path.suffix in (".h", ".cpp")}


def resolve(name: str, source: Path, sources: set[Path]) -> Path | None:
    """The project's file that an include names: from a folder above the source, or else from any include folder."""
    for folder in source.parents:
        candidate = Path("/", folder, name).resolve().relative_to("/")
        if candidate in sources:
            return candidate
    endings = sorted(path for path in sources if "/" in name and path.as_posix().endswith("/" + name))
    return endings[0] if endings else None


def find_faults(root: Path) -> list[str]:
    sources = find_sources(root)
    faults: list[str] = []
    uses: defaultdict[Path, dict[Path, str]] = defaultdict(dict)  # with one example of each use
    for source in sorted(sources):
        for name in INCLUDE.findall((root / source).read_text(encoding="utf-8")):
            header = resolve(name, source, sources)
            if header is None or header.parent == source.parent:
                continue
            example = f"{source} includes {header}"
            uses[source.parent].setdefault(header.parent, example)
            part, used = source.parts[0], header.parts[0]
            if part in MAY_USE and used != part and used not in MAY_USE[part]:
                faults.append(f"{part}/ may not use {used}/, but {example}")
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        circle: list[Path] = error.args[1]
        examples = [uses[user][used] for used, user in itertools.pairwise(circle)]
        faults.append("folders include each other:\n  " + "\n  ".join(examples))
    return faults


def main() -> int:
    faults = find_faults(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent)
    for fault in faults:
        print(f"check_folders: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
