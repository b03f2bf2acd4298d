#include <algorithm>
#include <map>
#include <spirv/unified1/spirv.hpp>

#include "whittle/optimizer.h"

namespace whittle {

struct Module::State {
  std::string refusal;
  std::vector<std::uint32_t> words;
  std::vector<EntryPoint> entry_points;
  std::vector<SpecConstant> constants;
  std::map<std::uint32_t, std::uint32_t> spec_ids;
};

Module::Module(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Module Module::analyse(std::span<const std::uint32_t> words) {
  auto state = std::make_shared<State>();
  state->words.assign(words.begin(), words.end());
  if (words.size() < 5 || words[0] != spv::MagicNumber) state->refusal = "not a SPIR-V module";
  std::map<std::uint32_t, SpecConstant> types;
  std::map<std::uint32_t, std::string> names;
  for (std::size_t at = 5; state->refusal.empty() && at < words.size(); at += words[at] >> 16U) {
    const std::uint32_t* w = &words[at];
    const std::uint32_t op = w[0] & 0xffffU;
    if (w[0] >> 16U == 0 || at + (w[0] >> 16U) > words.size()) {
      state->refusal = "an instruction runs past the end of the module";
    } else if (op == spv::OpEntryPoint) {
      state->entry_points.push_back({reinterpret_cast<const char*>(w + 3), w[1]});
    } else if (op == spv::OpName) {
      names[w[1]] = reinterpret_cast<const char*>(w + 2);
    } else if (op == spv::OpDecorate && w[2] == spv::DecorationSpecId) {
      state->spec_ids[w[1]] = w[3];
    } else if (op == spv::OpTypeInt || op == spv::OpTypeFloat) {
      types[w[1]].size = w[2] / 8;
      types[w[1]].kind = op == spv::OpTypeFloat ? ScalarKind::kFloat : w[3] ? ScalarKind::kSigned : ScalarKind::kUnsigned;
    } else if (op >= spv::OpSpecConstantTrue && op <= spv::OpSpecConstant && state->spec_ids.contains(w[2])) {
      SpecConstant constant = types[w[1]];
      constant.id = state->spec_ids[w[2]];
      constant.name = names[w[2]];
      constant.default_bits = op == spv::OpSpecConstant ? w[3] : op == spv::OpSpecConstantTrue;
      state->constants.push_back(constant);
    }
  }
  return Module(state);
}

const std::string& Module::refusal() const { return state_->refusal; }
std::span<const EntryPoint> Module::entry_points() const { return state_->entry_points; }
std::span<const SpecConstant> Module::constants() const { return state_->constants; }
std::size_t Module::memory_bytes() const { return state_->words.size() * 4; }

std::optional<std::size_t> Module::find_entry_point(std::string_view name, std::uint32_t execution_model) const {
  for (std::size_t i = 0; i < state_->entry_points.size(); ++i) {
    if (state_->entry_points[i].name == name && state_->entry_points[i].execution_model == execution_model) return i;
  }
  return std::nullopt;
}

Result Module::specialize(const Options& options) const {
  Result result;
  result.reason = state_->refusal;
  if (!result.reason.empty()) return result;
  result.status = Result::Status::kOptimized;
  result.specializable = true;
  result.words = state_->words;
  for (std::size_t at = 5; at < result.words.size(); at += result.words[at] >> 16U) {
    std::uint32_t* w = &result.words[at];
    const std::uint32_t op = w[0] & 0xffffU;
    if (op < spv::OpSpecConstantTrue || op > spv::OpSpecConstant || !state_->spec_ids.contains(w[2])) continue;
    const auto value = std::ranges::find(options.values, state_->spec_ids.at(w[2]), &SpecValue::id);
    if (value == options.values.end()) continue;
    if (op == spv::OpSpecConstant) {
      w[3] = static_cast<std::uint32_t>(value->bits);
    } else {
      w[0] = 3U << 16U | (value->bits ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse);
    }
  }
  result.words[2] = 0;
  return result;
}

bool may_gain(std::span<const std::uint32_t> words) { return words.size() > 1000; }

std::string describe(const SilentFragment& silent) { return "'" + silent.entry_point + "' writes no output"; }

}  // namespace whittle
