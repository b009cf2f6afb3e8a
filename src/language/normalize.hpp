// Brings OpenCL's and CUDA's many spellings down to one, so that later passes need know only that.
#pragma once

#include "isokern/options.hpp"
#include "language/source_map.hpp"

namespace isokern::language {

/// Our name for one of CUDA's vector types, else empty. CUDA's `float3` has no padding, so it is a struct.
std::string cuda_vector_name(std::string name);

bool has_cuda_keywords(const std::vector<Token>& tokens);

/// With `float_literals`, `1.0` is a float.
Tokens normalize(const Tokens& tokens, Language language, bool float_literals, const SourceMap& map);

/// Whether the word after an `->` is no member, as in `[](int k) -> float {`.
bool is_result_type(const Tokens& t, std::size_t k);

}  // namespace isokern::language
