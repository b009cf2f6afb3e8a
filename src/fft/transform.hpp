#pragma once

#include "core/internal.hpp"
#include "fft/plan.hpp"
#include "isokern/array.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::fft {

/// The unscaled transform along distinct axes, of which a real transform halves the last. The items must
/// be complex, or real for `from_real`. For `to_real`, `length` is the result's along that last axis.
Array transform(const Array& a, Kind kind, const Shape& axes, std::int64_t length = 0);

}  // namespace isokern::fft
ISOKERN_INTERNAL_END
