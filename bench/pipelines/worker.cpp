// One measurement, in a process of its own. The layer is on or off as the environment says.
#include <malloc.h>

#include <future>

#include "bench/pipelines/factory.h"
#include "bench/pipelines/measurement.h"
#include "bench/workload.h"
#include "cli/support/json.h"
#include "cli/support/messages.h"
#include "cli/support/modules.h"

namespace whittle::bench {
namespace {

using Variant = PipelineFactory::Variant;

constexpr double kRateMilliseconds = 300;

constexpr std::string_view kEmptyShader = R"(
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %main "main"
  OpExecutionMode %main LocalSize 1 1 1
  %void = OpTypeVoid
  %type = OpTypeFunction %void
  %main = OpFunction %void None %type
  %label = OpLabel
  OpReturn
  OpFunctionEnd)";

double heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

gpu::Device create_device(bool statistics) {
  if (!statistics) return gpu::Device();
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR feature{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
      .pipelineExecutableInfo = VK_TRUE};
  return gpu::Device(
      {.device_extensions = {VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME}, .device_next = &feature});
}

template <class Item, class Function, class Info>
std::vector<Item> query(VkDevice device, const char* name, const Info& info, VkStructureType type) {
  const auto function = reinterpret_cast<Function>(vkGetDeviceProcAddr(device, name));
  std::uint32_t count = 0;
  gpu::check(function(device, &info, &count, nullptr), name);
  std::vector<Item> items(count, Item{.sType = type});
  gpu::check(function(device, &info, &count, items.data()), name);
  return items;
}

void add_statistics(VkDevice device, VkPipeline pipeline, VkShaderStageFlags stage, Measurement& measurement) {
  const auto executables = query<VkPipelineExecutablePropertiesKHR, PFN_vkGetPipelineExecutablePropertiesKHR>(
      device, "vkGetPipelineExecutablePropertiesKHR",
      VkPipelineInfoKHR{.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline},
      VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR);
  const auto first = std::ranges::find_if(executables, [&](const auto& each) { return (each.stages & stage) != 0; });
  if (first == executables.end()) return;
  const VkPipelineExecutableInfoKHR which{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                          .pipeline = pipeline,
                                          .executableIndex = static_cast<std::uint32_t>(first - executables.begin())};
  for (const auto& statistic : query<VkPipelineExecutableStatisticKHR, PFN_vkGetPipelineExecutableStatisticsKHR>(
           device, "vkGetPipelineExecutableStatisticsKHR", which,
           VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR)) {
    const std::string_view name = statistic.name;
    if (name != "Instructions" && name != "Instruction Count") continue;
    measurement.instructions.push_back(static_cast<double>(statistic.value.u64));
    measurement.subgroup_sizes.push_back(first->subgroupSize);
  }
}

std::vector<gpu::Specialization> specializations_of(const Workload& workload) {
  std::vector<gpu::Specialization> all;
  for (const std::vector<SpecValue>& values : workload.pipelines) {
    gpu::Specialization& specialization = all.emplace_back();
    for (const SpecValue& value : values) {
      const std::uint32_t size = std::ranges::find(workload.module.constants(), value.id, &SpecConstant::id)->size;
      specialization.add({value.id, value.bits, size});
    }
  }
  return all;
}

class Worker : public cli::Subcommand {
 public:
  std::vector<cli::Argument> arguments() override {
    return {{"module", &path_, "NAME.spv, with NAME.specs beside it", "FILE", true},
            {"--partner", &partner_, "The pipeline's other stage", "FILE"},
            {"--ready-made", &ready_made_, "Use FOLDER/NAME.N.spv for the Nth pipeline, counting from 1", "FOLDER"},
            {"--batch", &batch_, "Pipelines in each call", "N"},
            {"--cpu-time", &cpu_time_, "Measure processor time"},
            {"--statistics", &statistics_, "Count machine instructions"},
            {"--threads", &threads_, "Measure throughput, with the driver's cache hit, on one thread and on two"}};
  }

