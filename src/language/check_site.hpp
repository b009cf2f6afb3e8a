// How a running kernel names a place in the user's text.
#pragma once

#include "language/source_map.hpp"

namespace isokern::language {

/// A string literal, which may also stand in an edit's pattern.
std::string string_literal(std::string_view text);
/// An `ik_check_site` of device/language/checks.h.
std::string check_site(const SourceMap& map, const Token& token);

}  // namespace isokern::language
