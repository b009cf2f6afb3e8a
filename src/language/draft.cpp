#include "language/draft.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace isokern::language {
namespace {

// Whether two pieces of text stay two tokens with no space between them.
bool may_touch(char left, char right) {
  const auto is_word = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; };
  constexpr std::string_view apart = "()[]{},;";
  if (apart.find(left) != none || apart.find(right) != none) return true;
  const bool is_digit = (left >= '0' && left <= '9') || (right >= '0' && right <= '9');
  return is_word(left) != is_word(right) && !is_digit && right != '"' && right != '\'' && right != '+' &&
         right != '-';
}

}  // namespace

Draft::Draft(const Tokens& tokens) : t(tokens), pieces_(tokens.size()) {
  for (std::size_t k = 0; k < t.size(); ++k) pieces_[k].text = t[k].text;
}

void Draft::drop(Range range) {
  for (std::size_t k = range.begin; k < range.end; ++k) pieces_[k] = {};
}

void Draft::wrap(Range range, std::string before, std::string after) {
  const std::size_t length = range.end - range.begin;
  const auto add = [&](Wrappers& wrappers, std::string& text) {
    const auto place = std::partition_point(wrappers.begin(), wrappers.end(),
                                            [&](const auto& other) { return other.first <= length; });
    wrappers.emplace(place, length, std::move(text));
  };
  if (!before.empty()) add(pieces_[range.begin].before, before);
  if (!after.empty()) add(pieces_[range.end - 1].after, after);
}

std::string Draft::piece(std::size_t k, std::size_t longest) const {
  std::string out;
  const Piece& piece = pieces_[k];
  for (auto wrapper = piece.before.rbegin(); wrapper != piece.before.rend(); ++wrapper) {
    if (wrapper->first <= longest) out += wrapper->second;
  }
  out += piece.text;
  for (const auto& [length, text] : piece.after) {
    if (length <= longest) out += text;
  }
  return out;
}

std::string Draft::text(Range range) const {
  std::string out;
  for (std::size_t k = range.begin; k < range.end; ++k) {
    out += piece(k, range.end - range.begin) + " ";
  }
  return out;
}

std::string Draft::emit(Range range, SourceMap& map) const {
  constexpr std::size_t width = 100;
  if (range.begin >= range.end) return "\n";
  std::size_t line = map.next_piece();
  std::string out = cat("\n#line ", line, "\n");
  std::size_t line_start = out.size();
  bool wants_break = false;
  for (std::size_t k = range.begin; k < range.end; ++k) {
    const std::string text = piece(k);
    wants_break |= t[k].starts_line;
    if (text.empty()) continue;
    if (out.size() > line_start && (wants_break || out.size() + text.size() > line_start + width)) {
      map.mark_line(line++, std::string_view(out).substr(line_start));
      line_start = (out += '\n').size();
    } else if (out.size() > line_start && (t[k].spaced || !may_touch(out.back(), text[0]))) {
      out += ' ';
    }
    wants_break = false;
    map.mark(line, out.size() - line_start + 1, t[k].at);
    out += text;
  }
  if (out.size() > line_start) map.mark_line(line, std::string_view(out).substr(line_start));
  return out += '\n';
}

}  // namespace isokern::language
