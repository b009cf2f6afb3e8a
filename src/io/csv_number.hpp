// Numbers as people write them.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

namespace isokern::io {

/// The cell as `from_chars` reads it, if `mark` is the decimal mark and any thousands are well grouped.
std::optional<std::string> plain_number(std::string_view cell, char mark);

/// '.' or ',' if the cell is a number with that decimal mark only; otherwise 0.
char evident_mark(std::string_view cell);

/// Reads all of a plain number. Overflow gives an infinity.
std::optional<double> read_real(std::string_view text);
/// The same, for a short text with a comma in place of the point.
std::optional<double> read_real_with_comma(std::string_view text);

inline bool has_mark(std::string_view cell) {
  return std::ranges::any_of(cell, [](char c) { return c == '.' || c == ','; });
}

}  // namespace isokern::io
