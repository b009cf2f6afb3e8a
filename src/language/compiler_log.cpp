// Reads the logs of g++, clang (so PoCL and most OpenCL drivers) and NVRTC.
#include <algorithm>

#include "core/text.hpp"
#include "language/source_map.hpp"
#include "language/translate.hpp"

namespace isokern::language {
namespace {

constexpr std::size_t max_errors = 5;

std::size_t read_number(std::string_view text, std::size_t& k) {
  std::size_t value = 0;
  for (; k < text.size() && text[k] >= '0' && text[k] <= '9'; ++k) value = value * 10 + (text[k] - '0');
  return value;
}

// Finds ":line:column", "(line)" or "at line N". NVRTC's column is that of a caret two lines further on.
std::optional<Location> find_location(const std::vector<std::string_view>& lines, std::size_t index,
                                      const SourceMap& map) {
  const std::string_view text = lines[index];
  for (std::size_t k = 1; k < text.size(); ++k) {
    const char before = text[k - 1];
    if (before != ':' && before != '(' && !text.substr(0, k).ends_with("at line ")) continue;
    std::size_t end = k, column = 0;
    const std::size_t line = read_number(text, end);
    if (end == k) continue;
    if (before == ':' && text.substr(end).starts_with(':')) column = read_number(text, ++end);
    for (std::size_t next = index + 1; before == '(' && next < std::min(lines.size(), index + 40); ++next) {
      const std::size_t first = lines[next].find_first_not_of(' ');
      if (first == none) break;
      if (lines[next].substr(first) == "^") column = first - std::min<std::size_t>(first, 1);
    }
    if (const auto found = map.find(line, column)) return found;
    if (before != ':' || column == 0 || index + 1 == lines.size()) continue;
    std::string_view quoted = lines[index + 1];
    // Newer clangs put the line's number in a margin.
    if (const std::size_t margin = quoted.find_first_not_of(" 0123456789");
        margin != none && quoted.substr(margin).starts_with("| ")) {
      quoted.remove_prefix(margin + 2);
    }
    if (const auto found = map.find_quoted(quoted, column)) return found;
  }
  return std::nullopt;
}

std::optional<std::string_view> error_message(std::string_view line) {
  if (line.starts_with(' ')) return std::nullopt;
  if (const std::size_t at = line.find("error: "); at != none) {
    line.remove_prefix(at + 7);
    // PoCL puts the place after the word.
    const std::size_t colon = line.find(": ");
    if (at == 0 && colon != none && colon > 0 && line[colon - 1] >= '0' && line[colon - 1] <= '9') {
      line.remove_prefix(colon + 2);
    } else if (const std::size_t spelling = line.find(">: "); at == 0 && spelling != none) {
      line.remove_prefix(spelling + 3);
    }
    return line;
  }
  const std::size_t numbered = line.find("): error #");
  if (numbered == none || line.find(": ", numbered + 3) == none) return std::nullopt;
  return line.substr(line.find(": ", numbered + 3) + 2);
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != none; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

void erase_between(std::string& text, std::string_view open, std::string_view close) {
  for (std::size_t at = text.find(open); at != none; at = text.find(open, at)) {
    const std::size_t end = text.find(close, at + open.size());
    text.erase(at, end == none ? none : end + close.size() - at);
  }
}

std::string in_user_words(std::string_view message) {
  std::string text(message);
  replace_all(text, "\xE2\x80\x98", "'");
  replace_all(text, "\xE2\x80\x99", "'");
  erase_between(text, " {aka ", "}");
  erase_between(text, " (aka '", "')");
  erase_between(text, " [-", "]");
  erase_between(text, "; did you mean", "?");
  replace_all(text, "unsigned ", "unsigned\1");
  constexpr std::string_view vector = "ik_vec<";
  for (std::size_t at = text.find(vector); at != none; at = text.find(vector, at + 1)) {
    const std::size_t comma = text.find(", ", at), close = text.find('>', at);
    if (comma == none || close == none || close < comma) continue;
    std::string element = text.substr(at + vector.size(), comma - at - vector.size());
    const bool is_unsigned = element.find("unsigned") != none;
    for (const char* name : {"char", "short", "long", "int"}) {
      if (element.find(name) == none) continue;
      element = cat(is_unsigned ? "u" : "", name);
      break;
    }
    text.replace(at, close + 1 - at, element + text.substr(comma + 2, close - comma - 2));
  }
  replace_all(text, "\1", " ");
  replace_all(text, "ik_char", "char");
  replace_all(text, "ik_half_class", "half");
  replace_all(text, "ik_half", "half");
  replace_all(text, "ik_complex<", "complex<");
  for (const char* prefix : {"iku_", "ikv_", "ikf_", "_cl_", "__private "}) replace_all(text, prefix, "");
  for (char& c : text) c = c < ' ' || c > '~' ? '?' : c;
  return text;
}

}  // namespace

std::string explain_errors(std::string_view log, const SourceMap& map) {
  std::vector<std::string_view> lines;
  for (std::string_view rest = log; !rest.empty();) {
    lines.push_back(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(rest.size(), lines.back().size() + 1));
  }
  std::vector<std::string> placed, unplaced;
  std::vector<std::string> places;
  std::optional<Location> required_from;  // g++ names the user's call before an error in a template.
  for (std::size_t k = 0; k < lines.size() && placed.size() < max_errors; ++k) {
    if (lines[k].find("required from") != none) {
      if (const auto at = find_location(lines, k, map)) required_from = at;
    }
    const auto first_line = error_message(lines[k]);
    if (!first_line) continue;
    std::string message(*first_line);
    // NVRTC gives the types a line of their own.
    if (const std::size_t types = k + 1 < lines.size() ? lines[k + 1].find("  operand types are: ") : none;
        types != none)
      message += lines[k + 1].substr(lines[k + 1].find(':', types));
    std::optional<Location> at = find_location(lines, k, map);
    if (!at) at = required_from;
    // The others name it afterwards.
    for (std::size_t next = k + 1; !at && next < lines.size() && !error_message(lines[next]); ++next) {
      if (lines[next].find("instantiation of") != none) at = find_location(lines, next, map);
    }
    required_from.reset();
    if (!at) {
      if (unplaced.empty()) unplaced.push_back(in_user_words(message));
    } else if (std::find(places.begin(), places.end(), map.name(*at)) == places.end()) {
      places.push_back(map.name(*at));
      placed.push_back(map.show(*at, in_user_words(message)));
    }
  }
  std::string out;
  for (const std::string& error : placed.empty() ? unplaced : placed)
    out += cat(out.empty() ? "" : "\n", error);
  return out.empty() ? std::string(log) : out;
}

}  // namespace isokern::language
