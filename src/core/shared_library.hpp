#pragma once

#include <dlfcn.h>

#include <string>
#include <vector>

#include "core/text.hpp"
#include "isokern/error.hpp"

namespace isokern {

/// A driver or library loaded at run time, for the rest of the process.
class SharedLibrary {
 public:
  /// The first of `names` that loads, or DeviceError with `advice`.
  SharedLibrary(const std::vector<std::string>& names, std::string_view advice) {
    for (const std::string& name : names) {
      name_ = name;
      if ((handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL))) return;
    }
    throw DeviceError(cat(names.front(), " was not found: ", advice));
  }

  template <class Function>
  void bind(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(dlsym(handle_, symbol));
    if (!function) throw DeviceError(cat(name_, " is too old: it has no ", symbol));
  }

 private:
  std::string name_;
  void* handle_ = nullptr;
};

}  // namespace isokern
