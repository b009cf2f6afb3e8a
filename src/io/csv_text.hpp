// A CSV file's records and cells.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace isokern::io {

/// Without the spaces, no-break ones too, at either end.
std::string_view trimmed(std::string_view text);

/// Reads one record after another.
class Records {
 public:
  Records(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

  /// Moves to the next record that has anything in it. Where a table has one column, a line that is just `""`
  /// is how its writer tells an empty cell from an empty row, and `keeps_quoted_blank` stops there too.
  bool next(bool keeps_quoted_blank = false);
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
