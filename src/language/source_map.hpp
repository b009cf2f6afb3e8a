// The user's texts, and the way back to them from a place in translated text.
#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

#include "core/internal.hpp"
#include "language/token.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::language {

class SourceMap {
 public:
  std::uint32_t add_file(std::string name, std::string text);
  const std::string& file_name(std::uint32_t file) const { return files_[file].name; }
  const std::string& text(std::uint32_t file) const { return files_[file].text; }

  std::size_t line(Location at) const;
  /// "preamble:3:14"
  std::string name(Location at) const;
  /// The place and the message, then the user's line with a caret under it.
  std::string show(Location at, std::string_view message) const;
  [[noreturn]] void fail(Location at, std::string_view message) const;

  /// The number for the #line of a new piece of translated text. No other text has numbers near it.
  std::size_t next_piece() const;
  /// Translated text from this line and column on came from `at`. Marks are made in order.
  void mark(std::size_t line, std::size_t column, Location at) { marks_.push_back({line, column, at}); }
  std::optional<Location> find(std::size_t line, std::size_t column) const;
  /// Some OpenCL compilers ignore #line. They do quote the line, so it can be found by its text.
  void mark_line(std::size_t line, std::string_view text) {
    lines_.emplace(std::hash<std::string_view>()(text), line);
  }
  std::optional<Location> find_quoted(std::string_view text, std::size_t column) const;

 private:
  struct File {
    std::string name, text;
    std::vector<std::uint32_t> line_starts;
  };
  struct Mark {
    std::size_t line, column;
    Location at;
  };
  std::deque<File> files_;
  std::vector<Mark> marks_;
  std::unordered_map<std::size_t, std::size_t> lines_;
  std::size_t bytes_ = 0;
};

}  // namespace isokern::language
ISOKERN_INTERNAL_END
