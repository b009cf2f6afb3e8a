// A user's whole kernels, built for each device on which they are launched.
#pragma once

#include <map>
#include <mutex>

#include "language/program.hpp"
#include "runtime/kernel_cache.hpp"
#include "runtime/view.hpp"

namespace isokern::primitives {

/// One to three dimensions of work items.
struct WorkRange {
  Shape global;
  Shape local, offset;           ///< Either may be empty.
  std::size_t shared_bytes = 0;  ///< For `extern __shared__`.
};

/// For an array, `view`: contiguous, or null for a null pointer. For a value, `bytes` at `value`. For local
/// memory, `bytes`.
struct ProgramOperand {
  const runtime::View* view = nullptr;
  const void* value = nullptr;
  std::size_t bytes = 0;
  std::vector<runtime::Varying> varying;
};

class Program {
 public:
  explicit Program(language::ProgramText text) : text_(std::move(text)) {}

  /// The text may declare other kernels or types for a device without double.
  const std::vector<language::WholeKernel>& kernels(runtime::Context& context) const;
  const std::vector<language::GlobalVariable>& globals(runtime::Context& context) const;
  const language::ProgramText& text() const { return text_; }
  void build(runtime::Context& context) const;
  std::string source(runtime::Context& context) const;
  /// `kernel` is one of `kernels(context)`, and `operands` fit its parameters. `globals` is null unless
  /// a variable is in the buffer.
  void launch(runtime::Context& context, const language::WholeKernel& kernel, const WorkRange& range,
              std::span<const ProgramOperand> operands, const runtime::Buffer* globals = nullptr) const;

 private:
  struct OnDevice {
    std::mutex mutex;
    language::Target target;
    language::ProgramTranslation translation;
    language::Obstacles obstacles;                            // Loops that have failed to compile,
    std::optional<language::ProgramTranslation> with_fibers;  // and what takes their place.
    std::vector<std::optional<runtime::Kernel>> built[2];     // The second is for wide launches.

    const language::ProgramTranslation& in_use() const { return with_fibers ? *with_fibers : translation; }
  };
  OnDevice& on(runtime::Context& context) const;
  /// Compiles one kernel that has an entry of its own, or with null all the others. Needs the device's mutex.
  void compile(runtime::Context& context, OnDevice& device, bool wide,
               const language::WholeKernel* alone) const;
  const runtime::Kernel& built(runtime::Context& context, bool wide, std::size_t number) const;

  language::ProgramText text_;
  mutable std::mutex mutex_;
  mutable std::map<const runtime::Context*, OnDevice> devices_;
};

}  // namespace isokern::primitives
