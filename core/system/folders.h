// Where Whittle keeps things between runs. No folder is created here.
#pragma once

#include <cstdint>
#include <filesystem>

namespace whittle {

// $XDG_CACHE_HOME/whittle and $XDG_STATE_HOME/whittle, or their defaults under $HOME; empty if there is neither.
std::filesystem::path cache_folder();
std::filesystem::path state_folder();

// As much of it as can be removed.
void remove_tree(const std::filesystem::path& path);

// Removes a folder's oldest files and subfolders until it is within both limits. The newest always stays.
void prune_folder(const std::filesystem::path& folder, std::uintmax_t max_bytes, std::size_t max_entries);

}  // namespace whittle
