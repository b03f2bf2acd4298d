"""Writes which versions, extensions and features provide each structure, value and SPIR-V capability.

Usage: generate_providers.py VK_XML SPIRV_GRAMMAR OUTPUT
"""

import json
import sys
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from pathlib import Path

from generate_structures import Registry, for_vulkan

Row = tuple[str, int, str]

FIRST_EXTENSION_VALUE = 1_000_000_000
VALUES_PER_EXTENSION = 1000


def version_name(number: str) -> str:
    return f"Vulkan {number}"


def value_of(entry: ET.Element, extension_number: str) -> int | None:
    if entry.get("bitpos"):
        return 1 << int(entry.get("bitpos", ""))
    if not entry.get("offset") or entry.get("dir"):
        return None
    block = int(entry.get("extnumber", extension_number)) - 1
    return FIRST_EXTENSION_VALUE + block * VALUES_PER_EXTENSION + int(entry.get("offset", ""))


def api_rows(root: ET.Element, registry: Registry) -> Iterator[Row]:
    parts = [(version_name(part.get("number", "")), part) for part in root.findall("feature") if for_vulkan(part)]
    parts += [(part.get("name", ""), part) for part in root.findall("extensions/*") if for_vulkan(part, "supported")]
    values = {
        entry.get("name"): value
        for _, part in parts
        for entry in part.findall("require/enum[@extends]")
        if (value := value_of(entry, part.get("number", ""))) is not None
    }
    types = registry.value_types()
    for provider, part in parts:
        for entry in part.findall("require/type"):
            name = registry.resolve(entry.get("name", ""))
            if registry.rows.get(name):
                yield name, 0, provider
        for entry in part.findall("require/enum[@extends]"):
            name, value = registry.resolve(entry.get("extends", "")), values.get(entry.get("alias", entry.get("name")))
            if name in types and value is not None:
                yield name, value, provider


def capability_rows(root: ET.Element, grammar: Path) -> Iterator[Row]:
    kinds = json.loads(grammar.read_text(encoding="utf-8"))["operand_kinds"]
    numbers = {
        name: entry["value"]
        for kind in kinds
        if kind["kind"] == "Capability"
        for entry in kind["enumerants"]
        for name in [entry["enumerant"], *entry.get("aliases", [])]
    }
    for capability in root.findall("spirvcapabilities/*"):
        for way in capability.findall("enable") if capability.get("name") in numbers else []:
            version = version_name(".".join(way.get("version", "").split("_")[-2:]))
            provider = way.get("feature") or way.get("extension") or way.get("value") or version
            yield "Capability", numbers[capability.get("name")], provider


def main() -> None:
    root = ET.parse(sys.argv[1]).getroot()
    registry = Registry(sys.argv[1])
    registry.add_roots()
    rows = sorted({*api_rows(root, registry), *capability_rows(root, Path(sys.argv[2]))})
    lines = [f"constexpr std::array<Provision, {len(rows)}> kProvisions = {{{{"]
    lines += [f'    {{"{subject}", {value}U, "{provider}"}},' for subject, value, provider in rows]
    Path(sys.argv[3]).write_text("\n".join([*lines, "}};", ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
