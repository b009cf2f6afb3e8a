#include "io/csv_text.hpp"

#include <algorithm>

namespace isokern::io {

std::string_view trimmed(std::string_view text) {
  const auto is_plain = [](char c) { return static_cast<signed char>(c) > ' '; };
  for (std::size_t before = 0;
       !text.empty() && before != text.size() && !(is_plain(text.front()) && is_plain(text.back()));) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x8b"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string_view Records::take_cell() {
  std::size_t start = 0;
  while (start < rest_.size() && rest_[start] == ' ') ++start;
  std::size_t end = start, close = std::string_view::npos;
  if (start < rest_.size() && rest_[start] == '"') {
    for (close = rest_.find('"', start + 1); close < rest_.size() - 1 && rest_[close + 1] == '"';)
      close = rest_.find('"', close + 2);
    open_quote_ = open_quote_ || close == std::string_view::npos;
    if (close != std::string_view::npos) end = close + 1;
  }
  while (end < rest_.size() && rest_[end] != delimiter_ && rest_[end] != '\n' && rest_[end] != '\r') ++end;
  std::string_view cell = trimmed(rest_.substr(start, end - start));
  if (close != std::string_view::npos && cell.size() == close + 1 - start)
    cell = trimmed(cell.substr(1, cell.size() - 2));
  rest_.remove_prefix(end);
  return cell;
}

bool Records::next(bool keeps_quoted_blank) {
  cells_.clear();
  while (cells_.empty() && !rest_.empty()) {
    ++row_;
    open_quote_ = false;
    const std::string_view line = rest_;
    for (bool more = true; more;) {
      // Most cells have no quote, space or foreign letter, and so end where the first odd byte stands.
      const char *const first = rest_.data(), *const last = first + rest_.size(), delimiter = delimiter_;
      const char* end = first;
      while (end != last && static_cast<signed char>(*end) > '"' && *end != delimiter) ++end;
      if (end == last || *end == delimiter || *end == '\n' || *end == '\r') {
        cells_.emplace_back(first, end - first);
        rest_.remove_prefix(end - first);
      } else {
        cells_.push_back(take_cell());
      }
      more = !rest_.empty() && rest_[0] == delimiter_ && delimiter_ != '\n';
      rest_.remove_prefix(std::min<std::size_t>(rest_.size(), rest_.starts_with("\r\n") ? 2 : 1));
    }
    if (keeps_quoted_blank && cells_.size() == 1 && cells_[0].empty() &&
        trimmed(line.substr(0, line.size() - rest_.size())).starts_with('"'))
      return true;
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
  }
  return !cells_.empty();
}

}  // namespace isokern::io
