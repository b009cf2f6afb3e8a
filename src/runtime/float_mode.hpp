#pragma once

#include <cfenv>

namespace isokern::runtime {

/// Round to nearest, subnormals kept, no traps: whatever the caller, or a library it loaded, has set.
class StandardFloatMode {
 public:
#if defined(__x86_64__)
  StandardFloatMode() {
    if (differs()) __builtin_ia32_ldmxcsr(standard);
  }
  ~StandardFloatMode() {
    if (differs()) __builtin_ia32_ldmxcsr(saved_);
  }

 private:
  static constexpr unsigned standard = 0x1f80, status_flags = 0x3f;
  bool differs() const { return (saved_ & ~status_flags) != standard; }
  unsigned saved_ = __builtin_ia32_stmxcsr();
#else
  StandardFloatMode() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~StandardFloatMode() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
#endif
};

}  // namespace isokern::runtime
