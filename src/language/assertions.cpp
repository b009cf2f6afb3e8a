#include "core/text.hpp"
#include "language/check_site.hpp"
#include "language/meaning.hpp"
#include "language/unit.hpp"

namespace isokern::language {

void word_assertions(const Syntax& syntax, const Unit& unit, Edits& edits) {
  for (const Node& node : syntax.nodes) {
    if (!node.is_builtin || syntax.token(node) != "assert" || node.parts.size() != 1) continue;
    const std::string report =
        cat("ik_fail_assertion(",
            string_literal(unit.map->show(syntax.token(node).at, "this assertion failed")), ")");
    const Statement* statement = node.statement;
    const CType* result = node.routine ? &node.routine->result : nullptr;
    const bool can_leave = !unit.target.has_threads() && statement &&
                           statement->kind == Statement::Kind::plain && statement->value == &node &&
                           statement->parent && statement->parent->start != statement &&
                           !statement->is_in_expression && result && result->is_known() &&
                           !result->is_reference && (!result->record || result->record->is_plain);
    if (can_leave) {
      edits.replace(node.piece, statement->range,
                    cat("{ if (!($0)) { ", report, "; return ",
                        result->kind == CType::Kind::nothing ? "" : "{}", "; } }"),
                    {node.parts[0]->range});
    } else {
      edits.replace(node.piece, node.range, cat("(($0) ? (void)0 : ", report, ")"), {node.parts[0]->range});
    }
  }
}

}  // namespace isokern::language
