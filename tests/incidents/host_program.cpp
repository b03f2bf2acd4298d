// A Vulkan program with one habit that the layer must put up with: host-program HABIT COMPUTE.spv VALUE
// VALUE is constant 0 of the pipeline that the habit concerns. Each habit prints "done" if it gets to its end.
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <map>
#include <mutex>
#include <thread>

#include "gpu/compute.h"

namespace {

struct Announcer {
  ~Announcer() { std::puts("unwound"); }
};

// The two that Chromium's GPU sandbox kills a process for, and that a layer with files would reach for.
void enter_sandbox() {
  std::array<sock_filter, 5> steps = {
      {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_flock, 2, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pwrite64, 1, 0),
       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)}};
  const sock_fprog filter{steps.size(), steps.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter) != 0) {
    throw std::runtime_error("cannot enter the sandbox");
  }
}

// Whether the signal that is being handled interrupted the layer's own code.
bool interrupted_the_layer() {
  bool in_layer = false;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* result) {
        int interrupted = 0;
        const auto* address = reinterpret_cast<const void*>(_Unwind_GetIPInfo(frame, &interrupted));
        if (interrupted == 0) return _URC_NO_REASON;
        Dl_info info{};
        *static_cast<bool*>(result) =
            dladdr(address, &info) != 0 && std::string_view(info.dli_fname).ends_with("libVkLayer_whittle.so");
        return _URC_END_OF_STACK;
      },
      &in_layer);
  return in_layer;
}

class Host {
 public:
  Host(const char* file, std::uint32_t value) : code_(gpu::read_spirv(file)), value_(value) {}

  void ends_a_thread() {
    std::thread([&] {
      const Announcer announcer;
      compile(value_);
    }).join();
    carry_on();
  }

  void catches() {
    try {
      const Announcer announcer;
      compile(value_);
    } catch (std::uint32_t) {
      std::puts("caught");
    }
    carry_on();
  }

  // As Wine does at exit, but only in the layer's code: the driver's and the C library's are not under test.
  void ends_threads_from_a_signal() {
    static std::atomic<bool> ended;
    static std::atomic<int> chances;
    interrupted_the_layer();  // so that nothing is left to be loaded in the handler
    std::signal(SIGUSR1, [](int) {
      if (!interrupted_the_layer() || --chances > 0) return;  // NOLINT(bugprone-signal-handler)
      ended = true;
      pthread_exit(nullptr);  // NOLINT(bugprone-signal-handler)
    });
    chances = static_cast<int>(value_);
    std::thread worker([&] {
      for (std::uint32_t i = 0;; ++i) compile(i);
    });
    for (; !ended; usleep(50)) pthread_kill(worker.native_handle(), SIGUSR1);
    worker.join();
    finish_untidily();
  }

  void cancels_a_thread() {
    std::thread([&] {
      pthread_cancel(pthread_self());
      compile(value_);
      pthread_testcancel();
    }).join();
    carry_on();
  }

  // Its messenger takes the lock that it holds across the call.
  void locks() {
    listen([](auto, auto, const VkDebugUtilsMessengerCallbackDataEXT* data, void* self) {
      const std::lock_guard lock(static_cast<Host*>(self)->engine_);
      std::printf("%s on %s thread\n", data->pMessageIdName, gettid() == getpid() ? "the calling" : "another");
      return VK_FALSE;
    });
    const std::lock_guard lock(engine_);
    flockfile(stderr);
    compile(value_);
    funlockfile(stderr);
  }

  // One thread waits in the messenger for the lock, while its holder makes a call that has a message too.
  void locks_on_two_threads() {
    static std::atomic<bool> waiting;
    listen([](auto, auto, auto, void* self) {
      waiting = true;
      const std::lock_guard lock(static_cast<Host*>(self)->engine_);
      return VK_FALSE;
    });
    std::jthread other;
    const std::lock_guard lock(engine_);
    other = std::jthread([&] { compile(value_); });
    while (!waiting) std::this_thread::yield();
    compile(value_ + 1);
  }

