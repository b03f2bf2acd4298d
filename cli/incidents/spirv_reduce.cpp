// spirv-reduce runs a script for each candidate. Ours asks this process, over a socket on its standard input.
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "cli/incidents/shrink.h"
#include "cli/support/child.h"
#include "cli/support/files.h"
#include "cli/support/modules.h"

namespace whittle::cli {
namespace {

// If this process is gone, the reducer is told to stop.
constexpr const char* kAsk = R"(mv "$1" candidate.spv && echo >&0 && read -r answer && exit "$answer"
kill "$REDUCER"
)";
// It pastes its arguments into a shell command unquoted, so they are all plain names in its own folder. Its validator
// is let off the block layout, as the test applies the device's rules.
constexpr const char* kStart =
    "export REDUCER=$$ && exec spirv-reduce --skip-block-layout --step-limit=100000 in.spv -o out.spv -- sh ask";

class Reducer {
 public:
  explicit Reducer(const std::filesystem::path& folder) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_with_errno("cannot make a socket");
    socket_ = ends[0];
    process_ = os::spawn(
        {"sh", "-c", kStart},
        {.directory = folder, .input_descriptor = ends[1], .output = folder / "log", .errors = folder / "log"});
    close(ends[1]);
  }
  Reducer(const Reducer&) = delete;
  Reducer& operator=(const Reducer&) = delete;
  ~Reducer() {
    close(socket_);
    if (process_ != 0) kill(process_, SIGKILL);
    succeeded();
  }

  [[nodiscard]] bool has_question() const {
    char newline = 0;
    return read(socket_, &newline, 1) == 1;
  }

  void answer(bool holds) const { send(socket_, holds ? "0\n" : "1\n", 2, MSG_NOSIGNAL); }

  bool succeeded() {
    int status = 0;
    if (process_ != 0) waitpid(std::exchange(process_, 0), &status, 0);
    return status == 0;
  }

 private:
  int socket_ = -1;
  pid_t process_ = 0;
};

}  // namespace

void require_spirv_reduce() {
  try {
    run_child({"spirv-reduce", "--version"});
  } catch (const Error& error) {
    fail("{}; it comes with SPIRV-Tools (Debian's package spirv-tools) and with the Vulkan SDK", error.what());
  }
}

std::string run_spirv_reduce(const Words& module, const StillHolds& still_holds) {
  const ScratchFolder scratch;
  write_module(scratch.path() / "in.spv", module);
  write_file(scratch.path() / "ask", kAsk);
  Reducer reducer(scratch.path());
  while (reducer.has_question()) reducer.answer(still_holds(read_module(scratch.path() / "candidate.spv")));
  if (reducer.succeeded()) return {};
  const std::string log = read_file(scratch.path() / "log");
  const std::vector<std::string_view> lines = split(trimmed(log), '\n');
  return lines.empty() ? "it gave no message" : std::string(lines.back());
}

}  // namespace whittle::cli
