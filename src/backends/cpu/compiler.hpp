#pragma once

#include <string>
#include <vector>

#include "runtime/backend.hpp"

namespace isokern::cpu {

/// The system's C++ compiler, run with no shell and no named files.
class Compiler {
 public:
  /// ISOKERN_CXX, else the first of g++, c++ and clang++ on the PATH. Throws DeviceError if there is none.
  Compiler();

  const std::string& path() const { return path_; }
  /// Changes when the compiler or its flags do.
  const std::string& identity() const { return identity_; }
  /// The bytes of a shared object.
  std::string compile(const runtime::Source& source) const;

 private:
  std::string path_, identity_;
  std::vector<std::string> flags_;
};

}  // namespace isokern::cpu
