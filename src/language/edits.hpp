// Changes to a unit's tokens, which are gathered while its Syntax is read and then made all at once.
#pragma once

#include <map>

#include "language/syntax.hpp"

namespace isokern::language {

class Edits {
 public:
  /// Puts `pattern` in the place of some tokens. In it `$0`, `$1` and so on stand for the `parts`, with the
  /// changes inside them. Of two changes to one range, the later goes around the earlier.
  void replace(std::size_t piece, Range range, std::string pattern, std::vector<Range> parts = {});
  /// `$0` is the node.
  void wrap(const Node& node, std::string pattern) {
    replace(node.piece, node.range, std::move(pattern), {node.range});
  }
  /// Whether there were any. Then the Syntax is outdated.
  bool apply(Unit& unit);

 private:
  struct Change {
    std::size_t end;
    std::string pattern;
    std::vector<Range> parts;
  };
  /// By the piece and the first token; shortest first.
  std::map<std::pair<std::size_t, std::size_t>, std::vector<Change>> changes_;
};

}  // namespace isokern::language
