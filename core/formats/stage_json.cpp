#include "core/formats/stage_json.h"

namespace whittle {

void write_stage_members(JsonWriter& out, const Stage& stage) {
  out.member("shader", stage.hash());
  out.member("variant", hash_text(stage.variant()));
  out.member("name", stage.name);
  out.member("stage", vulkan_stage_name(stage.kind));
  out.member("entry_point", stage.entry_point);
  out.key("constants").begin_array();
  for (const Constant& constant : stage.constants) {
    out.begin_object();
    out.member("id", constant.id);
    out.member("size", constant.size);
    out.member("bits", constant.bits);
    out.end_object();
  }
  out.end_array();
  out.member("outcome", outcome_name(stage.ruling.outcome));
  out.member("reason", stage.ruling.reason.text);
  out.member("rewritten", stage.rewritten() ? shader_hash(stage.ruling.words) : "");
  out.member("needs_constants", !stage.rewritten() || stage.ruling.needs_constants);
}

void write_stage(JsonWriter& out, const Stage& stage) {
  out.begin_object();
  write_stage_members(out, stage);
  out.end_object();
}

std::string stage_json(const Stage& stage) {
  JsonWriter out;
  write_stage(out, stage);
  return std::string(out.text());
}

}  // namespace whittle
