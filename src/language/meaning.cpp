#include "language/meaning.hpp"

#include <algorithm>

#include "language/call_graph.hpp"
#include "language/meetings.hpp"
#include "language/memory_needs.hpp"
#include "language/unit.hpp"

namespace isokern::language {

void start_shuffled_variables(const Syntax& syntax, const Unit& unit, Edits& edits) {
  if (std::ranges::none_of(unit.file().list(), is_warp_function)) return;
  const Meetings meetings(syntax, unit);
  const auto is_passed = [&](const Node* use) {
    return use->grouped().parent && meetings.is_meeting(*use->grouped().parent);
  };
  for (const Variable& variable : syntax.variables) {
    if (is_unset_number(variable) && std::ranges::any_of(variable.uses, is_passed))
      edits.replace(0, variable.declarator, "$0 = 0", {variable.declarator});
  }
}

void pin_meaning(const Syntax& syntax, Unit& unit, const SnippetScope& scope, bool whole_kernels,
                 bool has_loops) {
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
  word_assertions(syntax, unit, edits);
  if (whole_kernels) start_shuffled_variables(syntax, unit, edits);
  if (whole_kernels && unit.target.lanes() == 1 && !has_loops) keep_in_step(current(), unit, edits);
  if (!unit.target.has_threads()) check_variable_lengths(current(), unit, edits);
  // Before the types are pinned, since a vector's `?:` then becomes a call whose type is not known.
  if (!whole_kernels && !unit.target.can_wrap()) wrap_overflow(current(), unit, edits);
  pin_types(current(), unit, edits);
  pin_order(current(), unit, edits);
  if (unit.target.checked) check_memory(current(), unit, edits, whole_kernels);
  edits.apply(unit);
}

}  // namespace isokern::language
