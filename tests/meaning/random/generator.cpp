#include "generator.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <utility>

#include "expressions.h"

namespace whittle::test {
namespace {

// A lane is `inputs`, `memory` and `results`.
constexpr std::uint32_t kLaneWords = 4 + 3 + 1;
constexpr std::string_view kPreamble = R"(#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
struct Lane { uvec4 inputs; uint memory[3]; uint result; };
layout(std430, binding = 0) buffer Lanes { Lane lanes[]; };
#define LANE lanes[gl_WorkGroupID.x]
uint trace = 1u;
uvec4 inputs;
)";

// Letters are repeated to make them likelier.
constexpr std::string_view kValueTypes = "uuuuuuuuuiibbbf224IBFMAASSRT";
constexpr std::string_view kCalculatedTypes = "uuiibfff24IBFMS";
constexpr std::string_view kResultTypes = "vuuuuuuuuuubbbbi2SAf";
constexpr std::array<std::string_view, 5> kQualifiers = {"in", "in", "in", "inout", "out"};
constexpr std::array<std::string_view, 8> kLoopHints = {"[[unroll]] ", "[[dont_unroll]] "};

// In these, # is the counter, which nothing else writes, N its limit and ... the body. None runs more than N + 1 times.
constexpr std::array<std::string_view, 14> kLoops = {
    "for (; # < N; ++#) ...",
    "for (; # < N; ++#) ...",
    "for (; # < N; # += 1u + ($u & 1u)) ...",
    "for (; # < N && $b; ++#, @u ^= $u) ...",
    "for (# = N; # > 0u; --#) ...",
    "for (; ; ++#) { if (# >= N) break; ... }",
    "while (#++ < N) ...",
    "while ($b && #++ < N) ...",
    "while (true) { if (++# > N) break; ... }",
    "do ... while (++# < N);",
    "do ... while ($b && ++# < N);",
    "do ... while (false);",
    "do { if (#++ >= N) break; ... } while (true);",
    "for (; # < N; ++#) { uint swapped = trace; trace = spare; spare = swapped; ... }",
};

std::string replaced(std::string_view text, char mark, std::string_view with) {
  std::string result;
  for (const char c : text) result += c == mark ? with : std::string_view(&c, 1);
  return result;
}

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : random_(seed), expressions_(random_, scope_) {}

  Program generate(std::uint32_t size) {
    text_ = fmt::format("{}{}uint spare = {};\n", kPreamble, kStructures, expressions_.literal('u'));
    Program program;
    declare_constants(program.constants);
    scope_.variables = {{"LANE.memory", kBufferArray}, {"spare", 'u'}, {"inputs", '4', false}};
    std::string start = "inputs = LANE.inputs;\n";
    for (std::uint32_t count = random_.below(3); count > 0; --count) start += declare_global();
    for (std::uint32_t count = 1 + random_.below(4); count > 0; --count) {
      define_function(size / (3 + random_.below(12)));
    }

    begin_function(kVoid, size);
    text_ += "void run() {\n" + statements(12) + "}\n";
    text_ += fmt::format("void main() {{\n{}run();\n{}LANE.result = trace;\n}}\n", start, observe_from(1));

    program.source = text_;
    program.data.resize(std::size_t{kLanes} * kLaneWords);
    for (std::uint32_t& word : program.data) word = random_.word();
    return program;
  }

 private:
  using Statement = std::string (Generator::*)();

  std::string fresh_name(char prefix) { return fmt::format("{}{}", prefix, names_++); }
  int depth() { return static_cast<int>(random_.below(3)); }
  std::string expand(std::string_view pattern) { return expressions_.expand(pattern, depth()); }
  std::string value(char type) { return expressions_.value(type, depth()); }
  char any_value_type() { return random_.pick(kValueTypes); }

  void declare_constants(gpu::Specialization& values) {
    constexpr std::string_view kTypes = "uubbif";
    for (std::uint32_t id = 0; id < kTypes.size(); ++id) {
      const char type = kTypes[id];
      scope_.constants.push_back({fresh_name('K'), type});
      text_ += fmt::format("layout(constant_id = {}) const {} {} = {};\n", id, type_of(type).name,
                           scope_.constants.back().name, expressions_.literal(type));
      if (random_.percent(20)) continue;
      const std::uint32_t word = type == 'b' ? random_.below(2) : random_.word();
      values.add({id, type == 'f' ? std::bit_cast<std::uint32_t>(static_cast<float>(word % 64) / 4) : word});
    }
    text_ += "const uint LENGTH = K0 % 3u + 2u;\nconst uvec2 PAIR = uvec2(K1, K0 + 1u);\n";
    scope_.constants.push_back({"PAIR", '2'});
  }

