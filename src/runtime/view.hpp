#pragma once

#include "core/layout.hpp"
#include "isokern/dtype.hpp"
#include "runtime/buffer.hpp"

namespace isokern::runtime {

/// Typed items in a buffer: an array with nothing lazy about it.
struct View {
  BufferPtr buffer;
  DType dtype;
  Layout layout;

  /// A new contiguous one, with unspecified content.
  static View allocate(Context& context, DType dtype, const Shape& shape) {
    const std::size_t bytes = checked_size(shape, dtype.size()) * dtype.size();
    return {std::make_shared<Buffer>(context, bytes), dtype, Layout::contiguous(shape)};
  }

  Context& context() const { return buffer->context(); }
  std::size_t byte_offset() const { return layout.offset * dtype.size(); }
  std::size_t bytes() const { return layout.size() * dtype.size(); }
};

}  // namespace isokern::runtime
