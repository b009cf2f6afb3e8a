// Kernel text as a list of tokens, each of which knows where the user wrote it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/internal.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::language {

namespace limit {
constexpr std::size_t text_bytes = 4 << 20;  ///< One kernel's text, with all that it includes.
constexpr std::size_t tokens = 1 << 20;      ///< After macros are expanded.
constexpr std::size_t expansion_steps = 4 << 20;
constexpr std::size_t nesting = 200;  ///< Of brackets, of macro calls and of #if.
constexpr std::size_t include_depth = 32;
constexpr std::size_t arguments = 1024;
}  // namespace limit

constexpr std::size_t none = SIZE_MAX;

struct Location {
  std::uint32_t file = 0, offset = 0;
};

struct Token {
  enum class Kind : std::uint8_t { end, word, number, string, character, symbol, stray };
  std::string text;
  Location at;
  std::uint32_t partner = 0;  ///< Of a bracket, the index of the other one.
  std::int16_t unroll = 0;    ///< From a pragma before this token: a count, or -1 for all.
  Kind kind = Kind::end;
  bool starts_line : 1 = false;
  bool spaced : 1 = false;
  bool frozen : 1 = false;   ///< A macro's name inside its own expansion, where it stays as it is.
  bool builtin : 1 = false;  ///< Written by isokern, so no definition of the user's can capture it.

  bool is_word() const { return kind == Kind::word; }
  bool opens() const { return kind == Kind::symbol && (text[0] == '(' || text[0] == '[' || text[0] == '{'); }
  bool closes() const { return kind == Kind::symbol && (text[0] == ')' || text[0] == ']' || text[0] == '}'); }
  bool operator==(std::string_view other) const {
    return text.size() == other.size() &&
           (other.empty() || (text[0] == other[0] && (other.size() == 1 || text == other)));
  }
  /// Whether this is one of some words, which are separated by spaces.
  bool in(std::string_view words) const;
  /// Whether this is `=` or a compound assignment.
  bool assigns() const { return in("= += -= *= /= %= &= |= ^= <<= >>="); }
};

/// The tokens [begin, end).
struct Range {
  std::size_t begin = 0, end = 0;
};

class SourceMap;

/// Tokens whose brackets balance. An index past either end gives an empty token, so looking around is safe.
class Tokens {
 public:
  Tokens() = default;
  Tokens(std::vector<Token> list, const SourceMap& map, std::size_t deepest = limit::nesting);

  const Token& operator[](std::size_t k) const { return k < list_.size() ? list_[k] : end_; }
  std::size_t size() const { return list_.size(); }
  const std::vector<Token>& list() const { return list_; }
  /// The index after token `k`, or after the group that it opens.
  std::size_t after(std::size_t k) const { return ((*this)[k].opens() ? list_[k].partner : k) + 1; }
  /// The parts of a range between its outermost commas.
  std::vector<Range> split(Range range) const;
  /// The arguments of the group that opens at `k`.
  std::vector<Range> arguments(std::size_t k) const { return split({k + 1, list_[k].partner}); }

 private:
  std::vector<Token> list_;
  Token end_;
};

bool is_listed(std::string_view word, std::string_view words);

/// Splits one of the map's files. Characters that fit no token are `stray`: #if may yet drop them.
std::vector<Token> tokenize(const SourceMap& map, std::uint32_t file);

/// Tokens for a piece of isokern's own text that stands in for what the user wrote at `at`.
std::vector<Token> builtin_tokens(std::string_view text, Location at);

}  // namespace isokern::language
ISOKERN_INTERNAL_END
