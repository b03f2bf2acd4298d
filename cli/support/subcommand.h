// A subcommand declares its arguments as plain data, so that only main.cpp pays for compiling the parser.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace whittle::cli {

struct Argument {
  // "-o,--output" for an option, "input" for a positional argument.
  std::string names;
  // A bool is a flag. A vector is a repeatable option, or all remaining positional arguments. Numbers are never
  // negative.
  std::variant<bool*, unsigned*, double*, std::string*, std::vector<std::string>*> target;
  std::string help;
  std::string value_name;
  bool required = false;
  // If not empty, the values allowed, in any letter case.
  std::vector<std::string> choices;
};

class Subcommand {
 public:
  virtual ~Subcommand() = default;

  virtual std::vector<Argument> arguments() = 0;
  // Text for the end of --help.
  [[nodiscard]] virtual std::string footer() const { return {}; }
  // Whether the last positional argument is another program's command line, whose options are not ours.
  [[nodiscard]] virtual bool wraps_command() const { return false; }
  // Returns the exit status. An exception becomes an error message and status 1.
  virtual int run() = 0;
};

struct Program {
  const char* name;
  const char* description;
};

// Defined by each program that links main.cpp.
extern const Program kProgram;

struct Registered {
  std::string summary;
  std::unique_ptr<Subcommand> subcommand;
};

inline std::map<std::string, Registered>& subcommands() {
  static std::map<std::string, Registered> by_name;
  return by_name;
}

// At namespace scope: const Registration<Opt> registration("opt", "Optimize a module");
template <class T>
struct Registration {
  Registration(const char* name, const char* summary) { subcommands()[name] = {summary, std::make_unique<T>()}; }
};

}  // namespace whittle::cli
