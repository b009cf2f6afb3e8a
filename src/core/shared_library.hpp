#pragma once

#include <dlfcn.h>

#include <string>
#include <vector>

#include "core/files.hpp"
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
    throw DeviceError(cat(names.front().substr(names.front().rfind('/') + 1), " was not found: ", advice));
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

/// Where the CUDA toolkit's libraries may be: on the loader's path, under CUDA_HOME, or in its usual place.
inline std::vector<std::string> in_cuda_folders(std::initializer_list<const char*> names) {
  std::vector<std::string> paths;
  const std::string home = setting("CUDA_HOME");
  for (const std::string& folder :
       {std::string(), home.empty() ? home : home + "/lib64/", std::string("/usr/local/cuda/lib64/")}) {
    for (const char* name : names) paths.push_back(folder + name);
  }
  return paths;
}

/// The path of one of isokern's optional libraries, which lie beside the main one.
std::string own_library(std::string_view name);

}  // namespace isokern
