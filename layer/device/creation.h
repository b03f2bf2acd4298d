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

class Creation {
 public:
  Creation(const Creation&) = delete;
  Creation& operator=(const Creation&) = delete;
  virtual ~Creation() = default;

  // The whole call: conclude(begin()).
  VkResult run() noexcept { return conclude(begin()); }
  // Decides the stages, and calls the driver once.
  VkResult begin() noexcept;
  // Retries with the originals if the driver rejected rewritten code, then keeps the records.
  VkResult conclude(VkResult result) noexcept;

  // Calls the next layer with `count` create infos of this route's type, and with nothing around it.
  virtual VkResult call_driver(const void* create_infos, void* results) = 0;

  [[nodiscard]] std::span<const Stage> stages_of(std::uint32_t index) const { return stages_at(stages, index); }
  // Whether `infos` holds any rewritten code.
  [[nodiscard]] bool substituted() const { return infos != original_infos; }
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

 private:
  [[nodiscard]] bool has_result(std::uint32_t index) const;
  void prepare();
  VkResult attempt() noexcept;
  VkResult retry(VkResult rejection) noexcept;
  void explain_retry(VkResult rejection, VkResult result);
  void log_outcomes() const;

  bool vetoed_ = false;
  Duration total_time_{};
  Duration driver_time_{};
};

}  // namespace whittle
