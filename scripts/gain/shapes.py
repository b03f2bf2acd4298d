#!/usr/bin/env python3
"""Writes compute shaders of awkward shapes, at several sizes, as FOLDER/SHAPE-SIZE.spv.

Each also has a block that a constant switches off, as bait for a rewrite. `scripts/bench pipelines FOLDER` then marks
any that the layer makes slower.
"""

import argparse
import subprocess
from collections.abc import Callable
from pathlib import Path


def repeat(text: str, count: int) -> str:
    """In copy i, '#' stands for i and '@' for i + 1."""
    return "".join(text.replace("#", str(i)).replace("@", str(i + 1)) for i in range(count))


def with_locals(count: int, code: str) -> str:
    return repeat("uint v# = 0;", count) + code + repeat("data[#] = v#;", count)


# Each gives its declarations, then the body of main(), where `x` is not known.
SHAPES: dict[str, Callable[[int], tuple[str, str]]] = {
    "straight": lambda n: ("", repeat("uint v# = data[#] * x; x += v# >> 3;", n)),
    "ifs": lambda n: ("", repeat("if (data[#] > x) data[@] = x;", n)),
    "ifs-with-locals": lambda n: ("", with_locals(n, repeat("if (data[#] > x) v# = data[@];", n))),
    "ladder": lambda n: ("", repeat("if (x == #) data[#] = @; else ", n) + ";"),
    "ladder-with-locals": lambda n: ("", with_locals(n, repeat("if (x == #) v# = data[#]; else ", n) + ";")),
    "nest": lambda n: ("", repeat("if (data[#] > x) { x += data[@];", n) + "}" * n),
    "cases": lambda n: ("", "switch (x) {" + repeat("case #: data[#] = data[@]; break;", n) + "}"),
    "cases-with-locals": lambda n: (
        "",
        with_locals(n, "switch (x) {" + repeat("case #: v# = data[@]; break;", n) + "}"),
    ),
    "fall-through": lambda n: ("", with_locals(8, "switch (x) {" + repeat("case #: v1 += data[#] ^ v2++;", n) + "}")),
    "machine": lambda n: (
        "",
        with_locals(
            24,
            "while (x-- > 0) switch (data[x]) {"
            + "".join(f"case {i}: v{i % 24} ^= v{(5 * i + 3) % 24} + {i}; break;" for i in range(n))
            + "}",
        ),
    ),
    "breaks": lambda n: (
        "",
        with_locals(n, "while (x-- > 0) {" + repeat("v# += data[#]; if (v# > x) break;", n) + "}"),
    ),
    "returns": lambda n: (
        "uint find(uint x) {" + repeat("if (data[#] == x) return data[@];", n) + "return 0; }",
        "x = find(x) + find(x + 1);",
    ),
    "calls": lambda n: (
        "uint f(uint x) { if (x > data[1]) x *= data[2]; return x ^ data[x & 7]; }",
        "x = f(x);" * n,
    ),
    "call-chain": lambda n: (
        "uint f0(uint x) { return x; }" + repeat("uint f@(uint x) { return f#(x + data[#]) * 3; }", n),
        f"x = f{n}(x);",
    ),
    "loops": lambda n: ("", repeat("for (uint i = 0; i < x; ++i) data[#] += i;", n // 4)),
    "short-loops": lambda n: ("", repeat("for (uint i = 0; i < 6; ++i) x = x * @ + data[i];", n // 4)),
    "hinted-loop": lambda n: ("", f"[[unroll]] for (uint i = 0; i < {n}; ++i) x = x * 3 + data[x & i];"),
    "table": lambda n: (f"const uint table[] = {{{repeat('# * 7,', 4 * n)}}};", "x = table[x];"),
    "struct-copies": lambda n: (
        "struct S { uint words[32]; };",
        "S a, b;" + repeat("a.words[#] = data[#];", 32) + repeat("if (data[#] > x) { b = a; a.words[3] = @; }", n // 4)
        + "x = a.words[3] + b.words[7];",
    ),
    "array-copy": lambda n: (
        f"shared uint a[{8 * n}], b[{8 * n}];",
        "a[x] = x; barrier(); b = a; barrier(); x = b[data[2]];",
    ),
}


def source_of(shape: str, size: int) -> str:
    declarations, body = SHAPES[shape](size)
    return f"""#version 450
#extension GL_EXT_control_flow_attributes : require
layout(constant_id = 0) const bool EXTRA = false;
layout(binding = 0) buffer Data {{ uint data[]; }};
{declarations}
void main() {{
  uint x = data[0];
  {body}
  if (EXTRA) {{ {repeat("x += data[x % @];", size)} }}
  data[0] = x;
}}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--sizes", type=int, nargs="+", default=[16, 48, 128, 256], metavar="N")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for shape in SHAPES:
        for size in arguments.sizes:
            command = ["glslangValidator", "--quiet", "--target-env", "vulkan1.1", "--stdin", "-S", "comp", "-o"]
            output = arguments.folder / f"{shape}-{size}.spv"
            subprocess.run([*command, output], input=source_of(shape, size), text=True, check=True)


if __name__ == "__main__":
    main()
