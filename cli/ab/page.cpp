// Fills page/page.html. All that comes from the program is in one JSON block, which the script shows only as text.
#include <zlib.h>

#include <algorithm>

#include "cli/ab/summary.h"
#include "cli/support/files.h"
#include "cli/support/messages.h"
#include "cli/support/progress.h"
#include "page_parts.h"
#include "whittle/validate.h"

namespace whittle::cli::ab {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// Beyond these, the page names the files instead. The slowest pipelines, and the outputs that differ, come first.
constexpr std::size_t kListingBytes = std::size_t{16} << 20U;
constexpr std::size_t kPictureBytes = std::size_t{48} << 20U;

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < 3; ++i)
      bits = bits << 8U | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0U);
    for (std::size_t i = 0; i < 4; ++i) text += i <= group.size() ? kDigits[bits >> (18 - 6 * i) & 63U] : '=';
  }
  return text;
}

std::string deflated_listing(const std::string& bytes) {
  std::vector<std::uint32_t> words(bytes.size() / sizeof(std::uint32_t));
  std::copy_n(bytes.data(), std::span(words).size_bytes(), reinterpret_cast<char*>(words.data()));
  const std::string text = disassemble(words).value_or("; This is not SPIR-V that can be disassembled.");
  uLongf size = compressBound(text.size());
  std::string deflated(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(deflated.data()), &size, reinterpret_cast<const Bytef*>(text.data()),
               text.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  deflated.resize(size);
  return deflated;
}

// Files by their own names. One that is missing is left out, and one that does not fit is null.
class Assets {
 public:
  Assets(fs::path folder, std::size_t budget, std::string (*encode)(const std::string&))
      : folder_(std::move(folder)), budget_(budget), encode_(encode) {}

  void add(const json& holder, const char* key) {
    if (!holder.contains(key)) return;
    const std::string name = holder[key];
    if (files_.contains(name) || !fs::is_regular_file(folder_ / name)) return;
    json& content = files_[name];
    if (used_ >= budget_) return;
    content = base64(encode_(read_file(folder_ / name)));
    used_ += content.get_ref<const std::string&>().size();
  }

  [[nodiscard]] const json& files() const { return files_; }

 private:
  fs::path folder_;
  std::size_t budget_;
  std::size_t used_ = 0;
  std::string (*encode_)(const std::string&);
  json files_ = json::object();
};

// No "<" is left, so nothing can end the block or open a comment in it.
std::string script_block(const json& data) {
  std::string block;
  for (const char letter : data.dump(-1, ' ', false, json::error_handler_t::replace)) {
    letter == '<' ? block += "\\u003c" : block += letter;
  }
  return block;
}

}  // namespace

std::string render_page(const json& summary, const fs::path& folder) {
  Assets listings(folder, kListingBytes, deflated_listing);
  Progress progress("disassembling", summary["pipelines"].size());
  for (const json& pipeline : summary["pipelines"]) {
    for (const json& stage : pipeline["stages"]) {
      for (const char* arm : {"a", "b"}) listings.add(stage[arm], "file");
    }
    progress.advance();
  }
  Assets pictures(folder, kPictureBytes, [](const std::string& bytes) { return bytes; });
  for (const json& output : summary.value("outputs", json::array())) {
    for (const char* key : {"picture_a", "picture_b", "difference"}) pictures.add(output, key);
  }

  const std::string data = fmt::format(R"({{"report":{},"listings":{},"pictures":{}}})", script_block(summary),
                                       script_block(listings.files()), script_block(pictures.files()));
  return fmt::format(fmt::runtime(kPageHtml), fmt::arg("style", kPageStyle), fmt::arg("script", kPageScript),
                     fmt::arg("data", data));
}

}  // namespace whittle::cli::ab
