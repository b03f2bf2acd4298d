#include "stages/colour_scan.h"

#include <spirv/unified1/spirv.hpp>
#include <vector>

namespace whittle {
namespace {

using Instruction = std::span<const std::uint32_t>;

constexpr std::size_t kHeaderWords = 5;
constexpr std::size_t kBoundWord = 3;
constexpr std::uint32_t kMaxComponents = 4;

class ColourScan {
 public:
  explicit ColourScan(std::size_t id_count) : ids_(id_count) {}

  // Gives true at a store that completes an output.
  bool read(Instruction instruction) {
    const auto word = [&](std::size_t at) { return at < instruction.size() ? instruction[at] : 0; };
    switch (instruction[0] & spv::OpCodeMask) {
      case spv::OpEntryPoint:
        ++entry_points_;
        entry_function_ = word(2);
        break;
      case spv::OpDecorate:
        if (word(2) == spv::DecorationBuiltIn) id(word(1)).built_in = true;
        break;
      case spv::OpTypeVector:
        if (word(3) <= kMaxComponents) id(word(1)).components = static_cast<std::uint8_t>((1U << word(3)) - 1);
        break;
      case spv::OpTypePointer:
        id(word(1)).components = id(word(3)).components;
        break;
      case spv::OpConstant:
        if (word(3) < kMaxComponents) id(word(2)).selects = static_cast<std::uint8_t>(1U << word(3));
        break;
      case spv::OpConstantTrue:
      case spv::OpConstantFalse:
      case spv::OpSpecConstantTrue:
      case spv::OpSpecConstantFalse:
      case spv::OpSpecConstant:
        branches_may_be_dead_ = true;
        break;
      case spv::OpVariable:
        if (word(3) == spv::StorageClassOutput && !id(word(2)).built_in) {
          id(word(2)) = {.output = word(2), .components = id(word(1)).components, .unwritten = id(word(1)).components};
        }
        break;
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
        note_part(id(word(2)), id(word(3)), id(word(4)));
        break;
      case spv::OpFunction:
        in_entry_ = entry_points_ == 1 && word(2) == entry_function_;
        break;
      case spv::OpSelectionMerge:
      case spv::OpLoopMerge:
        if (outermost_merge_ == 0) outermost_merge_ = word(1);
        break;
      case spv::OpLabel:
        if (outermost_merge_ == word(1)) outermost_merge_ = 0;
        break;
      case spv::OpReturn:
        may_have_returned_ |= in_entry_;
        break;
      case spv::OpStore:
        return completes(id(word(1)));
      default:
        break;
    }
    return false;
  }

 private:
  // `components` has a bit for each one of a vector type, or that a pointer covers; none for any other type, of which
  // any part counts as the whole.
  struct Id {
    std::uint32_t output = 0;  // the colour output that a pointer leads into
    std::uint8_t components = 0;
    std::uint8_t unwritten = 0;
    std::uint8_t selects = 0;  // the component that a constant indexes
    bool built_in = false;
  };

  Id& id(std::uint32_t value) { return value != 0 && value < ids_.size() ? ids_[value] : spare_ = {}; }

  static void note_part(Id& part, const Id& base, const Id& index) {
    if (base.output != 0) part = {.output = base.output, .components = index.selects};
  }

  bool completes(Id pointer) {
    const bool conditional = outermost_merge_ != 0 || may_have_returned_;
    if (pointer.output == 0 || !in_entry_ || (conditional && branches_may_be_dead_)) return false;
    Id& output = id(pointer.output);
    output.unwritten &= static_cast<std::uint8_t>(~pointer.components);
    return output.unwritten == 0;
  }

  std::vector<Id> ids_;
  Id spare_;
  std::uint32_t entry_points_ = 0;
  std::uint32_t entry_function_ = 0;
  std::uint32_t outermost_merge_ = 0;
  bool in_entry_ = false;
  bool branches_may_be_dead_ = false;
  bool may_have_returned_ = false;
};

}  // namespace

bool plainly_writes_colour(std::span<const std::uint32_t> words) {
  // A module with very sparse ids is not worth a table.
  if (words.size() < kHeaderWords || words[kBoundWord] / 4 > words.size()) return false;
  ColourScan scan(words[kBoundWord]);
  for (words = words.subspan(kHeaderWords); !words.empty();) {
    const std::size_t length = words[0] >> spv::WordCountShift;
    if (length == 0 || length > words.size()) return false;
    if (scan.read(words.first(length))) return true;
    words = words.subspan(length);
  }
  return false;
}

}  // namespace whittle
