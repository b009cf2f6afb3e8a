#include "io/csv_text.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace isokern::io {
namespace {

void append_utf8(std::string& out, unsigned code) {
  if (code >= 0x800) out += char(0xe0 | code >> 12);
  if (code >= 0x80) out += char((code >= 0x800 ? 0x80 : 0xc0) | (code >> 6 & 0x3f));
  out += char(code >= 0x80 ? 0x80 | (code & 0x3f) : code);
}

bool is_continuation(char byte) { return (byte & 0xc0) == 0x80; }

bool looks_like_latin1(std::string_view bytes) {
  std::size_t at = 0;
  for (std::uint64_t word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, &bytes[at], sizeof word);
    if (word & 0x8080808080808080) break;
  }
  for (; at < bytes.size(); ++at) {
    if (!(bytes[at] & 0x80)) continue;
    return is_continuation(bytes[at]) || at + 1 == bytes.size() || !is_continuation(bytes[at + 1]);
  }
  return false;
}

}  // namespace

std::string as_utf8(std::string bytes) {
  const bool little = bytes.starts_with("\xff\xfe"), big = bytes.starts_with("\xfe\xff");
  std::string out;
  if (little || big) {
    for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
      append_utf8(out, static_cast<unsigned char>(bytes[at + little]) << 8 |
                           static_cast<unsigned char>(bytes[at + big]));
    }
  } else if (looks_like_latin1(bytes)) {
    for (char byte : bytes) append_utf8(out, static_cast<unsigned char>(byte));
  } else {
    out = std::move(bytes);
  }
  while (out.starts_with("\xef\xbb\xbf")) out.erase(0, 3);
  if (out.ends_with('\x1a')) out.pop_back();  // DOS's end-of-file mark
  return out;
}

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

std::string folded(std::string_view name) {
  std::string out;
  for (std::size_t at = 0; at < name.size(); ++at) {
    unsigned code = static_cast<unsigned char>(name[at]);
    if (code == '"' && at + 1 < name.size() && name[at + 1] == '"') ++at;
    if ((code & 0xe0) == 0xc0 && at + 1 < name.size()) {
      code = (code & 0x1f) << 6 | (name[++at] & 0x3f);
    } else if (code >= 0x80) {
      out += char(code);
      continue;
    }
    const bool is_capital = (code >= 'A' && code <= 'Z') || (code >= 0xc0 && code <= 0xde && code != 0xd7) ||
                            (code >= 0x391 && code <= 0x3a9) || (code >= 0x410 && code <= 0x42f);
    append_utf8(out, code == 0xa0 ? ' ' : is_capital ? code + 0x20 : code);
  }
  return out;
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

bool Records::next() {
  cells_.clear();
  while (cells_.empty() && !rest_.empty()) {
    ++row_;
    open_quote_ = false;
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
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
  }
  return !cells_.empty();
}

}  // namespace isokern::io
