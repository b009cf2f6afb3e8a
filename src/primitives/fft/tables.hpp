// The twiddles of a scheme. A GPU has them as complex numbers, and the CPU all real parts before the others.
#pragma once

#include <complex>

#include "isokern/dtype.hpp"
#include "primitives/fft/scheme.hpp"
#include "runtime/buffer.hpp"

namespace isokern::primitives::fft {

/// From a cache of bounded size.
runtime::BufferPtr table_for(const Scheme& scheme, DType real, runtime::Context& context);

/// As the CPU has them.
std::vector<double> host_table(const Scheme& scheme);

}  // namespace isokern::primitives::fft
