// Random expressions over the variables and functions in scope.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "grammar.h"
#include "random.h"

namespace whittle::test {

struct Variable {
  std::string name;
  char type;
  bool writable = true;
};

// What a piece of code costs once every call in it is expanded.
struct Cost {
  std::uint32_t size = 0;   // operations, which is what compiling costs
  std::uint32_t trips = 0;  // loop iterations at most
};

struct Parameter {
  std::string_view qualifier;  // "in", "out" or "inout"
  char type;
};

inline constexpr char kVoid = 'v';

struct Function {
  std::string name;
  char result;
  std::vector<Parameter> parameters;
  Cost cost;
};

// The state of the function being written.
struct Scope {
  std::vector<Variable> variables;
  std::vector<Variable> constants;  // specialization constants
  std::vector<Function> functions;
  Cost cost;
  std::uint32_t size_limit = 0;
  std::uint32_t repeats = 1;  // how often the enclosing loops run this point, at most

  // lavapipe ends all loops after 65,535 iterations in one invocation.
  [[nodiscard]] bool affords_trips(std::uint32_t trips) const { return cost.trips + repeats * trips <= 2000; }
};

// The text that is returned is safe to use as an operand.
class Expressions {
 public:
  Expressions(Random& random, Scope& scope);

  // Replaces each `$x` and `@x` in a pattern, from left to right.
  std::string expand(std::string_view pattern, int depth);
  std::string value(char type, int depth);
  std::string literal(char type);
  // A variable or a part of one; nothing if none in scope has the type.
  std::optional<std::string> place(char type, bool writable, int depth);
  // Of any function, if no type is given; nothing if no function fits what is left of the limits.
  std::optional<std::string> call(std::optional<char> result, int depth);

 private:
  std::string leaf(char type, int depth);
  std::string select(const Member& member, int depth);

  Random& random_;
  Scope& scope_;
  // Drawn once a program, so that some fold away entirely and some hardly at all.
  std::uint32_t constant_percent_;
  std::uint32_t dynamic_index_percent_;
};

}  // namespace whittle::test
