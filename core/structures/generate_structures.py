"""Writes the layout of every Vulkan structure that describes a device or a pipeline, from the registry.

Usage: generate_structures.py VK_XML OUTPUT
"""

import re
import sys
import xml.etree.ElementTree as ET
from pathlib import Path

ROOTS = [
    "VkComputePipelineCreateInfo",
    "VkDescriptorSetLayoutCreateInfo",
    "VkDeviceCreateInfo",
    "VkGraphicsPipelineCreateInfo",
    "VkPipelineLayoutCreateInfo",
    "VkRayTracingPipelineCreateInfoKHR",
    "VkRayTracingPipelineCreateInfoNV",
    "VkRenderPassCreateInfo",
    "VkRenderPassCreateInfo2",
    "VkSamplerCreateInfo",
    "VkSamplerYcbcrConversionCreateInfo",
    "VkShaderCreateInfoEXT",
    "VkShaderModuleCreateInfo",
]
# Code is kept in files of its own, and layers are no part of a device.
OMITTED_MEMBERS = {"sType", "pNext", "pCode", "codeSize", "enabledLayerCount", "ppEnabledLayerNames"}
# Opaque, and of a length that only the device knows.
OMITTED_MEMBERS.add("pShaderGroupCaptureReplayHandle")
PLAIN_KINDS = {"float": "kFloat", "int32_t": "kSigned", "size_t": "kUnsigned"} | {
    f"uint{bits}_t": "kUnsigned" for bits in (8, 16, 32, 64)
}
CATEGORY_KINDS = {"enum": "kSigned", "bitmask": "kUnsigned", "basetype": "kUnsigned", "handle": "kHandle"}


class UnsupportedError(Exception):
    """The structure holds a callback, an output, an array of unknown length, or a union whose use is unknown."""


def for_vulkan(element: ET.Element, attribute: str = "api") -> bool:
    return "vulkan" in element.get(attribute, "vulkan").split(",")


def declaration_of(member: ET.Element) -> str:
    """What surrounds its type and name."""
    return (member.text or "") + "".join(part.tail or "" for part in member)


