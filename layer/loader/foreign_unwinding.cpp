// A thread may be unwound through the layer by someone else: pthread_exit() or a cancellation inside the driver, Wine
// ending a thread from a signal handler at any instruction, or an exception from one of the program's callbacks.
// Drivers are written in C, and let that pass. C++ frames would end the process: at a noexcept, at a catch (...),
// between two calls, or because the layer's private unwinder does not know the other's state.
//
// The linker sends every frame of the library here, those of SPIRV-Tools included, and for such unwinding they behave
// as C frames do. No destructor runs. That abandons the call's memory, but it is also not safe to destroy the
// substitute modules: the driver may never release the locks that this thread held.
#include <unwind.h>

#include <cstdint>

#include "layer/watching/watch.h"

extern "C" {

// The linker's bounds of this library's code.
[[gnu::visibility("hidden")]] extern const char __ehdr_start[];
[[gnu::visibility("hidden")]] extern const char _etext[];

_Unwind_Reason_Code __real___gxx_personality_v0(int version, _Unwind_Action actions, _Unwind_Exception_Class kind,
                                                _Unwind_Exception* exception, _Unwind_Context* context);

_Unwind_Reason_Code __wrap___gxx_personality_v0(int version, _Unwind_Action actions, _Unwind_Exception_Class kind,
                                                _Unwind_Exception* exception, _Unwind_Context* context) {
  const auto address = [](const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
  const std::uintptr_t unwinder = address(__builtin_return_address(0));
  const bool own_unwinder = unwinder >= address(__ehdr_start) && unwinder < address(_etext);
  // A sanitizer build shares the program's unwinder, and so cannot tell whose exception it is.
  const bool foreign = (actions & _UA_FORCE_UNWIND) != 0 || (WHITTLE_PRIVATE_RUNTIME && !own_unwinder);
  if (!foreign) return __real___gxx_personality_v0(version, actions, kind, exception, context);
  if ((actions & _UA_CLEANUP_PHASE) != 0) whittle::Watch::forget_calls_of_this_thread();
  return _URC_CONTINUE_UNWIND;
}
}
