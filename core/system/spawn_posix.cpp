#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include "core/system/spawn.h"

namespace whittle::os {
namespace {

std::vector<std::string> changed_environment(const Environment& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!changes.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : changes) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

}  // namespace

int spawn(std::vector<std::string> command, const SpawnOptions& options) {
  std::vector<std::string> environment = changed_environment(options.environment);
  const std::vector<char*> arguments = null_terminated(command);
  const std::vector<char*> variables = null_terminated(environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const auto redirect = [&](int stream, const std::filesystem::path& file, int flags) {
    if (!file.empty()) posix_spawn_file_actions_addopen(&actions, stream, file.c_str(), flags, S_IRUSR | S_IWUSR);
  };
  redirect(STDIN_FILENO, options.input, O_RDONLY);
  redirect(STDOUT_FILENO, options.output, O_WRONLY | O_CREAT | O_APPEND);
  redirect(STDERR_FILENO, options.errors, O_WRONLY | O_CREAT | O_APPEND);
  if (options.input_descriptor >= 0) posix_spawn_file_actions_adddup2(&actions, options.input_descriptor, STDIN_FILENO);
  if (!options.directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, options.directory.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (options.signal_mask) posix_spawnattr_setsigmask(&attributes, options.signal_mask);
  posix_spawnattr_setflags(&attributes, static_cast<short>((options.signal_mask ? POSIX_SPAWN_SETSIGMASK : 0) |
                                                           (options.leads_group ? POSIX_SPAWN_SETPGROUP : 0)));
  pid_t process = 0;
  const int error =
      posix_spawnp(&process, command.at(0).c_str(), &actions, &attributes, arguments.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  return process;
}

}  // namespace whittle::os
