#pragma once

#include <dlfcn.h>

#include <optional>
#include <string>
#include <vector>

#include "core/files.hpp"
#include "core/internal.hpp"
#include "core/text.hpp"
#include "isokern/error.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern {

/// A driver or library loaded at run time, for the rest of the process.
class SharedLibrary {
 public:
  /// The first of `names` that loads, or DeviceError with `advice`.
  SharedLibrary(const std::vector<std::string>& names, std::string_view advice);
  /// Nothing if there is no such file. Throws DeviceError if there is one that does not load.
  static std::optional<SharedLibrary> find(const std::string& name);

  /// Leaves `function` null if the library lacks it.
  template <class Function>
  void bind_optional(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(dlsym(handle_, symbol));
  }
  template <class Function>
  void bind(Function*& function, const char* symbol) const {
    bind_optional(function, symbol);
    if (!function) throw DeviceError(cat(path(), " is too old: it has no ", symbol));
  }

  /// Where the loader found it.
  std::string path() const;

 private:
  explicit SharedLibrary(void* handle) : handle_(handle) {}
  void* handle_ = nullptr;
};

/// The path of one of isokern's optional libraries, which lie beside the main one.
std::string own_library(std::string_view name);

}  // namespace isokern
ISOKERN_INTERNAL_END
