#include "cli/ab/summary.h"
#include "cli/support/files.h"
#include "cli/support/messages.h"
#include "cli/support/subcommand.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;

class Report : public Subcommand {
 public:
  std::vector<Argument> arguments() override {
    return {{"file", &input_, "What the layer's setting `report` wrote", "FILE.jsonl", true},
            {"-o,--output", &output_, "The page (default: FILE.html)", "FILE"},
            {"--shaders", &shaders_, "The same run's `dump_dir`, for each shader's disassembly", "DIR"}};
  }

  int run() override {
    if (!fs::exists(input_) || fs::is_directory(input_)) fail("cannot read {}: there is no such file", input_);
    if (!shaders_.empty() && !fs::is_directory(shaders_)) fail("--shaders: {} is not a folder", shaders_);
    if (output_.empty()) output_ = fs::path(input_).replace_extension(".html");
    if (std::error_code missing; fs::equivalent(input_, output_, missing)) {
      fail("the page would replace {}: name another with --output", input_);
    }
    ab::Arm arm{.timed = std::vector<ab::Measured>(1), .shaders = shaders_};
    arm.timed.front().add_report(input_);
    if (arm.timed.front().pipelines.empty()) fail("{} holds no record of the layer's report", input_);

    nlohmann::json summary = ab::summarize({}, arm);
    summary["command"] = input_;
    if (shaders_.empty()) summary["notes"].push_back("for disassembly, run with dump_dir=DIR and give --shaders DIR");
    ab::add_verdict(summary);
    write_file(output_, ab::render_page(summary, {}));
    if (output_ == "-") return 0;
    ab::print_verdict(summary);
    fmt::print("Report: {}\n", printable(output_));
    return 0;
  }

 private:
  std::string input_;
  std::string output_;
  std::string shaders_;
};

const Registration<Report> registration("report", "Make a web page of one run's report");

}  // namespace
}  // namespace whittle::cli
