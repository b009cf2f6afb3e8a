// `pycuda::complex`, and Thrust's, CuPy's and the standard one. They become `cfloat_t` and `cdouble_t`, which
// device/language/complex_class.h then gives constructors and operators.
#pragma once

#include "language/source_map.hpp"
#include "language/target.hpp"

namespace isokern::language {

/// Whether some text has `complex<T>`, and none defines it.
bool names_complex_class(const std::vector<std::vector<Token>>& texts);
Tokens lower_complex_class(const Tokens& t, const Target& target, const SourceMap& map);

}  // namespace isokern::language
