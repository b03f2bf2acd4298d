// The records in `measure_dir`. Each is written at once, as a program may end without destroying its device.
#pragma once

#include <string>
#include <string_view>

#include "core/system/os.h"
#include "layer/device/instance.h"

namespace whittle {

class Journal {
 public:
  explicit Journal(Instance& instance);

  // `fields` are the members of a JSON object, without its braces. Any thread may write.
  void write(std::string_view kind, std::string_view fields) const;
  // Says, once, why something that was asked for is not measured: in the log, and in a record.
  void note(const std::string& text) const;

 private:
  Log& log_;
  os::File file_;
};

}  // namespace whittle
