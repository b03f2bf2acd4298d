// The words of the warning about a silent fragment shader.
#include <algorithm>
#include <utility>

#include "whittle/optimizer.h"

namespace whittle {

std::string describe(const SilentFragment& silent) {
  std::string text = "fragment shader '" + silent.entry_point + "' writes no output";
  if (silent.outputs.empty()) return text + ": it declares none";
  if (std::ranges::any_of(silent.outputs, &UnwrittenOutput::partly_written)) text += " whole";
  const char* separator = ": ";
  for (const UnwrittenOutput& output : silent.outputs) {
    const std::string location = "location " + std::to_string(output.location);
    const std::string name =
        output.name.empty() ? "the output at " + location : "'" + output.name + "' (" + location + ")";
    text += std::exchange(separator, "; ");
    if (output.partly_written) {
      text += name + " is only partly written, " +
              (output.removed_by_specialization ? "as this specialization removed other writes to it"
                                                : "and the shader never writes the rest");
    } else {
      text += (output.removed_by_specialization ? "this specialization removed the writes to "
                                                : "the shader never writes ") +
              name;
    }
  }
  return text;
}

}  // namespace whittle
