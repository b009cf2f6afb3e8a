// Numbers as people write them.
#pragma once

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

}  // namespace isokern::io
