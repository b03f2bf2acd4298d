// One call that hands shaders to the driver. Each route says how to read and copy its create infos; the order of
// events, the retry and the records are the same for all.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/shaders/stage.h"
#include "layer/create_infos/route.h"

namespace whittle {

struct Device;

// Whether the driver is to get, for this stage, the identifier of code that was rewritten earlier.
inline bool is_translated(const Stage& stage) { return stage.ruling.reason.why == Why::kIdentifierTranslated; }

class Creation {
 public:
  Creation(const Creation&) = delete;
  Creation& operator=(const Creation&) = delete;
  virtual ~Creation() = default;

  // The whole call: conclude(begin()).
  VkResult run() noexcept { return conclude(begin()); }
  // Decides the stages, and has the driver make the pipelines, from its cache if it can.
  VkResult begin() noexcept;
  // Retries with the originals if the driver rejected rewritten code, then keeps the records.
  VkResult conclude(VkResult result) noexcept;

  // Calls the next layer with `count` create infos of this route's type, and with nothing around it.
  virtual VkResult call_driver(const void* create_infos, void* results) = 0;

  [[nodiscard]] std::span<const Stage> stages_of(std::uint32_t index) const { return stages_at(stages, index); }
  // Whether `infos` holds any rewritten code.
  [[nodiscard]] bool substituted() const { return infos != original_infos; }
  // Whether the current attempt is Whittle's own question, for which the driver compiles nothing.
  [[nodiscard]] bool asking() const { return asking_; }
  [[nodiscard]] bool is_first_attempt() const { return attempts_ == 1; }
  [[nodiscard]] Duration driver_time() const { return driver_time_; }

  Device& device;
  const Route route;
  const std::uint32_t count;
  const std::uint64_t serial;  // unique in the process
  const VkAllocationCallbacks* const allocator;
  const void* const original_infos;  // the application's
  const void* infos;                 // what the driver gets in the current attempt
  void* const handles;               // the application's array of results
  std::vector<Stage> stages;         // in order of Stage::index

 protected:
  Creation(Device& owner, Route way, std::uint32_t info_count, const void* create_infos,
           const VkAllocationCallbacks* callbacks, void* results) noexcept;

  // Fills `stages`, and skips those for which Whittle must stand aside. A stage without a shader must be skipped.
  virtual void collect() = 0;
  // Gives shallow copies of the create infos that hold each rewritten stage's words.
  virtual const void* substitute() = 0;
  // Destroys what a failed attempt did make, and nulls the handles.
  virtual void destroy_results() = 0;

  // Whether the route, and this call, can take ask_driver().
  [[nodiscard]] virtual bool can_ask() const { return false; }
  // Has the driver make those of `infos` that it can make without compiling, at once.
  virtual VkResult ask_driver() { return VK_PIPELINE_COMPILE_REQUIRED; }
  // Whether the results must come from a call that holds the application's deferred operation.
  [[nodiscard]] virtual bool is_deferrable() const { return false; }
  // The stages' outcomes and the handles are final, and the driver got rewritten code.
  virtual void note_results() {}

  [[nodiscard]] bool has_result(std::uint32_t index) const;

 private:
  template <class Step>
  void prepare(const Step& step) noexcept;
  void read_stages();
  void rewrite_stages();
  bool take_from_driver_cache() noexcept;
  bool ask_for_originals() noexcept;
  bool ask() noexcept;
  VkResult attempt() noexcept;
  VkResult retry(VkResult rejection) noexcept;
  void explain_retry(VkResult rejection, VkResult result);
  void log_outcomes() const;

  std::uint32_t attempts_ = 0;
  bool all_decided_ = false;  // decide_stages() has run
  bool asking_ = false;
  bool from_driver_cache_ = false;
  bool vetoed_ = false;
  Duration total_time_{};
  Duration driver_time_{};
};

}  // namespace whittle
