// The linker sends the library's calls of spvBinaryParse() here, those inside SPIRV-Tools included.
#include "layer/stages/parse_memo.h"

extern "C" {

decltype(spvBinaryParse) __real_spvBinaryParse;

spv_result_t __wrap_spvBinaryParse(spv_const_context context, void* data, const std::uint32_t* words, std::size_t count,
                                   spv_parsed_header_fn_t header, spv_parsed_instruction_fn_t instruction,
                                   spv_diagnostic* diagnostic) {
  whittle::ParseMemo* memo = whittle::ParseMemo::find({words, count});
  return memo ? memo->parse(__real_spvBinaryParse, context, {data, header, instruction}, diagnostic)
              : __real_spvBinaryParse(context, data, words, count, header, instruction, diagnostic);
}
}
