// The types of random programs, and the expressions that give each.
//
// In a pattern, `$x` stands for an expression of the type whose letter is x, and `@x` for a place that can be written.
// Every pattern is defined for all operands: divisors, shifts and bit ranges are masked into range. Every float is a
// multiple of 1/4 no larger than 256, so that no operation rounds, and none can observe the sign of a zero.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace whittle::test {

struct Member {
  std::string_view selector;  // such as ".x"; or, if it begins with '[', the length of an array to index
  char type;
};

struct Type {
  char letter;
  std::string_view name;
  std::string_view constructor;  // empty for scalars, and for arrays that cannot be used whole
  std::string_view digest;       // a uint that depends on all of the value `#`
  std::vector<Member> members;
  std::vector<std::string_view> patterns;
};

// uint[LENGTH], where LENGTH is a specialization constant.
inline constexpr char kSpecSizedArray = 'Z';
// An array in the storage buffer. Its layout makes it another type than uint[3], which glslang can confuse it with.
inline constexpr char kBufferArray = 'W';

const Type& type_of(char letter);

// Whether a value of the first type is, or has a part of, the second.
bool contains(char whole, char part);

// The GLSL that declares the structures.
inline constexpr std::string_view kStructures =
    "struct S { uint a; uvec2 v; bool b; };\n"
    "struct T { S s; int i; uint r[3]; float f; };\n";

}  // namespace whittle::test
