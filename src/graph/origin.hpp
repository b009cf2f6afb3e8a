#pragma once

#include "core/internal.hpp"
#include "core/layout.hpp"
#include "isokern/dtype.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::detail {

/// What a library above the graph knows of a storage, such as the grid that it lies on. Lazy values inherit
/// the weightiest of their inputs' origins. The storage that one watches also tells it of its uses.
class Origin {
 public:
  virtual ~Origin() = default;
  /// As an expression or a kernel takes these items. It may warn or throw.
  virtual void note_read(DType /*dtype*/, const Layout& /*view*/) {}
  virtual void note_write(DType /*dtype*/, const Layout& /*view*/) {}
  /// A replay does not repeat those calls. It sets what the recorded call left.
  virtual bool is_stale() const { return false; }
  virtual void set_stale(bool /*is_stale*/) {}

  int weight = 0;
};

}  // namespace isokern::detail
ISOKERN_INTERNAL_END
