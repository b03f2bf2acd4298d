// Ownership of the objects of SPIRV-Tools' C interface.
#pragma once

#include <spirv-tools/libspirv.h>

#include <memory>

namespace whittle {

template <class T, void (*kDestroy)(T*)>
struct Destroyer {
  void operator()(T* object) const { kDestroy(object); }
};
template <class T, void (*kDestroy)(T*)>
using Owned = std::unique_ptr<T, Destroyer<T, kDestroy>>;
using Context = Owned<spv_context_t, spvContextDestroy>;
using Diagnostic = Owned<spv_diagnostic_t, spvDiagnosticDestroy>;

inline Context make_context(spv_target_env environment) { return Context(spvContextCreate(environment)); }

}  // namespace whittle
