// Puts the output together: what it must hold besides code, and the order of its sections.
#pragma once

#include "emit/liveness.h"

namespace whittle {

class ModuleWriter {
 public:
  // Puts the entry points and exported functions in line for the walker.
  ModuleWriter(Context& context, Walker& walker);

  // After the walk. This may still change the plan.
  void mark_live();
  // After mark_live().
  [[nodiscard]] std::span<const std::size_t> entries() const { return entries_; }
  [[nodiscard]] bool is_specializable() const;
  std::vector<Word> write();

 private:
  void keep_per_sample_loads(const Entry& entry);
  [[nodiscard]] bool is_read(Value variable, Word member) const;
  void keep_interface(const Entry& entry);
  void keep_workgroup_size(Id id);
  Value keep_instruction(Offset offset);

  Context& context_;
  const Program& program_;
  Graph& graph_;
  Walker& walker_;
  Liveness liveness_;
  std::vector<std::size_t> entries_;
  std::vector<Value> execution_modes_;
  std::vector<Value> sources_;
};

}  // namespace whittle
