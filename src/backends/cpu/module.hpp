#pragma once

#include "runtime/backend.hpp"

namespace isokern::cpu {

/// Loads a shared object from memory, so that read-only and `noexec` folders do not matter.
std::unique_ptr<runtime::Module> load_shared_object(const std::string& binary);

}  // namespace isokern::cpu

/// Checked kernels call this and carry on. The launch throws the first message once it has ended.
extern "C" __attribute__((visibility("default"))) void isokern_kernel_fault(const char* message);
