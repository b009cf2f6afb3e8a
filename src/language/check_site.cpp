#include "language/check_site.hpp"

#include "core/text.hpp"

namespace isokern::language {

std::string string_literal(std::string_view text) {
  std::string out = "\"";
  for (const char c : text)
    out += c == '\n' ? "\\n" : c == '$' ? "\\044" : c == '"' || c == '\\' || c == '?' ? cat('\\', c) : cat(c);
  return out += '"';
}

std::string check_site(const SourceMap& map, const Token& token) {
  const std::string shown = map.show(token.at, "");
  return cat("ik_check_site_of(", string_literal(map.name(token.at)), ", ",
             string_literal(shown.substr(shown.rfind('\n', shown.rfind('\n') - 1))), ")");
}

}  // namespace isokern::language
