#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>
#include <type_traits>

#include "cli/support/messages.h"
#include "cli/support/subcommand.h"

namespace whittle::cli {
namespace {

constexpr int kUsageStatus = 2;

std::string refuse_negative(const std::string& text) { return text.starts_with('-') ? text + " is negative" : ""; }

// CLI11 reads "[a,b]" as a list, which would garble an ffmpeg filter graph. A NUL, which no argument can hold, hides
// the closing bracket until the argument has been assigned. CLI11 takes the words last first.
std::vector<std::string> shielded_words(int argc, char** argv) {
  std::vector<std::string> words(std::reverse_iterator(argv + argc), std::reverse_iterator(argv + std::min(argc, 1)));
  for (std::string& word : words) {
    if (word.ends_with(']')) word += '\0';
  }
  return words;
}

std::string unshield(std::string word) {
  std::erase(word, '\0');
  return word;
}

void declare(CLI::App& parser, const Argument& argument) {
  const auto add = [&]<class T>(T* target) {
    if constexpr (std::is_same_v<T, bool>) {
      return parser.add_flag(argument.names, *target, argument.help);
    } else {
      CLI::Option* option = parser.add_option(argument.names, *target, argument.help)->type_name(argument.value_name);
      if constexpr (std::is_arithmetic_v<T>) option->check(refuse_negative, "");
      // One value per use, or `--spec 1=2 in.spv` would swallow the file.
      if (option->nonpositional()) option->allow_extra_args(false);
      return option->transform(unshield);
    }
  };
  CLI::Option* option = std::visit(add, argument.target)->required(argument.required);
  if (!argument.choices.empty()) option->transform(CLI::IsMember(argument.choices, CLI::ignore_case));
}

int dispatch(int argc, char** argv) {
  CLI::App app(kProgram.description, kProgram.name);
  app.set_version_flag("--version", "whittle " WHITTLE_VERSION);
  app.require_subcommand(0, 1);
  for (const auto& [name, registered] : subcommands()) {
    CLI::App* parser = app.add_subcommand(name, registered.summary);
    parser->footer(registered.subcommand->footer());
    parser->positionals_at_end(registered.subcommand->wraps_command());
    for (const Argument& argument : registered.subcommand->arguments()) declare(*parser, argument);
  }
  try {
    app.parse(shielded_words(argc, argv));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageStatus;
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return kUsageStatus;
  }
  const int status = subcommands().at(app.get_subcommands().front()->get_name()).subcommand->run();
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) fail_with_errno("cannot write to standard output");
  return status;
}

}  // namespace
}  // namespace whittle::cli

int main(int argc, char** argv) {
  using namespace whittle::cli;
  try {
    return dispatch(argc, argv);
  } catch (const Interrupted& interrupted) {
    return interrupted.status;
  } catch (const std::exception& exception) {
    say(std::string("error: ") + exception.what());
    const auto* error = dynamic_cast<const Error*>(&exception);
    return error != nullptr ? error->status() : 1;
  }
}
