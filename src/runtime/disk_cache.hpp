// Compiled kernels on disk. The cache only ever saves time: no failure here is an error.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace isokern::runtime::disk_cache {

std::optional<std::string> find(std::string_view key);
void store(std::string_view key, std::string_view binary);

/// The same for what was learnt about a compiler, which does not count as a kernel.
std::optional<std::string> find_note(std::string_view key);
void store_note(std::string_view key, std::string_view text);

/// The same for how long a kernel has been interpreted. That entry stands in for the kernel, and counts.
std::optional<std::string> find_time(std::string_view key);
void store_time(std::string_view key, std::string_view text);

}  // namespace isokern::runtime::disk_cache
