#pragma once

#include "core/internal.hpp"
#include "isokern/array.hpp"
#include "primitives/fft/kind.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::detail {

using FourierKind = primitives::fft::Kind;

/// The transform along distinct axes, of which a real one halves the last, times `scale`. The items must be
/// complex, or real for `from_real`. For `to_real`, `length` is the result's along that last axis.
///
/// Forward transforms take the axes from last to first, and backward ones from first to last. The last of
/// them applies the scale. A lazy array is computed as the first reads it.
Array fourier_transform(const Array& a, FourierKind kind, const Shape& axes, std::int64_t length,
                        double scale);

}  // namespace isokern::detail
ISOKERN_INTERNAL_END
