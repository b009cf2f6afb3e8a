#pragma once

#include "runtime/compile_policy.hpp"

namespace support {

using isokern::runtime::CompileMode;

/// Forces the CPU to compile, or to interpret, while it lives.
class Compiling {
 public:
  explicit Compiling(CompileMode mode) { isokern::runtime::set_compile_mode(mode); }
  ~Compiling() { isokern::runtime::set_compile_mode(before_); }
  Compiling(const Compiling&) = delete;
  Compiling& operator=(const Compiling&) = delete;

 private:
  CompileMode before_ = isokern::runtime::compile_mode();
};

}  // namespace support
