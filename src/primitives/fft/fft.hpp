// Fourier transforms along one axis. The bits depend only on a row, its length and the dtype.
#pragma once

#include <functional>

#include "primitives/fft/kind.hpp"
#include "primitives/iteration.hpp"
#include "runtime/view.hpp"

namespace isokern::primitives::fft {

/// Items that a kernel computes. The text's one snippet is statements that return an item.
struct Computed {
  std::string_view key;
  std::function<language::KernelText()> text;
  Operands operands;
};

struct Source {
  /// With `computed`, it has no buffer. Otherwise it must be readable: see `reads_directly`.
  runtime::View view;
  const Computed* computed = nullptr;
  bool is_spare = false;  ///< It is contiguous, and may be overwritten.
};

struct Transform {
  Kind kind;
  std::size_t axis;
  std::int64_t points;  ///< On the real side, if there is one.
  double scale;         ///< Of the result.
};

bool reads_directly(const runtime::Context& context, const Layout& layout, std::size_t axis);

/// The source must not be empty. The result is contiguous. At most two buffers of its own live at a time.
runtime::View transform(runtime::Context& context, Source source, const Transform& transform);

}  // namespace isokern::primitives::fft
