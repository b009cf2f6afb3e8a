#include "core/shared_library.hpp"

#include <filesystem>

namespace isokern {

std::string own_library(std::string_view name) {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&own_library), &self);
  return std::filesystem::path(self.dli_fname ? self.dli_fname : "").replace_filename(name);
}

}  // namespace isokern
