#include "core/shared_library.hpp"

#include <link.h>
#include <unistd.h>

#include <filesystem>

namespace isokern {

SharedLibrary::SharedLibrary(const std::vector<std::string>& names, std::string_view advice) {
  std::string problem = cat(names.front().substr(names.front().rfind('/') + 1), " was not found");
  for (const std::string& name : names) {
    try {
      if (const std::optional<SharedLibrary> library = find(name)) {
        handle_ = library->handle_;
        return;
      }
    } catch (const DeviceError& error) {
      problem = error.what();
    }
  }
  throw DeviceError(cat(problem, ": ", advice));
}

std::optional<SharedLibrary> SharedLibrary::find(const std::string& name) {
  const bool is_path = name.find('/') != std::string::npos;
  if (is_path && access(name.c_str(), F_OK) != 0) return std::nullopt;
  if (void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) return SharedLibrary(handle);
  // The loader's words begin with the file at fault: the bare name only if its search found none.
  const std::string reason = dlerror();
  if (!is_path && reason.starts_with(name + ":")) return std::nullopt;
  throw DeviceError(cat(name, " cannot be loaded (", reason, ")"));
}

std::string SharedLibrary::path() const {
  const link_map* map = nullptr;
  return dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

std::string own_library(std::string_view name) {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&own_library), &self);
  return std::filesystem::path(self.dli_fname ? self.dli_fname : "").replace_filename(name);
}

}  // namespace isokern
