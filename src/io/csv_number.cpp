#include "io/csv_number.hpp"

#include <charconv>
#include <cmath>

namespace isokern::io {
namespace {

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

}  // namespace

std::optional<double> read_real(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size() || error == std::errc::invalid_argument) return std::nullopt;
  if (error == std::errc()) return value;
  const std::size_t exponent = text.find_first_of("eE");
  const bool tiny = exponent == std::string_view::npos ? text.find_first_of("123456789") > text.find('.')
                                                       : text[exponent + 1] == '-';
  return std::copysign(tiny ? 0.0 : HUGE_VAL, text[0] == '-' ? -1 : 1);
}

std::optional<double> read_real_with_comma(std::string_view text) {
  char swapped[64];
  if (text.size() > sizeof swapped) return std::nullopt;
  std::ranges::transform(text, swapped, [](char c) { return c == ',' ? '.' : c == '.' ? ',' : c; });
  return read_real({swapped, text.size()});
}

std::optional<std::string> plain_number(std::string_view cell, char mark) {
  std::string out = take(cell, "-") || take(cell, "\xe2\x88\x92") ? "-" : "";
  if (out.empty()) take(cell, "+");
  if (cell.starts_with('-')) return std::nullopt;
  const std::string_view lead = take_digits(cell);
  out += lead;
  for (const std::string_view separator :
       {mark == '.' ? "," : ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x99"}) {
    if (lead.empty() || lead.size() > 3 || lead[0] == '0' || !cell.starts_with(separator)) continue;
    while (take(cell, separator)) {
      const std::string_view group = take_digits(cell);
      if (group.size() != 3) return std::nullopt;
      out += group;
    }
    break;
  }
  if (take(cell, {&mark, 1})) out += '.';
  if (has_mark(cell) || !read_real(out += cell)) return std::nullopt;
  return out;
}

char evident_mark(std::string_view cell) {
  if (!has_mark(cell)) return 0;
  const bool with_point = plain_number(cell, '.').has_value(),
             with_comma = plain_number(cell, ',').has_value();
  return with_point == with_comma ? '\0' : with_point ? '.' : ',';
}

}  // namespace isokern::io
