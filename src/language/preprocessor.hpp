// C's preprocessor. It is ours so that rewrites see through macros, and included files reach the cache key.
#pragma once

#include <set>

#include "core/internal.hpp"
#include "language/macros.hpp"
#include "language/target.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::language {

struct BuildOptions {
  std::string definitions;  ///< -D and -U, as directives
  std::vector<std::string> folders;
  bool native_math = false, float_literals = false;
};

/// One string may hold several options, and quotes keep spaces. Throws CompileError for an unknown one.
BuildOptions parse_options(const std::vector<std::string>& options);

/// Macros last from one `run` to the next.
class Preprocessor {
 public:
  Preprocessor(SourceMap& map, const BuildOptions& options, const Target& target, Language language);
  std::vector<Token> run(std::string name, std::string text);

 private:
  using Line = std::span<const Token>;
  struct Branch {
    Location at;
    bool active, finished, had_else = false;
  };

  void read_file(std::uint32_t file, std::size_t depth);
  bool conditional(Line line, std::vector<Branch>& branches);
  bool holds(Line line);
  void directive(Line line, std::size_t depth);
  void include(Line line, std::size_t depth);
  void pragma(Line words, Location at);
  void flush();

  SourceMap& map_;
  std::vector<std::string> folders_;
  Expander expander_;
  std::set<std::string> included_once_;
  std::vector<Token> pending_, out_;
  std::int16_t unroll_ = 0;
};

}  // namespace isokern::language
ISOKERN_INTERNAL_END
