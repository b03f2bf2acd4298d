// The records in `measure_dir`. Each is written at once, as a program may end without destroying its device.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/system/os.h"
#include "core/text/json_writer.h"
#include "layer/device/instance.h"

namespace whittle {

class Journal {
 public:
  explicit Journal(Instance& instance);

  // `write_members` adds those that are particular to the kind. Any thread may write.
  void write(std::string_view kind, const std::function<void(JsonWriter&)>& write_members) const;
  // Says, once, why something that was asked for is not measured: in the log, and in a record.
  void note(const std::string& text) const;

 private:
  Log& log_;
  os::File file_;
};

}  // namespace whittle
