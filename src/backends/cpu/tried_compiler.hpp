#pragma once

#include <atomic>
#include <string>

#include "backends/cpu/compiler.hpp"

namespace isokern::cpu {

/// The compiler, with the least caution under which it gets the known traps right. They are tried once for
/// each compiler and processor, and the verdict is kept in the disk cache.
class TriedCompiler {
 public:
  void set_processor(const std::string& description);
  const std::string& path() const { return compiler_.path(); }
  /// Changes when the compiler, its flags, the traps or the processor do.
  const std::string& identity() const { return identity_; }

  /// The bytes of a shared object.
  std::string compile(const runtime::Source& source);
  /// What it gets wrong under any flags; empty if nothing. Null if it could not be tried.
  const std::string* gap() noexcept;

 private:
  struct Verdict {
    Caution caution = Caution::usual;
    bool needs_watching = false;
    std::string gap;
  };

  const Verdict* stored_verdict();
  const Verdict& verdict();
  const Verdict& keep(Verdict verdict);
  /// The names of the traps that it falls into.
  std::string failures(Caution caution, bool& needs_watching) const;

  Compiler compiler_;
  std::string identity_;
  std::atomic<const Verdict*> verdict_{nullptr};  // Lives as long as the process.
};

}  // namespace isokern::cpu
