#include "grammar.h"

#include <algorithm>

namespace whittle::test {
namespace {

// glslang writes invalid code for `any` of a constant expression; a comma operator makes its operand none.
// clang-format off
const std::vector<Type> kTypes = {
    {'u', "uint", "", "#", {},
     {"($u + $u)", "($u + $u)", "($u - $u)", "($u * $u)", "($u & $u)", "($u | $u)", "($u ^ $u)", "($u ^ $u)", "(~$u)",
      "($u << ($u & 31u))", "($u >> ($u & 31u))", "($u / ($u | 1u))", "($u % (($u & 7u) + 1u))", "min($u, $u)",
      "max($u, $u)", "clamp($u, $u & 3u, $u | 4u)", "uint($i)", "uint($i)", "uint($b)", "uint(abs($f))",
      "($b ? $u : $u)", "($b ? $u : $u)", "bitfieldExtract($u, $i & 15, $i & 15)", "bitfieldReverse($u)",
      "bitfieldInsert($u, $u, $i & 15, $i & 15)", "(@u++)", "(--@u)", "(@u += $u)", "$4[$u & 3u]", "$2.y", "$S.a",
      "$A[$u % 3u]"}},
    {'i', "int", "", "uint(#)", {},
     {"($i + $i)", "($i - $i)", "($i * $i)", "(-$i)", "($i ^ $i)", "($i >> ($u & 31u))", "($i / (($i & 7) + 1))",
      "($i / (-2 - ($i & 7)))", "(($i & 1023) % (($i & 7) + 1))", "min($i, $i)", "max($i, $i)", "abs($i | 1)",
      "sign($i)", "int($u)", "int($u)", "int($f * 4.0)", "($b ? $i : $i)", "findMSB($i)", "findMSB($u)", "findLSB($u)",
      "bitCount($u)", "bitfieldExtract($i, $i & 15, $i & 15)", "$I.z"}},
    {'b', "bool", "", "uint(#)", {},
     {"($u < $u)", "($u >= $u)", "($u > $u)", "($u == $u)", "($u != $u)", "($i < $i)", "($i <= $i)", "($i > $i)",
      "(($u & 1u) == 0u)", "(($u & 2u) != 0u)", "($f < $f)", "($f == $f)", "(!$b)", "($b && $b)", "($b && $b)",
      "($b || $b)", "($b || $b)", "($b != $b)", "($b ? $b : $b)", "any((0, $B))", "all((0, $B))",
      "((0, $2) == $2)", "((0, $S) != $S)"}},
    {'f', "float", "", "uint(int(# * 4.0))", {},
     {"float($u & 255u)", "(float($i >> 24) * 0.25)", "clamp($f + $f, -256.0, 256.0)", "clamp($f - $f, -256.0, 256.0)",
      "clamp(floor($f * $f), -256.0, 256.0)", "(-$f)", "abs($f)", "min($f, $f)", "max($f, $f)", "trunc($f)", "ceil($f)",
      "fract($f)", "step($f, $f)", "($b ? $f : $f)", "float($b)"}},
    {'2', "uvec2", "uvec2($u, $u)", "(#.x * 3u + #.y)", {{".x", 'u'}, {".y", 'u'}, {"[2u", 'u'}, {".yx", '2'}},
     {"($2 + $2)", "($2 * $u)", "($2 ^ $2)", "($2 >> ($2 & 31u))", "$4.wx", "$2.yy", "mix($2, $2, $B)", "uvec2($I)",
      "min($2, $2)", "($b ? $2 : $2)", "uvec2($u)"}},
    {'4', "uvec4", "uvec4($2, $u, $u)", "(#.x * 7u + #.y * 5u + #.z * 3u + #.w)",
     {{".x", 'u'}, {".w", 'u'}, {"[4u", 'u'}, {".zx", '2'}, {".yz", '2'}, {".wzxy", '4'}},
     {"($4 + $4)", "($4 - $u)", "($4 & $4)", "$2.xyyx", "$4.yzwx", "uvec4($2, $2)", "uvec4($u)"}},
    {'I', "ivec3", "ivec3($i, $i, $i)", "uint(#.x * 5 + #.y * 3 + #.z)", {{".x", 'i'}, {".z", 'i'}, {"[3u", 'i'}},
     {"($I + $I)", "($I * $i)", "(-$I)", "max($I, $i)", "ivec3($4)", "$I.zzx", "ivec3($2, $i)"}},
    {'B', "bvec2", "bvec2($b, $b)", "(uint(#.x) * 2u + uint(#.y))", {{".x", 'b'}, {".y", 'b'}},
     {"lessThan($2, $2)", "notEqual($2, $2)", "greaterThan($I, $I).xz", "lessThanEqual($F, $F)", "not($B)"}},
    {'F', "vec2", "vec2($f, $f)", "uint(int(#.x * 12.0 + #.y * 4.0))", {{".x", 'f'}, {"[2u", 'f'}, {".yx", 'F'}},
     {"clamp($F + $F, -256.0, 256.0)", "clamp(floor($F * $f), -256.0, 256.0)", "vec2($2 & 63u)", "mix($F, $F, $B)"}},
    {'M', "mat2", "mat2($F, $F)", "uint(int(#[0].x * 28.0 + #[0].y * 20.0 + #[1].x * 12.0 + #[1].y * 4.0))",
     {{"[2u", 'F'}}, {"transpose($M)", "mat2($f)"}},
    {'A', "uint[3]", "uint[3]($u, $u, $u)", "(#[0] * 5u + #[1] * 3u + #[2])", {{"[3u", 'u'}}, {"($b ? $A : $A)"}},
    {'S', "S", "S($u, $2, $b)", "(#.a * 7u + #.v.x * 5u + #.v.y * 3u + uint(#.b))",
     {{".a", 'u'}, {".v", '2'}, {".b", 'b'}}, {"($b ? $S : $S)"}},
    {'R', "S[2]", "S[2]($S, $S)", "(#[0].a * 7u + #[1].a * 5u + #[0].v.y * 3u + #[1].v.x + uint(#[1].b))",
     {{"[2u", 'S'}}, {}},
    {'T', "T", "T($S, $i, $A, $f)", "(#.s.a * 9u + #.s.v.x * 7u + uint(#.i) * 5u + #.r[0] * 3u + #.r[2] + uint(abs(#.f)))",
     {{".s", 'S'}, {".i", 'i'}, {".r", 'A'}, {".f", 'f'}}, {}},
    {kSpecSizedArray, "uint[LENGTH]", "", "(#[0] * 3u + #[LENGTH - 1u])", {{"[LENGTH", 'u'}}, {}},
    {kBufferArray, "uint[3]", "", "", {{"[3u", 'u'}}, {}},
};
// clang-format on

}  // namespace

const Type& type_of(char letter) { return *std::ranges::find(kTypes, letter, &Type::letter); }

bool contains(char whole, char part) {
  return whole == part || std::ranges::any_of(type_of(whole).members, [&](const Member& member) {
           return member.type != whole && contains(member.type, part);
         });
}

}  // namespace whittle::test
