// Makes the calls that the layer described, with the objects that they name. Incidents and recordings share this.
#pragma once

#include <functional>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "cli/replaying/builder.h"
#include "cli/replaying/device.h"
#include "core/system/stopwatch.h"

namespace whittle::cli {

struct StageCode {
  std::span<const std::uint32_t> words;  // they must outlive the Recreation, which knows a module by their address
  bool frozen = false;                   // the constants are in the code already
  std::string name;
};

// What a description refers to. Each throws Error if it cannot give it.
struct Sources {
  std::function<StageCode(const std::string& variant)> code;
  std::function<nlohmann::json(const std::string& id)> object;
  // Whether to refuse what needs more than the device has. Otherwise it is tried.
  bool within_abilities = false;
};

struct CallResult {
  VkResult result = VK_SUCCESS;
  std::vector<std::uint64_t> handles;  // 0 where nothing was made
  Duration cpu_time{};                 // this thread's, in the Vulkan calls that made modules and pipelines
};

// All that it makes stays until destroy(). What cannot be prepared throws, and leaves it usable.
class Recreation {
 public:
  Recreation(const ReplayDevice& device, Sources sources);
  Recreation(const Recreation&) = delete;
  Recreation& operator=(const Recreation&) = delete;

  // One call with these create infos, of pipelines or of shader objects. A later link uses those given by their id.
  CallResult call(const nlohmann::json& infos);
  VkResult try_module(const StageCode& code);
  void destroy();

 private:
  struct Object {
    std::uint64_t handle = 0;
    std::exception_ptr failure;
  };

  template <class Info>
  Info* build(const nlohmann::json& array);
  template <class Info, class Handle>
  std::uint64_t make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                     void (*destroyer)(VkDevice, Handle, const VkAllocationCallbacks*),
                     const nlohmann::json& described);
  template <class Handle>
  std::uint64_t keep(Handle handle, void (*destroyer)(VkDevice, Handle, const VkAllocationCallbacks*));
  template <class Call>
  VkResult timed(const Call& call);
  [[nodiscard]] nlohmann::json resolve(const nlohmann::json& reference) const;
  std::uint64_t find_object(VkObjectType type, const nlohmann::json& reference);
  std::uint64_t make_object(VkObjectType type, const nlohmann::json& object);
  template <class Info, class Create, class... Before>
  CallResult make_pipelines_by(const nlohmann::json& described, Create create, Before... before);
  CallResult make_pipelines(const nlohmann::json& infos);
  CallResult make_shaders(const nlohmann::json& infos);
  VkShaderModule find_module(const StageCode& code);
  void add_code(void* stage, const std::string& variant);

  const ReplayDevice& device_;
  const VkuDeviceDispatchTable& commands_;
  Sources sources_;
  Builder builder_;
  std::map<std::pair<VkObjectType, std::string>, Object> objects_;  // by their description or id
  std::map<const std::uint32_t*, VkShaderModule> modules_;
  std::vector<std::function<void()>> destroyers_;
  Duration cpu_time_{};
};

}  // namespace whittle::cli