  // Returns the statement that gives it its first value.
  std::string declare_global() {
    const Variable variable{fresh_name('g'), random_.percent(10) ? kSpecSizedArray : any_value_type()};
    text_ += fmt::format("{} {};\n", type_of(variable.type).name, variable.name);
    return initialize(variable);
  }

  std::string initialize(const Variable& variable) {
    const std::string first = expressions_.value(variable.type == kSpecSizedArray ? 'u' : variable.type, 0);
    scope_.variables.push_back(variable);
    if (variable.type != kSpecSizedArray) return fmt::format("{} = {};\n", variable.name, first);
    // The value may call a function, so it stays out of the loop, whose trips are counted without it.
    scope_.cost.trips += 4 * scope_.repeats;
    return fmt::format("{0}[0] = {1};\nfor (uint k = 1u; k < LENGTH; ++k) {0}[k] = {0}[k - 1u] + k;\n", variable.name,
                       first);
  }

  void begin_function(char result, std::uint32_t size) {
    result_ = result;
    scope_.cost = {};
    scope_.size_limit = size;
  }

  void define_function(std::uint32_t size) {
    Function function{fresh_name('f'), random_.pick(kResultTypes)};
    begin_function(function.result, size);
    const std::size_t outer = scope_.variables.size();
    std::string parameters;
    std::string body;
    for (std::uint32_t count = random_.below(4); count > 0; --count) {
      const Parameter parameter{random_.pick(kQualifiers), any_value_type()};
      const Variable variable{fresh_name('p'), parameter.type};
      function.parameters.push_back(parameter);
      parameters += fmt::format("{}{} {} {}", parameters.empty() ? "" : ", ", parameter.qualifier,
                                type_of(parameter.type).name, variable.name);
      if (parameter.qualifier == "out") {
        body += initialize(variable);
      } else {
        scope_.variables.push_back(variable);
      }
    }
    body += statements(size < 8 ? 2 : 4);
    if (function.result != kVoid) body += return_statement();
    scope_.variables.resize(outer);
    text_ += fmt::format("{} {}({}) {{\n{}}}\n", function.result == kVoid ? "void" : type_of(function.result).name,
                         function.name, parameters, body);
    function.cost = scope_.cost;
    ++function.cost.size;
    scope_.functions.push_back(function);
  }

  // Variables that nothing reads would make most of a program dead.
  std::string observe(const Variable& variable) {
    return fmt::format("trace = trace * 31u + {};\n", replaced(type_of(variable.type).digest, '#', variable.name));
  }

  std::string observe_from(std::size_t first) {
    std::string text;
    for (std::size_t index = first; index < scope_.variables.size(); ++index) {
      if (scope_.variables[index].writable && random_.percent(85)) text += observe(scope_.variables[index]);
    }
    return text;
  }

  std::string statements(std::uint32_t most) {
    static constexpr std::array<Statement, 7> kSimple = {
        &Generator::calculation,  &Generator::declaration, &Generator::assignment, &Generator::assignment,
        &Generator::accumulation, &Generator::call,        &Generator::call};
    static constexpr std::array<Statement, 8> kCompound = {
        &Generator::selection, &Generator::selection,        &Generator::loop,         &Generator::loop,
        &Generator::loop,      &Generator::switch_statement, &Generator::guarded_jump, &Generator::guarded_jump};
    const std::size_t outer = scope_.variables.size();
    std::string text;
    for (std::uint32_t count = most / 2 + random_.below(most / 2 + 1); count > 0; --count) {
      const bool room = scope_.cost.size < scope_.size_limit;
      if (!room && !text.empty()) break;
      ++scope_.cost.size;
      const bool compound = room && nesting_ < 4 && random_.percent(50);
      ++nesting_;
      text += (this->*(compound ? random_.pick(kCompound) : random_.pick(kSimple)))();
      --nesting_;
    }
    text += observe_from(outer);
    scope_.variables.resize(outer);
    return text;
  }

  std::string block(std::uint32_t jump_percent) {
    const std::string body = statements(2 + random_.below(2));
    return "{\n" + body + (random_.percent(jump_percent) ? jump() : "") + "}\n";
  }

  std::string declaration() {
    const bool spec_sized = random_.percent(5) && scope_.affords_trips(4);
    const Variable variable{fresh_name('v'), spec_sized ? kSpecSizedArray : any_value_type()};
    return fmt::format("{} {};\n{}", type_of(variable.type).name, variable.name, initialize(variable));
  }

