// Translated text in the making: what each token becomes, and what goes around it.
#pragma once

#include "language/source_map.hpp"

namespace isokern::language {

class Draft {
 public:
  explicit Draft(const Tokens& tokens);

  void set(std::size_t k, std::string text) { pieces_[k].text = std::move(text); }
  void drop(Range range);
  /// Wrappers nest by their ranges. Of two with the same range, the later goes outside.
  void wrap(Range range, std::string before, std::string after);
  void prepend(std::size_t k, std::string text) { wrap({k, none}, std::move(text), ""); }

  /// On one line, for use inside other text.
  std::string text(Range range) const;
  /// With line numbers that `map` can trace. It starts and ends with a line break.
  std::string emit(Range range, SourceMap& map) const;

  const Tokens& t;

 private:
  using Wrappers = std::vector<std::pair<std::size_t, std::string>>;  // by length, shortest first
  struct Piece {
    std::string text;
    Wrappers before, after;
  };
  std::string piece(std::size_t k, std::size_t longest = none) const;

  std::vector<Piece> pieces_;
};

}  // namespace isokern::language
