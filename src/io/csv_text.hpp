// A CSV file's characters, records and cells.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace isokern::io {

/// UTF-8 with no byte-order mark, from that, UTF-16 or Latin-1.
std::string as_utf8(std::string bytes);

/// Without the spaces, no-break ones too, at either end.
std::string_view trimmed(std::string_view text);

/// For comparing names: lower case for Latin, Greek and Cyrillic letters, and doubled quotes made single.
std::string folded(std::string_view name);

/// Reads one record after another.
class Records {
 public:
  Records(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

  /// Moves to the next record that has anything in it.
  bool next();
  /// Trimmed, without their quotes, and without the empty ones at the end.
  const std::vector<std::string_view>& cells() const { return cells_; }
  std::string_view cell(std::size_t column) const { return column < cells_.size() ? cells_[column] : ""; }
  /// Counted from 1, as a spreadsheet does.
  std::size_t row() const { return row_; }
  char delimiter() const { return delimiter_; }
  /// Whether the record opens a quote that it never closes.
  bool has_open_quote() const { return open_quote_; }

 private:
  std::string_view take_cell();

  std::string_view rest_;
  char delimiter_;
  std::vector<std::string_view> cells_;
  std::size_t row_ = 0;
  bool open_quote_ = false;
};

}  // namespace isokern::io