  void sandboxes() {
    enter_sandbox();
    compile(value_);
  }

  void counts_threads() { std::printf("%td\n", threads_at_start_); }

  void closes_its_error_pipe() {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0 || close(ends[0]) != 0 || dup2(ends[1], STDERR_FILENO) < 0) std::abort();
    compile(value_);
  }

 private:
  // With no destructor between the caller and the driver.
  void compile(std::uint32_t value) const {
    const VkSpecializationMapEntry entry{0, 0, sizeof value};
    const VkSpecializationInfo constants{1, &entry, sizeof value, &value};
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = gpu::stage_info(VK_SHADER_STAGE_COMPUTE_BIT, module_.get(), &constants),
        .layout = bindings_.layout()};
    VkPipeline pipeline = VK_NULL_HANDLE;
    gpu::check(vkCreateComputePipelines(device_.get(), {}, 1, &info, nullptr, &pipeline), "compile");
    vkDestroyPipeline(device_.get(), pipeline, nullptr);
  }

  // For long enough that the watchdog would speak of an abandoned call. Ends as a kill does, which leaves any record.
  void carry_on() const {
    compile(1);
    std::this_thread::sleep_for(std::chrono::milliseconds(1500));
    finish_untidily();
  }

  [[noreturn]] static void finish_untidily() {
    std::puts("done");
    std::fflush(stdout);
    _exit(0);
  }

  void listen(PFN_vkDebugUtilsMessengerCallbackEXT callback) {
    const VkDebugUtilsMessengerCreateInfoEXT info{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                  .messageSeverity = 0x1110,
                                                  .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
                                                  .pfnUserCallback = callback,
                                                  .pUserData = this};
    VkDebugUtilsMessengerEXT handle = VK_NULL_HANDLE;
    gpu::check(command<PFN_vkCreateDebugUtilsMessengerEXT>("vkCreateDebugUtilsMessengerEXT")(device_.instance(), &info,
                                                                                             nullptr, &handle),
               "listen");
    messenger_ = {handle, [this](VkDebugUtilsMessengerEXT owned) {
                    command<PFN_vkDestroyDebugUtilsMessengerEXT>("vkDestroyDebugUtilsMessengerEXT")(device_.instance(),
                                                                                                    owned, nullptr);
                  }};
  }

  template <class Function>
  Function command(const char* name) const {
    return reinterpret_cast<Function>(vkGetInstanceProcAddr(device_.instance(), name));
  }

  gpu::Words code_;
  std::uint32_t value_;
  std::recursive_mutex engine_;
  gpu::Device device_{{.instance_extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME}}};
  std::ptrdiff_t threads_at_start_ = std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  gpu::Bindings bindings_{device_, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}};
  gpu::Owned<VkShaderModule> module_ = gpu::create_module(device_, code_);
  gpu::Owned<VkDebugUtilsMessengerEXT> messenger_;
};

}  // namespace

int main(int /*argc*/, char** argv) try {
  const std::map<std::string, void (Host::*)()> habits = {
      {"ends-a-thread", &Host::ends_a_thread},
      {"ends-threads-from-a-signal", &Host::ends_threads_from_a_signal},
      {"cancels-a-thread", &Host::cancels_a_thread},
      {"catches", &Host::catches},
      {"locks", &Host::locks},
      {"locks-on-two-threads", &Host::locks_on_two_threads},
      {"sandboxes", &Host::sandboxes},
      {"starts-sandboxed", &Host::sandboxes},
      {"counts-threads", &Host::counts_threads},
      {"closes-its-error-pipe", &Host::closes_its_error_pipe}};
  if (argv[1] == std::string_view("starts-sandboxed")) enter_sandbox();
  Host host(argv[2], std::stoul(argv[3]));
  (host.*habits.at(argv[1]))();
  std::puts("done");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "host-program: %s\n", error.what());
  return 1;
}
