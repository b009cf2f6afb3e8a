#include "graph/exports.hpp"

#include "isokern/interop.hpp"

namespace isokern::detail {

void ExportGuard::enter(const Storage& storage) {
  if (std::find(contexts_.begin(), contexts_.end(), &storage.context) != contexts_.end()) return;
  storage.context.backend().follow_others(0);
  contexts_.push_back(&storage.context);
}

void ExportGuard::leave() noexcept try {
  for (runtime::Context* context : contexts_) context->backend().precede_others(default_stream);
} catch (const Error&) {
  return;  // The device has failed, and its next use says so.
}

}  // namespace isokern::detail
