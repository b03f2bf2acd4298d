// The add-ons behind `whittle ab` and `whittle toggle`. Each is null, and so hooks nothing, unless a setting asks for
// it.
#pragma once

#include <memory>

#include "layer/device/addon.h"

namespace whittle {

// measure_dir: the device's name, the time taken to link libraries, and with measure_statistics the driver's figures.
std::unique_ptr<Addon> make_pipeline_meter(Device& device);
// measure_dir: GPU time for each submission.
std::unique_ptr<Addon> make_submission_timer(Device& device);
// measure_dir: frame times, and with capture_frames their pixels. Also exit_after_frames.
std::unique_ptr<Addon> make_frame_watcher(Device& device);
// ab_live
std::unique_ptr<Addon> make_live_comparison(Device& device);

}  // namespace whittle
