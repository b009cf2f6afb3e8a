// The functions that kernel text may call without defining them.
#pragma once

#include <map>

#include "language/macros.hpp"
#include "language/target.hpp"

namespace isokern::language {

class Builtins {
 public:
  Builtins(const Target& target, Math math, Language language)
      : target_(target), math_(math), language_(language) {}

  /// How translated text calls a built-in, or empty if there is none of this name.
  std::string use(const std::string& name);
  /// The overloads of all that were used.
  std::string definitions(bool for_vectors, bool for_complex) const;

 private:
  struct Overloads {
    std::string scalar, vector, complex;
  };
  std::string use_math(const std::string& name);
  std::string use_exact(const std::string& name);

  Target target_;
  Math math_;
  Language language_;
  std::map<std::string, Overloads> used_;
};

/// About how many simple operations a call takes.
std::size_t builtin_cost(std::string_view name);

/// How a math function's arguments go, such as "2" or "1_OUT"; empty for any other name.
std::string_view math_shape(std::string_view name);

/// How many arguments CUDA's own function of this name takes, if it has one.
std::optional<std::size_t> cuda_arity(const std::string& name);

/// Whether a built-in's name alone shows that vectors are in use, as `vload4` does.
bool implies_vectors(std::string_view name);

/// CUDA's functions, such as `sqrtf` and `make_float4`, as macros over OpenCL's.
const MacroTable& cuda_functions(Language language);

/// What to use instead of something that OpenCL C or CUDA C has and isokern has not; else empty.
std::string_view unsupported(std::string_view name);

}  // namespace isokern::language
