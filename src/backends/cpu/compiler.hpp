#pragma once

#include <string>
#include <vector>

#include "runtime/backend.hpp"

namespace isokern::cpu {

/// How much the optimiser may do. Each is tried if the one before gives wrong results.
enum class Caution : std::uint8_t { usual, no_vectors, no_optimiser };

/// The system's C++ compiler, run with no shell and no named files.
class Compiler {
 public:
  /// ISOKERN_CXX, else the first of g++, c++ and clang++ on the PATH. If there is none, the path is empty
  /// and `compile` throws DeviceError.
  Compiler();

  const std::string& path() const { return path_; }
  /// Changes when the compiler or its flags do.
  const std::string& identity() const { return identity_; }
  struct Result {
    std::string binary;  ///< The bytes of a shared object.
    /// If it was watched: flags that stop the wrong rewrites that g++ was seen to make.
    std::vector<std::string> cures;
  };
  Result compile(const runtime::Source& source, Caution caution, bool watches,
                 const std::vector<std::string>& cures = {}) const;

 private:
  std::string path_, identity_;
  bool is_clang_;
  std::vector<std::string> flags_;
};

}  // namespace isokern::cpu