class Registry:
    def __init__(self, path: str) -> None:
        root = ET.parse(path).getroot()
        self.types = {
            entry.get("name", entry.findtext("name", "")): entry
            for entry in root.findall("types/type")
            if for_vulkan(entry)
        }
        parts = [feature for feature in root.findall("feature") if for_vulkan(feature)]
        parts += [part for part in root.findall("extensions/*") if for_vulkan(part, "supported")]
        self.declared = {
            self.resolve(entry.get("name", ""))
            for part in parts
            if not part.get("platform") and not part.get("provisional")
            for block in part.findall("require")
            if for_vulkan(block)
            for entry in block.findall("type")
        }
        self.rows: dict[str, list[str] | None] = {}

    def resolve(self, name: str) -> str:
        alias = self.types[name].get("alias") if name in self.types else None
        return self.resolve(alias) if alias else name

    def members(self, name: str) -> dict[str, ET.Element]:
        return {entry.findtext("name", ""): entry for entry in self.types[name].findall("member") if for_vulkan(entry)}

    def add(self, name: str) -> bool:
        """Adds a structure, what it points to and what may be chained to it. Gives whether it can be described."""
        if name not in self.rows:
            self.rows[name] = []
            try:
                keys = [key for key in self.members(name) if key not in OMITTED_MEMBERS]
                self.rows[name] = [row for key in keys for row in self.selected_fields(name, key)]
            except UnsupportedError:
                self.rows[name] = None
                return False
            for other, entry in self.types.items():
                if other in self.declared and name in map(self.resolve, entry.get("structextends", "").split(",")):
                    self.add(other)
        return self.rows[name] is not None

    def add_roots(self) -> None:
        for name in ROOTS:
            if not self.add(name):
                sys.exit(f"{name} cannot be described")

    def values_of(self, name: str) -> str:
        """The enumeration that holds a type's values or bits, if there is one."""
        if self.category(name) == "bitmask":
            return self.resolve(self.types[name].get("requires", self.types[name].get("bitvalues", "")))
        return name if self.category(name) == "enum" else ""

    def value_types(self) -> set[str]:
        return {
            self.values_of(self.resolve(member.findtext("type", "")))
            for name, rows in self.rows.items()
            if rows
            for key, member in self.members(name).items()
            if key not in OMITTED_MEMBERS
        }

    def category(self, name: str) -> str:
        return self.types[name].get("category", "") if name in self.types else ""

    def is_plain_union(self, name: str) -> bool:
        """Whether it holds only numbers, so that its bytes say everything, whichever member is in use."""
        return self.category(name) == "union" and all(
            member.findtext("type") in PLAIN_KINDS and "*" not in declaration_of(member)
            for member in self.members(name).values()
        )

    def selected_fields(self, owner: str, name: str) -> list[str]:
        """A member of a union has a row for each value that selects it."""
        row = self.field(owner, name)
        if self.category(owner) != "union":
            return [row]
        return [f"{row}, .selection = {value}" for value in self.members(owner)[name].get("selection", "").split(",") if value]

    def kind(self, element: str, pointers: int, selector: str | None) -> str:
        category = self.category(element)
        if category == "struct" and self.add(element):
            return "kStructure"
        if category == "union" and selector and not pointers and self.add(element):
            return "kUnion"
        if element in ("char", "void") and pointers:
            return "kString" if element == "char" else "kBytes"
        if element in PLAIN_KINDS or category in CATEGORY_KINDS:
            return PLAIN_KINDS.get(element) or CATEGORY_KINDS[category]
        raise UnsupportedError

    def field(self, owner: str, name: str) -> str:
        member = self.members(owner)[name]
        declaration = declaration_of(member)
        element = self.resolve(member.findtext("type", ""))
        pointers = declaration.count("*")
        if ":" in declaration or (pointers and "const" not in declaration):
            raise UnsupportedError
        place = f"offsetof({owner}, {name})"
        selector = member.get("selector")
        if not selector and not pointers and self.is_plain_union(element):
            size = f"sizeof({owner}::{name})"
            return f'.name = "{name}", .kind = kBytes, .offset = {place}, .size = 1, .form = kArray, .count = {size}'
        kind = self.kind(element, pointers, selector)
        if kind == "kString":
            element, pointers = "const char*", pointers - 1
        size = "1" if kind == "kBytes" else f"sizeof({element})"
        length = re.sub(",?null-terminated", "", member.get("len", ""))
        row = f'.name = "{name}", .kind = {kind}, .offset = {place}, .size = {size}'
        if not pointers and "[" in declaration:
            row += f", .form = kArray, .count = sizeof({owner}::{name}) / {size}"
        elif pointers == 1 and name == "pSampleMask":
            row += f", .form = kSampleMask, .count = offsetof({owner}, rasterizationSamples), .count_size = 4"
        elif pointers == 1 and length in self.members(owner):
            row += f", .form = kCounted, .count = offsetof({owner}, {length}), .count_size = sizeof({owner}::{length})"
        elif pointers == 1 and not length and kind != "kBytes":
            row += ", .form = kPointer"
        elif pointers:
            raise UnsupportedError
        if member.get("noautovalidity") and "*" in declaration:
            row += ", .may_dangle = true"
        if kind in ("kStructure", "kUnion"):
            row += f", .structure = &k{element}"
        if kind == "kHandle":
            row += f", .object = {self.types[element].get('objtypeenum')}"
        if self.values_of(element):
            row += f', .values = "{self.values_of(element)}"'
        if kind == "kUnion":
            row += f", .selector = offsetof({owner}, {selector})"
        return row

    def source(self) -> str:
        names = sorted(name for name, rows in self.rows.items() if rows is not None)
        lines = [f"extern const Structure k{name};" for name in names]
        chainable = []
        for name in names:
            rows = self.rows[name] or []
            members = self.members(name)
            tag = members["sType"].get("values") if "sType" in members else None
            lines.append(f"constexpr std::array<Field, {len(rows)}> k{name}Fields = {{{{")
            lines += [f"    {{{row}}}," for row in rows]
            lines.append("}};")
            lines.append(f'const Structure k{name}{{"{name}", sizeof({name}), {tag or "kUntagged"}, k{name}Fields}};')
            chainable += [name] if tag else []
        aliases = [name for name in self.types if name != self.resolve(name) and self.resolve(name) in chainable]
        lines.append(f"constexpr std::array<std::pair<std::string_view, const Structure*>, {len(aliases)}> kAliases = {{{{")
        lines += [f'    {{"{name}", &k{self.resolve(name)}}},' for name in aliases]
        lines.append("}};")
        lines.append(f"constexpr std::array<const Structure*, {len(chainable)}> kTagged = {{")
        return "\n".join([*lines, *(f"    &k{name}," for name in chainable), "};", ""])


def main() -> None:
    registry = Registry(sys.argv[1])
    registry.add_roots()
    Path(sys.argv[2]).write_text(registry.source(), encoding="utf-8")


if __name__ == "__main__":
    main()
