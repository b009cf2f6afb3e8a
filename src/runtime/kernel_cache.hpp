#pragma once

#include <memory>
#include <string>

#include "core/internal.hpp"
#include "runtime/context.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::runtime {

/// The compiled form of finished text: from memory, else from disk, else from the compiler. `name`
/// labels the build in profiles. Throws CompileError with the compiler's own log.
std::shared_ptr<Module> load_module(Context& context, const Source& source, const std::string& name);

/// One entry point of a module, ready to launch.
class Kernel {
 public:
  /// `name` is what profiles and faults call it.
  Kernel(Context& context, std::shared_ptr<Module> module, const std::string& entry, const std::string& name);

  /// On its device's main queue.
  void launch(const LaunchShape& shape, std::span<const LaunchArgument> arguments) const {
    context_->queue.launch(*this, shape, arguments);
  }
  Function& function() const { return *function_; }
  const char* name() const { return name_; }
  std::size_t most_threads() const { return function_->most_threads; }

 private:
  Context* context_;
  std::shared_ptr<Module> module_;
  std::shared_ptr<Function> function_;
  const char* name_;
};

}  // namespace isokern::runtime
ISOKERN_INTERNAL_END
