#include "runtime/context.hpp"

#include <cstdio>

#include "core/text.hpp"
#include "isokern/error.hpp"

namespace isokern {
namespace runtime {

Context::Context(std::unique_ptr<Backend> backend) : pool(*backend), backend_(std::move(backend)) {}

void Context::refuse_after_fork() const {
  throw DeviceError(cat(info().name,
                        " was opened before this process was forked, and its driver cannot be used "
                        "in the child: use the cpu device, or start processes with 'spawn'"));
}

void Context::rethrow_with_kernels() {
  try {
    throw;
  } catch (const DeviceError& error) {
    const unsigned count = launches_.load();
    if (count == 0 || forked_) throw;
    std::string names;
    for (unsigned back = 1; back <= std::min<unsigned>(count, recent_.size()); ++back) {
      const char* name = recent_[(count - back) % recent_.size()].load();
      names += cat(back > 1 ? ", '" : "'", name ? name : "", "'");
    }
    throw DeviceError(cat(error.what(), "; kernels started since the last wait, latest first: ", names));
  }
}

void Context::warn_once_if_inexact() {
  if (info().same_bits || warned_.exchange(true)) return;
  std::fprintf(stderr, "isokern: warning: results on %s (%s) may differ from other devices': it lacks %s\n",
               info().name.c_str(), info().model.c_str(), info().same_bits_gap.c_str());
}

}  // namespace runtime

const DeviceInfo& Device::info() const { return context_->info(); }
void Device::synchronize() const { context_->synchronize(); }
MemoryUsage Device::memory_usage() const { return context_->pool.usage(); }
void Device::set_memory_limit(std::size_t bytes) const { context_->pool.set_limit(bytes); }
void Device::release_cached_memory() const { context_->pool.release_cached(); }
void Device::reset_peak_memory() const { context_->pool.reset_peak(); }
NativeHandles Device::native_handles() const { return context_->backend().native(); }

}  // namespace isokern