  std::string assignment() {
    const char type = any_value_type();
    const auto target = expressions_.place(type, true, depth());
    if (!target) return declaration();
    const bool arithmetic = std::string_view("ui24I").find(type) != std::string_view::npos;
    return fmt::format("{} {} {};\n", *target, arithmetic && random_.percent(50) ? "+=" : "=", value(type));
  }

  // A deeper expression than others get, of any type, whose value is sure to be seen.
  std::string calculation() {
    const Variable variable{fresh_name('c'), random_.pick(kCalculatedTypes)};
    const std::string result = expressions_.value(variable.type, 3);
    return fmt::format("{} {} = {};\n{}", type_of(variable.type).name, variable.name, result, observe(variable));
  }

  std::string accumulation() { return expand("trace = trace * 33u + $u;\n"); }

  std::string call() {
    const auto text = expressions_.call(std::nullopt, depth());
    return text ? *text + ";\n" : accumulation();
  }

  std::string return_statement() { return result_ == kVoid ? "return;\n" : "return " + value(result_) + ";\n"; }

  std::string jump() {
    if (in_loop_ && random_.percent(35)) return "continue;\n";
    return breakable_ && random_.percent(65) ? "break;\n" : return_statement();
  }

  std::string guarded_jump() {
    // Leaving run() early would mostly skip the program.
    if (result_ == kVoid && !breakable_ && random_.percent(70)) return selection();
    const std::string condition = expand("if ($b) ");
    return condition + jump();
  }

  std::string selection() {
    std::string text = expand("if ($b) ");
    text += block(nesting_ > 1 ? 25 : 8);
    if (random_.percent(50)) text += "else " + block(nesting_ > 1 ? 25 : 8);
    return text;
  }

  std::string switch_statement() {
    const bool was_breakable = std::exchange(breakable_, true);
    std::string text = expand(random_.percent(70) ? "switch ($u % 5u) {\n" : "switch ($u) {\n");
    const std::uint32_t arms = 1 + random_.below(4);
    const std::uint32_t default_arm = random_.below(arms + 1);
    std::uint32_t label = random_.below(5);
    for (std::uint32_t arm = 0; arm < arms; ++arm) {
      if (arm != default_arm || random_.percent(25)) text += fmt::format("case {}u:\n", (label += 3) % 8);
      if (random_.percent(20)) text += fmt::format("case {}u:\n", (label += 3) % 8);
      if (arm == default_arm) text += "default:\n";
      text += block(15);
      if (random_.percent(55)) text += "break;\n";
    }
    breakable_ = was_breakable;
    scope_.cost.size += arms;
    return text + "}\n";
  }

  std::string loop() {
    // A few loops are too long to unroll.
    const std::uint32_t most = random_.percent(4) ? 150 : 4;
    if (!scope_.affords_trips(most + 1)) return selection();
    scope_.cost.trips += scope_.repeats * (most + 1);
    scope_.cost.size += 4;
    const std::uint32_t repeats = std::exchange(scope_.repeats, scope_.repeats * (most + 1));
    const bool was_breakable = std::exchange(breakable_, true);
    const bool was_in_loop = std::exchange(in_loop_, true);

    const std::string counter = fresh_name('n');
    std::string limit = fmt::format("{}u", random_.below(most + 1));
    if (random_.percent(45)) limit = random_.percent(20) ? "LENGTH" : expand("($u & 3u)");
    scope_.variables.push_back({counter, 'u', false});
    const std::string form = replaced(replaced(random_.pick(kLoops), 'N', limit), '#', counter);
    const std::size_t gap = form.find("...");
    std::string text = fmt::format("uint {} = 0u;\n{}", counter, random_.pick(kLoopHints));
    text += expand(form.substr(0, gap));
    text += block(10);
    text += expand(form.substr(gap + 3));

    scope_.repeats = repeats;
    breakable_ = was_breakable;
    in_loop_ = was_in_loop;
    return text + "\n";
  }

  Random random_;
  Scope scope_;
  Expressions expressions_;
  std::string text_;
  std::uint32_t names_ = 0;
  char result_ = kVoid;
  int nesting_ = 0;
  bool breakable_ = false;
  bool in_loop_ = false;
};

}  // namespace

Program generate_program(std::uint64_t seed, std::uint32_t size) { return Generator(seed).generate(size); }

}  // namespace whittle::test
