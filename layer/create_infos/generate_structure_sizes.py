"""Writes the size of every structure that may stand in a pNext chain: generate_structure_sizes.py vulkan_core.h OUT"""

import re
import sys
from pathlib import Path


def main() -> None:
    header = Path(sys.argv[1]).read_text(encoding="utf-8")
    names = re.findall(r"typedef struct (Vk\w+) \{\s+VkStructureType\s+sType;", header)
    rows = [f"row<{name}>(),\n" for name in names if not name.startswith("VkBase")]
    Path(sys.argv[2]).write_text("".join(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
