#include "runtime/kernel_cache.hpp"

#include <set>

#include "core/faults.hpp"
#include "core/text.hpp"
#include "isokern/error.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/recorder.hpp"

namespace isokern::runtime {
namespace {

// A fault may be reported after its kernel is gone, so names are kept.
const char* lasting(const std::string& name) {
  static std::mutex mutex;
  static auto* const names = new std::set<std::string>;
  std::lock_guard lock(mutex);
  return names->insert(name).first->c_str();
}

}  // namespace

std::shared_ptr<Module> load_module(Context& context, const Source& source, const std::string& name) {
  Backend& backend = context.backend();
  const std::string key = cat(version(), "\n", backend.compiler_identity(), "\n", int(source.math),
                              int(source.wraps), "\n", source.text);
  auto loaded = context.modules.get(key, [&]() -> std::shared_ptr<Module> {
    const HostSpan span(context, Phase::build, name, 0);
    if (const auto binary = disk_cache::find(key)) {
      try {
        std::unique_ptr<Module> module = backend.load(*binary, source);
        count(&Counters::disk_cache_hits);
        return module;
      } catch (const Error&) {
        // The driver refuses what it once made. Build it again.
      }
    }
    if (fault_due(Fault::compile)) throw DeviceError("the compiler could not be started");
    const std::string binary = backend.compile(source);
    count(&Counters::compiles);
    std::unique_ptr<Module> module = backend.load(binary, source);
    disk_cache::store(key, binary);
    return module;
  });
  backend.try_compiler();
  if (source.math == Math::same_bits) context.warn_once_if_inexact();
  return loaded;
}

Kernel::Kernel(Context& context, std::shared_ptr<Module> module, const std::string& entry,
               const std::string& name)
    : context_(&context),
      module_(std::move(module)),
      function_(module_->function(entry)),
      name_(lasting(name)) {}

}  // namespace isokern::runtime
