"""Writes the operand tables, and the names that older headers lack, from SPIRV-Headers' JSON grammars."""

import argparse
import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]

PLAIN_CATEGORIES = {
    "IdRef": "kId",
    "IdScope": "kId",
    "IdMemorySemantics": "kId",
    "PairIdRefIdRef": "kId",
    "LiteralInteger": "kLiteral",
    "LiteralFloat": "kLiteral",
    "LiteralExtInstInteger": "kLiteral",
}
OTHER_CATEGORIES = {
    "LiteralString": "kString",
    "LiteralContextDependentNumber": "kRest",
    "PairLiteralIntegerIdRef": "kRest",
    "PairIdRefLiteralInteger": "kRest",
    "LiteralSpecConstantOpInteger": "kOpcode",
}
QUANTIFIERS = {"": "kOne", "?": "kOptional", "*": "kMany"}
MASK_BITS = 32
UNLIMITED = 0xFFFF
DECLARATION_CLASSES = {"Annotation", "Constant-Creation", "Debug", "Extension", "Mode-Setting", "Type-Declaration"}

# The opcodes that the optimizer names, and that the oldest supported SPIRV-Headers do not have.
NEWER_OPCODES = [
    "OpAbortKHR",
    "OpBFloat16MulAddQCOM",
    "OpBitCastArrayQCOM",
    "OpBitcastExtractEXT",
    "OpBufferPointerEXT",
    "OpConstantDataKHR",
    "OpConstantSizeOfEXT",
    "OpExtractSubArrayQCOM",
    "OpFDot2MixAcc16VALVE",
    "OpFDot2MixAcc32VALVE",
    "OpFDot4MixAcc32VALVE",
    "OpFmaKHR",
    "OpFreezeKHR",
    "OpImageGatherQCOM",
    "OpMemberDecorateIdEXT",
    "OpPoisonKHR",
    "OpSpecConstantDataKHR",
    "OpUntypedImageTexelPointerEXT",
]
# One that the grammar lacks gets a number from here on. The reader refuses these as unknown, so they match nothing.
FIRST_ABSENT_OPCODE = 0xFE00


def id_mask(operands: list[Json]) -> int:
    """Bit i says that operand i is an id; a repeating last operand fills the remaining bits."""
    ids = [PLAIN_CATEGORIES.get(operand["kind"]) == "kId" for operand in operands]
    if operands and operands[-1].get("quantifier") == "*":
        ids += ids[-1:] * (MASK_BITS - len(ids))
    return sum(1 << index for index, is_id in enumerate(ids) if is_id)


class Tables:
    def __init__(self, core: Json) -> None:
        self.enums = {kind["kind"]: kind for kind in core["operand_kinds"] if "enumerants" in kind}
        self.enum_indices = {name: index for index, name in enumerate(self.enums)}
        self.operands: list[str] = []
        self.enumerants: list[str] = []

    def add_operands(self, operands: list[Json]) -> str:
        first = len(self.operands)
        for operand in operands:
            kind = operand["kind"]
            if kind in self.enums:
                category = "k" + self.enums[kind]["category"]
            else:
                category = (PLAIN_CATEGORIES | OTHER_CATEGORIES).get(kind, "kUnknown")
            quantifier = QUANTIFIERS[operand.get("quantifier", "")]
            self.operands.append(f"{{{category}, {quantifier}, {self.enum_indices.get(kind, 0)}}}")
        return f"{first}, {len(operands)}"

    def add_enum(self, kind: Json) -> str:
        first = len(self.enumerants)
        by_value = {int(str(enumerant["value"]), 0): enumerant for enumerant in kind["enumerants"]}
        for value, enumerant in sorted(by_value.items()):
            self.enumerants.append(f"{{{value}U, {self.add_operands(enumerant.get('parameters', []))}}}")
        return f'{{"{kind["kind"]}", {first}, {len(by_value)}}}'

    def add_instruction(self, instruction: Json) -> str:
        declared = instruction.get("operands", [])
        operands = [operand for operand in declared if operand["kind"] not in ("IdResultType", "IdResult")]
        plain = next((i for i, operand in enumerate(operands) if operand["kind"] not in PLAIN_CATEGORIES), None)
        repeats = plain is None and bool(operands) and operands[-1].get("quantifier") == "*"
        most_plain = UNLIMITED if repeats else len(operands[:plain])
        fewest = sum("quantifier" not in operand for operand in operands)
        head = 1 + len(declared) - len(operands)
        is_type = str(instruction["opname"].startswith("OpType")).lower()
        declares = str(instruction["class"] in DECLARATION_CLASSES).lower()
        mask = id_mask(operands[:plain])
        fields = f"{fewest}, {most_plain}, {self.add_operands(operands)}, {head}, {is_type}, {declares}"
        return f"{{IdMask({mask:#x}U), {fields}}}"


def array(declaration: str, rows: list[str]) -> str:
    return f"{declaration}[] = {{\n" + "".join(f"    {row},\n" for row in rows) + "};\n"


def names_header(core: Json) -> str:
    opcodes = {instruction["opname"]: instruction["opcode"] for instruction in core["instructions"]}
    newer = "".join(
        f"inline constexpr unsigned {name} = {opcodes.get(name, absent)};\n"
        for absent, name in enumerate(NEWER_OPCODES, start=FIRST_ABSENT_OPCODE)
    )
    return (
        "#pragma once\n"
        "namespace whittle::optimizer {\n"
        f"namespace grammar {{\ninline constexpr unsigned kOpcodeLimit = {max(opcodes.values()) + 1};\n}}\n"
        f"namespace newer {{\n{newer}}}\n"
        "}\n"
    )


def operand_tables(core: Json, debug: Json) -> str:
    tables = Tables(core)
    enums = [tables.add_enum(kind) for kind in tables.enums.values()]
    instructions = {instruction["opcode"]: instruction for instruction in core["instructions"]}
    rows = {opcode: row for row, opcode in enumerate(instructions, start=1)}
    opcodes = ["{}"] + [tables.add_instruction(instruction) for instruction in instructions.values()]
    names = ['""'] + [f'"{instruction["opname"]}"' for instruction in instructions.values()]
    debug_masks = {each["opcode"]: id_mask(each.get("operands", [])) for each in debug["instructions"]}
    return "".join(
        [
            array("constexpr Operand kOperands", tables.operands),
            array("constexpr Enumerant kEnumerants", tables.enumerants),
            array("constexpr Enum kEnums", enums),
            array("constexpr const char* kOpcodeNames", names),
            array("constexpr Word kDebugIdMasks", [f"{debug_masks.get(i, 0):#x}U" for i in range(max(debug_masks) + 1)]),
            array("const Opcode kOpcodes", opcodes),
            array("const std::uint16_t kOpcodeRows", [str(rows.get(i, 0)) for i in range(max(rows) + 1)]),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grammar_folder", type=Path)
    parser.add_argument("output_folder", type=Path)
    arguments = parser.parse_args()
    core, debug = (
        json.loads((arguments.grammar_folder / f"{name}.grammar.json").read_text(encoding="utf-8"))
        for name in ("spirv.core", "extinst.opencl.debuginfo.100")
    )
    (arguments.output_folder / "grammar_tables.inc").write_text(operand_tables(core, debug), encoding="utf-8")
    (arguments.output_folder / "newer_names.h").write_text(names_header(core), encoding="utf-8")


if __name__ == "__main__":
    main()
