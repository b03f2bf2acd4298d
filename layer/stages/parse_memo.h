// SPIRV-Tools' validator parses a module twice, once only to count its instructions. The linker sends its calls of
// spvBinaryParse() here, and the second gets what the parser found for the first.
#pragma once

#include <spirv-tools/libspirv.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace whittle {

// Serves this thread while it lives. The words must not change meanwhile, nor be parsed for another environment.
class ParseMemo {
 public:
  struct Listener {
    void* data = nullptr;
    spv_parsed_header_fn_t header = nullptr;
    spv_parsed_instruction_fn_t instruction = nullptr;
  };

  explicit ParseMemo(std::span<const std::uint32_t> words);
  ParseMemo(const ParseMemo&) = delete;
  ParseMemo& operator=(const ParseMemo&) = delete;
  ~ParseMemo();

  // Null unless this thread has one for exactly these words.
  static ParseMemo* find(std::span<const std::uint32_t> words);

  // Calls `parser`, unless an earlier call got to the module's end.
  spv_result_t parse(decltype(&spvBinaryParse) parser, spv_const_context context, const Listener& listener,
                     spv_diagnostic* diagnostic);

 private:
  static spv_result_t note_header(void* self, spv_endianness_t order, std::uint32_t magic, std::uint32_t version,
                                  std::uint32_t generator, std::uint32_t bound, std::uint32_t schema);
  static spv_result_t note_instruction(void* self, const spv_parsed_instruction_t* instruction);
  spv_result_t tell_header(const Listener& listener) const;
  [[nodiscard]] spv_result_t replay(const Listener& listener) const;

  std::span<const std::uint32_t> words_;
  Listener listener_;
  bool complete_ = false;
  spv_endianness_t order_{};
  std::array<std::uint32_t, 5> header_{};
  std::vector<spv_parsed_instruction_t> instructions_;
  std::vector<spv_parsed_operand_t> operands_;  // of each instruction in turn
};

}  // namespace whittle
