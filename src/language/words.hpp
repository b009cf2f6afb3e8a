// What a word means before the user's declarations are known, and how translated text spells it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "isokern/dtype.hpp"

namespace isokern::language {

/// C's keywords, and the one spelling that `normalize` leaves of OpenCL's and CUDA's.
bool is_keyword(std::string_view word);
/// Keywords of C++ alone, which OpenCL C allows as names.
bool is_cpp_keyword(std::string_view word);
/// `const`, `__global` and the like.
bool is_qualifier(std::string_view word);
/// `unsigned`, `int` and the like.
bool is_type_keyword(std::string_view word);

/// The type that such keywords name, with spaces between them. Nothing for `void`, `auto` and `long double`.
std::optional<DType> keyword_type(const std::string& words);

/// The type that a single word names in OpenCL C: `uint`, `size_t`, `float4`, `cfloat_t`.
std::optional<DType> builtin_type(std::string_view word);

/// Whether `.word` could choose lanes of a vector.
bool is_swizzle(std::string_view word);

/// A name of the user's, made unlike every keyword, built-in and name of isokern's.
std::string user_name(std::string_view word);

}  // namespace isokern::language
