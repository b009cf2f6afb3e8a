#include "io/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cstdint>
#include <cwctype>

#include "core/text.hpp"
#include "isokern/error.hpp"

namespace isokern::io {
namespace {

class Converter {
 public:
  Converter(const char* to, const char* from) : state_(iconv_open(to, from)) {
    if (std::intptr_t(state_) == -1) throw IoError(cat("the C library cannot convert ", from, " to ", to));
  }
  ~Converter() { iconv_close(state_); }
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;

  /// Appends what `bytes` gives up to its first invalid character, and leaves the rest in it.
  template <class Text>
  void append(std::string_view& bytes, Text& out) {
    typename Text::value_type buffer[1024];
    char* from = const_cast<char*>(bytes.data());
    std::size_t left = bytes.size();
    for (bool is_full = true; is_full;) {
      char* to = reinterpret_cast<char*>(buffer);
      std::size_t room = sizeof buffer;
      is_full = iconv(state_, &from, &left, &to, &room) == std::size_t(-1) && errno == E2BIG;
      out.append(buffer, (sizeof buffer - room) / sizeof buffer[0]);
    }
    bytes.remove_prefix(bytes.size() - left);
  }

 private:
  iconv_t state_;
};

Converter& from_utf8() {
  thread_local Converter converter("WCHAR_T", "UTF-8");
  return converter;
}

const char* encoding_of(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe")) return "UTF-16LE";
  if (bytes.starts_with("\xfe\xff")) return "UTF-16BE";
  std::string_view first =
      bytes.substr(std::ranges::find_if(bytes, [](char c) { return c & 0x80; }) - bytes.begin(), 4);
  std::wstring character;
  from_utf8().append(first, character);
  return character.empty() && !first.empty() ? "ISO-8859-1" : nullptr;
}

}  // namespace

std::string as_utf8(std::string bytes) {
  if (const char* encoding = encoding_of(bytes)) {
    Converter converter("UTF-8", encoding);
    std::string text;
    std::string_view rest = bytes;
    // Half of a surrogate pair spoils only its own cell.
    for (converter.append(rest, text); rest.size() >= 2; converter.append(rest, text)) {
      text += "\xef\xbf\xbd";
      rest.remove_prefix(2);
    }
    bytes = std::move(text);
  }
  while (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  return bytes;
}

std::wstring folded(std::string_view text) {
  // The process's own locale may be one that knows only ASCII.
  static const locale_t unicode = [] {
    for (const char* name : {"C.UTF-8", "en_US.UTF-8"}) {
      if (const locale_t found = newlocale(LC_CTYPE_MASK, name, nullptr)) return found;
    }
    return newlocale(LC_CTYPE_MASK, "C", nullptr);
  }();
  std::wstring out;
  for (from_utf8().append(text, out); !text.empty(); from_utf8().append(text, out)) {
    out += wchar_t(static_cast<unsigned char>(text[0]));
    text.remove_prefix(1);
  }
  for (wchar_t& c : out) c = wchar_t(towlower_l(towupper_l(c, unicode), unicode));
  return out;
}

}  // namespace isokern::io
