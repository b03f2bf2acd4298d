"""Writes the size of every structure that may stand in a pNext chain: generate_structure_sizes.py vulkan_core.h OUT"""

import re
import sys
from pathlib import Path


def main() -> None:
    header = Path(sys.argv[1]).read_text(encoding="utf-8")
    # Vulkan spells a structure and its sType with the same letters. The utility libraries pair them too, but may be
    # of another version than the header. A structure with no match stays unknown, which is safe.
    # The types are written as numbers, as some headers hide a name behind VK_ENABLE_BETA_EXTENSIONS.
    types = {
        words.replace("_", "").upper(): int(number)
        for words, number in re.findall(r"^ +VK_STRUCTURE_TYPE_(\w+) = (\d+),", header, re.MULTILINE)
    }
    names = re.findall(r"typedef struct Vk(\w+) \{\s+VkStructureType\s+sType;", header)
    known = sorted((types[name.upper()], name) for name in names if name.upper() in types)
    rows = [f"{{static_cast<VkStructureType>({number}), sizeof(Vk{name})}},\n" for number, name in known]
    Path(sys.argv[2]).write_text("".join(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
