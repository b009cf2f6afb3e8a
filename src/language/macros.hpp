// C's macros: their definitions and their expansion.
#pragma once

#include <span>
#include <unordered_map>

#include "language/source_map.hpp"

namespace isokern::language {

struct Macro {
  std::vector<std::string> parameters;
  std::vector<Token> body;
  bool takes_arguments = false, variadic = false;
};

using MacroTable = std::unordered_map<std::string, Macro>;

/// Adds the macro that a line defines. `line` is what follows "#define".
void define_macro(MacroTable& table, std::span<const Token> line, Location at, const SourceMap& map);

/// The macros of a text of isokern's own that holds nothing but #define lines.
MacroTable read_macros(std::string_view text);

class Expander {
 public:
  /// `predefined` is shared between kernels, so it is never changed: `hide` and `macros` go over it.
  Expander(const MacroTable& predefined, const SourceMap& map) : predefined_(predefined), map_(map) {}

  const Macro* find(const std::string& name) const;
  void hide(const std::string& name);
  std::vector<Token> expand(std::vector<Token> input);

  MacroTable macros;

 private:
  using Arguments = std::vector<std::vector<Token>>;
  bool pop(std::vector<Token>& stack, Token& token);
  Arguments read_arguments(std::vector<Token>& stack, const Token& name, const Macro& macro);
  std::vector<Token> substitute(const Token& name, const Macro& macro, const Arguments& arguments);
  void spend(std::size_t steps, Location at);

  const MacroTable& predefined_;
  const SourceMap& map_;
  std::unordered_map<std::string, bool> hidden_;
  std::vector<const Macro*> active_;
  std::size_t steps_ = 0, depth_ = 0;
};

/// Of a binary operator, from 1 for `||` up; 0 for any other token.
int precedence(const Token& token);

/// The value of an integer constant expression without names, if that is what the tokens are.
std::optional<std::int64_t> evaluate(std::span<const Token> tokens);

}  // namespace isokern::language