  int run() override {
    const Workload workload(path_);
    const gpu::Words empty = assemble(kEmptyShader).words;

    const double start = now_ms(cpu_time_);
    const gpu::Device device = create_device(statistics_);
    std::ignore = PipelineFactory(device, read_interface(empty, {}), {})
                      .create(std::array{Variant{gpu::create_module(device, empty).get()}}, VK_NULL_HANDLE);
    Measurement measurement{.device = device.properties().deviceName, .startup_ms = now_ms(cpu_time_) - start};

    const Interface interface = read_interface(workload.words, workload.pipelines);
    const PipelineFactory factory(device, interface, partner_.empty() ? gpu::Words() : cli::read_module(partner_));
    const Job job{device, factory, interface.stage, codes_of(workload), specializations_of(workload)};
    threads_ ? measure_rates(job, measurement) : measure_creation(job, measurement);
    fmt::print("{}", cli::to_text(measurement));
    return 0;
  }

 private:
  struct Job {
    const gpu::Device& device;
    const PipelineFactory& factory;
    VkShaderStageFlags stage;
    std::vector<gpu::Words> codes;  // one, or one for each specialization
    std::vector<gpu::Specialization> specializations;

    // Without a cache of ours, what the driver keeps of each pipeline could not be freed, and would count as left.
    [[nodiscard]] gpu::Owned<VkPipelineCache> create_cache() const {
      return device.create(vkCreatePipelineCache, vkDestroyPipelineCache,
                           {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO});
    }
  };

  [[nodiscard]] std::vector<gpu::Words> codes_of(const Workload& workload) const {
    if (ready_made_.empty()) return {workload.words};
    std::vector<gpu::Words> codes;
    for (std::size_t number = 1; number <= workload.pipelines.size(); ++number) {
      codes.push_back(
          cli::read_module(fmt::format("{}/{}.{}.spv", ready_made_, workload.path.stem().string(), number)));
    }
    return codes;
  }

  void measure_creation(const Job& job, Measurement& measurement) const {
    const auto timed = [&](const auto& step) {
      const double start = now_ms(cpu_time_);
      step();
      measurement.create_ms += now_ms(cpu_time_) - start;
    };
    const double heap_at_start = heap_bytes();
    std::vector<gpu::Owned<VkShaderModule>> modules;
    timed([&] {
      for (const gpu::Words& code : job.codes) modules.push_back(gpu::create_module(job.device, code));
    });
    measurement.unused_bytes = heap_bytes() - heap_at_start;

    gpu::Owned<VkPipelineCache> cache = job.create_cache();
    for (std::size_t i = 0; i < job.specializations.size();) {
      std::vector<Variant> variants;
      for (; i < job.specializations.size() && variants.size() < std::max(batch_, 1U); ++i)
        variants.push_back({modules[i % modules.size()].get(), job.specializations[i].info()});
      std::vector<gpu::Owned<VkPipeline>> pipelines;
      timed([&] {
        pipelines =
            job.factory.create(variants, cache.get(), statistics_ ? VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR : 0);
      });
      if (!statistics_) continue;
      for (const auto& pipeline : pipelines) add_statistics(job.device.get(), pipeline.get(), job.stage, measurement);
    }
    cache.reset();

    const double heap_with_module = heap_bytes();
    timed([&] { modules.clear(); });
    measurement.used_bytes = heap_with_module - heap_bytes();
    measurement.left_bytes = heap_bytes() - heap_at_start;
  }

  static void measure_rates(const Job& job, Measurement& measurement) {
    const gpu::Owned<VkShaderModule> module = gpu::create_module(job.device, job.codes.front());
    const gpu::Owned<VkPipelineCache> cache = job.create_cache();
    std::vector<const VkSpecializationInfo*> infos;
    infos.reserve(job.specializations.size());
    for (const gpu::Specialization& specialization : job.specializations) infos.push_back(specialization.info());
    const auto create_all = [&] {
      for (const VkSpecializationInfo* info : infos)
        std::ignore = job.factory.create(std::array{Variant{module.get(), info}}, cache.get());
      return static_cast<double>(infos.size());
    };
    const auto rate = [&] {
      const double start = now_ms(false);
      double created = 0;
      while (now_ms(false) - start < kRateMilliseconds) created += create_all();
      return 1e3 * created / (now_ms(false) - start);
    };
    create_all();
    measurement.one_thread_rate = rate();
    std::future<double> other = std::async(std::launch::async, rate);
    measurement.two_thread_rate = rate();
    measurement.two_thread_rate += other.get();
  }

  std::string path_;
  std::string partner_;
  std::string ready_made_;
  unsigned batch_ = 1;
  bool cpu_time_ = false;
  bool statistics_ = false;
  bool threads_ = false;
};

const cli::Registration<Worker> registration("worker", "Take one measurement for `pipelines`");

}  // namespace
}  // namespace whittle::bench
