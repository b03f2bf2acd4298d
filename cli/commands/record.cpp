#include <unistd.h>

#include "cli/recordings/recording.h"
#include "cli/run/aftermath.h"
#include "cli/support/files.h"
#include "cli/support/layer.h"
#include "cli/support/subcommand.h"
#include "core/system/os.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;

// The layer writes under the final name, so that the recording is there even if this process is killed too. What had
// that name waits beside it, and comes back unless something was recorded.
class Destination {
 public:
  explicit Destination(const fs::path& file) : file_(file) {
    if (fs::exists(file_)) {
      if (!fs::is_regular_file(file_)) fail("cannot record to {}: it is not a plain file", file_.string());
      if (access(file_.c_str(), W_OK) != 0) fail_with_errno("cannot write " + file_.string());
      earlier_ = fmt::format("{}.{}.old", file_.string(), os::process_id());
      fs::rename(file_, earlier_);
    }
    const os::File created(file_, os::File::Mode::kAppend);
    if (created) return;
    put_back();
    fail("cannot write {}: {}", file_.string(), created.error());
  }
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  ~Destination() {
    std::error_code ignored;
    if (awaited_) return;
    if (is_empty()) {
      put_back();
    } else {
      fs::remove(earlier_, ignored);
    }
  }

  [[nodiscard]] bool is_empty() const {
    std::error_code missing;
    return fs::file_size(file_, missing) == 0 || missing;
  }

  // For a launcher, whose program has yet to write.
  void leave_open() {
    awaited_ = true;
    if (!earlier_.empty()) say("the earlier file is kept as " + earlier_.string());
  }

 private:
  void put_back() const {
    std::error_code ignored;
    fs::remove(file_, ignored);
    if (!earlier_.empty()) fs::rename(earlier_, file_, ignored);
  }

  fs::path file_;
  fs::path earlier_;
  bool awaited_ = false;
};

class Record : public Subcommand {
 public:
  std::vector<Argument> arguments() override {
    return {{"-o,--output", &name_, "The recording to write", "FILE", true},
            {"--set", &settings_, "Give one of the layer's settings", "KEY=VALUE"},
            {"command", &command_, "The program and its arguments", "WORD", true}};
  }

  [[nodiscard]] std::string footer() const override {
    return "The exit status is the program's, or 1 if that is 0 and nothing was recorded.\n`whittle run --help` lists "
           "the settings.";
  }
  [[nodiscard]] bool wraps_command() const override { return true; }

  int run() override {
    if (name_.empty() || name_ == "-") fail("--output needs a file's name");
    const fs::path file = fs::weakly_canonical(fs::absolute(name_));
    settings_.push_back("record=" + file.string());
    const Environment environment = layer_environment(settings_);
    Destination destination(file);
    const ChildResult result = run_child(command_, {.environment = environment, .interactive = true});
    if (result.signal != 0) say(command_.front() + " " + result.ending());
    report_death(result);
    if (result.has_survivors) {
      say("processes that the program started are still running, and go on recording to " + name_);
      if (destination.is_empty()) destination.leave_open();
    } else if (destination.is_empty()) {
      say(fmt::format("nothing was recorded, so {} is as it was: the program made no pipeline, or {}", name_,
                      why_not_loaded()));
      return std::max(result.status, 1);
    } else {
      finish(file);
    }
    return result.status;
  }

 private:
  // Each device of each process has written its own copy of what it used.
  void finish(const fs::path& file) const {
    const Recording recording(file);
    const std::string bytes = recording.compacted();
    if (bytes.size() < fs::file_size(file)) write_file(file, bytes);
    std::size_t pipelines = 0;
    for (const RecordedCall& call : recording.calls()) pipelines += call.pipelines.size();
    say(fmt::format("recorded {} with {} in {} ({})", count_of(pipelines, "pipeline"),
                    count_of(recording.shader_count(), "shader"), name_, format_bytes(bytes.size())));
  }

  std::string name_;
  std::vector<std::string> settings_;
  std::vector<std::string> command_;
};

const Registration<Record> registration("record", "Save the calls with which a program creates its pipelines");

}  // namespace
}  // namespace whittle::cli
