#include "language/meaning.hpp"

#include "language/memory_needs.hpp"
#include "language/unit.hpp"

namespace isokern::language {

void pin_meaning(const Syntax& syntax, Unit& unit, const SnippetScope& scope, bool whole_kernels) {
  for (const Node& node : syntax.nodes) {
    if (node.kind != Node::Kind::subscript || node.parts[1]->kind != Node::Kind::comma) continue;
    unit.fail(syntax.token(*node.parts[1]),
              "a subscript is one index, and this comma would drop what stands before it: write "
              "m[row * width + column], or m[row][column] for an array of arrays");
  }
  Edits edits;
  std::optional<Syntax> newer;
  const auto current = [&]() -> const Syntax& {
    if (edits.apply(unit)) newer.emplace(unit, scope);
    return newer ? *newer : syntax;
  };
  if (whole_kernels && unit.target.lanes() == 1) keep_in_step(current(), unit, edits);
  if (!unit.target.has_threads()) check_variable_lengths(current(), unit, edits);
  // Before the types are pinned, since a vector's `?:` then becomes a call whose type is not known.
  if (!whole_kernels && !unit.target.can_wrap()) wrap_overflow(current(), unit, edits);
  pin_types(current(), unit, edits);
  pin_order(current(), unit, edits);
  edits.apply(unit);
}

}  // namespace isokern::language
