#include "core/formats/stage_json.h"

#include <fmt/compile.h>

#include <iterator>
#include <utility>

#include "core/text/json_text.h"

namespace whittle {

void append_stage_members(std::string& out, const Stage& stage) {
  fmt::memory_buffer text;
  const fmt::appender end(text);
  fmt::format_to(end, R"("shader":"{}","variant":"{}","name":{},"stage":"{}","entry_point":{},"constants":[)",
                 stage.hash(), hash_text(stage.content()), json_text(stage.name), vulkan_stage_name(stage.kind),
                 json_text(stage.entry_point));
  const char* separator = "";
  for (const Constant& constant : stage.constants) {
    fmt::format_to(end, FMT_COMPILE(R"({}{{"id":{},"size":{},"bits":{}}})"), std::exchange(separator, ","), constant.id,
                   constant.size, constant.bits);
  }
  fmt::format_to(end, R"(],"outcome":"{}","reason":{},"rewritten":"{}","needs_constants":{})",
                 outcome_name(stage.ruling.outcome), json_text(stage.ruling.reason),
                 stage.rewritten() ? shader_hash(stage.ruling.words) : "",
                 !stage.rewritten() || stage.ruling.needs_constants);
  out.append(text.data(), text.size());
}

void append_stage_object(std::string& out, const Stage& stage) {
  out += '{';
  append_stage_members(out, stage);
  out += "},";
}

void close_list(std::string& out, char bracket) {
  if (out.back() == ',') out.pop_back();
  out += bracket;
}

}  // namespace whittle
