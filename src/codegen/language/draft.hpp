// Translated text in the making: what each token becomes, and what goes around it.
#pragma once

#include "codegen/language/source_map.hpp"

namespace isokern::codegen {

class Draft {
 public:
  explicit Draft(const Tokens& tokens);

  void set(std::size_t k, std::string text) { pieces_[k].text = std::move(text); }
  void drop(Range range);
  /// What is added later goes further out.
  void prepend(std::size_t k, std::string_view text) { pieces_[k].before.insert(0, text); }
  void append(std::size_t k, std::string_view text) { pieces_[k].after += text; }

  /// On one line, for use inside other text.
  std::string text(Range range) const;
  /// With line numbers that `map` can trace. It starts and ends with a line break.
  std::string emit(Range range, SourceMap& map) const;

  const Tokens& t;

 private:
  struct Piece {
    std::string before, text, after;
  };
  std::vector<Piece> pieces_;
};

}  // namespace isokern::codegen
