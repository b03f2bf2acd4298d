#include "cli/outputs/keep.h"

#include <sys/stat.h>

#include <algorithm>
#include <thread>

#include "cli/support/files.h"
#include "core/text/hash.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kEndingFile = "ending";

fs::path kept_copy(const fs::path& folder, const std::string& file) {
  return folder / ("file-" + hash_text(digest(file)) + fs::path(file).extension().string());
}

// Changes whenever the file does, even if its writer sets the modification time. Empty if there is no such file.
std::string stamp_of(const std::string& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return {};
  if (!S_ISREG(status.st_mode)) fail("--compare takes a regular file, which {} is not", file);
  return fmt::format("{} {} {}", status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

}  // namespace

ChildResult run_and_keep(const std::vector<std::string>& command, const ChildOptions& options,
                         const std::vector<std::string>& files, const fs::path& folder) {
  fs::create_directories(folder);

  // What an earlier launch left must not pass for this one's output, and it is not ours to delete. A file system's
  // clock moves in steps of up to 10 ms.
  std::vector<std::string> stamps(files.size());
  std::ranges::transform(files, stamps.begin(), stamp_of);
  if (!stamps.empty()) std::this_thread::sleep_for(std::chrono::milliseconds(20));

  ChildResult result = run_child(command, options);
  write_file(folder / kEndingFile, result.ending());
  write_file(folder / kOutputFile, result.out);
  write_file(folder / kErrorFile, result.err);
  for (std::size_t i = 0; i < stamps.size(); ++i) {
    const std::string stamp = stamp_of(files[i]);
    if (stamp.empty() || stamp == stamps[i]) continue;
    fs::copy_file(files[i], kept_copy(folder, files[i]), fs::copy_options::skip_existing);
  }
  return result;
}

std::vector<Output> kept_outputs(const std::vector<std::string>& files, bool with_stdout, const fs::path& folder) {
  using enum Output::Kind;
  std::vector<Output> outputs = {{kEnding, "exit status", folder / kEndingFile}};
  if (with_stdout) outputs.push_back({kText, "standard output", folder / kOutputFile});
  for (const std::string& file : files) outputs.push_back({kFile, file, kept_copy(folder, file)});
  return outputs;
}

}  // namespace whittle::cli
