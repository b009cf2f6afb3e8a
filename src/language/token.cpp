#include "language/token.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "language/source_map.hpp"

namespace isokern::language {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

class Tokenizer {
 public:
  // Lines that end in a backslash are joined first; `joints_` leads back to the offsets as written.
  Tokenizer(std::string_view text, std::uint32_t file) : file_(file) {
    text_.reserve(text.size());
    for (std::size_t k = 0; k < text.size(); ++k) {
      const std::string_view rest = text.substr(k);
      const std::size_t skip = rest.starts_with("\\\n")                     ? 2
                               : rest.starts_with("\\\r\n")                 ? 3
                               : k == 0 && rest.starts_with("\xEF\xBB\xBF") ? 3
                                                                            : 0;
      if (skip == 0) {
        text_ += text[k];
      } else {
        joints_.emplace_back(text_.size(), skip);
        k += skip - 1;
      }
    }
  }

  std::vector<Token> run(const SourceMap* map) {
    std::vector<Token> tokens;
    bool starts_line = true, spaced = false;
    for (std::size_t k = 0; k < text_.size();) {
      const char c = text_[k];
      if (c == '\n' || c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v') {
        starts_line |= c == '\n';
        ++k;
      } else if (c == '/' && at(k + 1) == '/') {
        k = text_.find('\n', k);
      } else if (c == '/' && at(k + 1) == '*') {
        const std::size_t end = text_.find("*/", k + 2);
        if (end == none && map) map->fail(locate(k), "this comment is never closed with */");
        k = std::min(end, text_.size()) + 2;
      } else {
        if (tokens.size() == limit::tokens && map) {
          map->fail(locate(k), cat("the text has more than ", limit::tokens, " tokens"));
        }
        Token& token = tokens.emplace_back();
        const std::size_t end = scan(k, token.kind);
        token.text = text_.substr(k, end - k);
        token.at = locate(k);
        token.starts_line = starts_line;
        token.spaced = spaced;
        starts_line = spaced = false;
        k = end;
        continue;
      }
      spaced = true;
    }
    return tokens;
  }

 private:
  char at(std::size_t k) const { return k < text_.size() ? text_[k] : '\0'; }

  Location locate(std::size_t k) {
    for (; passed_ < joints_.size() && joints_[passed_].first <= k; ++passed_)
      shift_ += joints_[passed_].second;
    return {file_, std::uint32_t(k + shift_)};
  }

  std::size_t scan(std::size_t k, Token::Kind& kind) const {
    const char c = text_[k];
    std::size_t end = k + 1;
    if (is_letter(c)) {
      kind = Token::Kind::word;
      while (is_letter(at(end)) || is_digit(at(end))) ++end;
    } else if (is_digit(c) || (c == '.' && is_digit(at(end)))) {
      kind = Token::Kind::number;
      const auto is_sign = [&] {
        return (at(end) == '+' || at(end) == '-') && std::string_view("eEpP").find(text_[end - 1]) != none;
      };
      while (is_letter(at(end)) || is_digit(at(end)) || at(end) == '.' || is_sign()) ++end;
    } else if (c == '"' || c == '\'') {
      while (at(end) != c && at(end) != '\n' && at(end) != '\r' && at(end) != '\0') {
        end += at(end) == '\\' && at(end + 1) >= ' ' ? 2 : 1;
      }
      if (at(end) != c) {
        kind = Token::Kind::stray;
        return end;
      }
      kind = c == '"' ? Token::Kind::string : Token::Kind::character;
      ++end;
    } else if (std::string_view("()[]{},;?~").find(c) != none) {
      kind = Token::Kind::symbol;
    } else if (std::string_view("+-*/%&|^!<>=.:#").find(c) != none) {
      kind = Token::Kind::symbol;
      const std::string_view rest = std::string_view(text_).substr(k);
      if (rest.size() >= 3 && is_listed(rest.substr(0, 3), "<<= >>= ...")) return k + 3;
      if (rest.size() >= 2 &&
          is_listed(rest.substr(0, 2), "-> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= ## ::")) {
        return k + 2;
      }
    } else {
      kind = Token::Kind::stray;
    }
    return end;
  }

  std::string text_;
  std::uint32_t file_;
  std::vector<std::pair<std::size_t, std::size_t>> joints_;
  std::size_t passed_ = 0, shift_ = 0;
};

}  // namespace

bool is_listed(std::string_view word, std::string_view words) {
  if (word.empty()) return false;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at] != word[0] || (at > 0 && words[at - 1] != ' ')) continue;
    std::size_t same = 0;
    for (; at < words.size() && words[at] != ' '; ++at)
      same += same < word.size() && words[at] == word[same] ? 1 : word.size() + 1;
    if (same == word.size()) return true;
  }
  return false;
}

bool Token::in(std::string_view words) const { return is_listed(text, words); }

Tokens::Tokens(std::vector<Token> list, const SourceMap& map, std::size_t deepest) : list_(std::move(list)) {
  std::vector<std::uint32_t> open;
  for (std::uint32_t k = 0; k < list_.size(); ++k) {
    Token& token = list_[k];
    if (token.kind == Token::Kind::stray || token.in("# ##")) {
      const bool is_quote = token.text[0] == '"' || token.text[0] == '\'';
      map.fail(token.at, is_quote ? "this quote is never closed" : "this character has no meaning here");
    } else if (token.opens()) {
      if (open.size() == deepest) {
        map.fail(token.at, cat("brackets nest more than ", limit::nesting, " deep"));
      }
      open.push_back(k);
    } else if (token.closes()) {
      if (open.empty()) map.fail(token.at, cat("this '", token.text, "' closes nothing"));
      Token& first = list_[open.back()];
      if (token != (first == "(" ? ")" : first == "[" ? "]" : "}")) {
        map.fail(token.at,
                 cat("this '", token.text, "' meets the open '", first.text, "' at ", map.name(first.at)));
      }
      first.partner = k;
      token.partner = open.back();
      open.pop_back();
    }
  }
  if (!open.empty())
    map.fail(list_[open.back()].at, cat("this '", list_[open.back()].text, "' is never closed"));
  if (!list_.empty()) end_.at = list_.back().at;
}

std::vector<Range> Tokens::split(Range range) const {
  std::vector<Range> parts;
  std::size_t begin = range.begin;
  for (std::size_t k = begin; k < range.end; k = after(k)) {
    if (list_[k] != ",") continue;
    parts.push_back({begin, k});
    begin = k + 1;
  }
  if (range.begin < range.end) parts.push_back({begin, range.end});
  return parts;
}

std::vector<Token> tokenize(const SourceMap& map, std::uint32_t file) {
  return Tokenizer(map.text(file), file).run(&map);
}

std::vector<Token> builtin_tokens(std::string_view text, Location at) {
  std::vector<Token> tokens = Tokenizer(text, 0).run(nullptr);
  for (Token& token : tokens) {
    token.at = at;
    token.builtin = true;
  }
  return tokens;
}

}  // namespace isokern::language
