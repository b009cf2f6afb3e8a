// `half` and the functions that load and store it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "language/token.hpp"

namespace isokern::language {

/// How translated text spells the type.
inline constexpr const char* half_type = "ik_half";

/// Respells `half` where it is the type behind a pointer. A text that has a name `half` of its own keeps it.
void mark_half_type(std::vector<std::vector<Token>>& texts);

/// What a name such as `vload_half4` or `vstorea_half3_rtz` says.
struct HalfAccess {
  bool stores;
  int lanes, stride;
  char rounding;

  static std::optional<HalfAccess> named(std::string_view name);
  /// The overloads, under this name.
  std::string definition(std::string_view code) const;
};

}  // namespace isokern::language
