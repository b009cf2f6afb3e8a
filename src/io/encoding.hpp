// Bytes as text, through the C library.
#pragma once

#include <string>
#include <string_view>

namespace isokern::io {

/// UTF-8 with no byte-order mark: from UTF-16 if such a mark says so, and from Latin-1 if the first character
/// past ASCII is not UTF-8.
std::string as_utf8(std::string bytes);

/// UTF-8 text in one letter case, for comparing.
std::wstring folded(std::string_view text);

}  // namespace isokern::io
