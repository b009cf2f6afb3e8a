#pragma once

#include "graph/fourier.hpp"
#include "isokern/options.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::fft {

using Kind = detail::FourierKind;

/// As `detail::fourier_transform`, but the array may be empty, and there may be no axes.
Array transform(const Array& a, Kind kind, const Shape& axes, std::int64_t length = 0, double scale = 1,
                Math math = Math::same_bits);

}  // namespace isokern::fft
ISOKERN_INTERNAL_END
