#include "language/variation.hpp"

#include <algorithm>

#include "language/call_graph.hpp"
#include "language/uses.hpp"

namespace isokern::language {
namespace {

// The operand of the outermost commas in which a node lies. Null unless those are a statement of their own,
// or a loop's test or step.
const Node* clause_of(const Node& node) {
  const Node *clause = &node, *root = &node;
  for (; root->parent; root = root->parent) {
    if (root->parent->kind != Node::Kind::comma) clause = root->parent;
  }
  const Statement* statement = node.statement;
  if (!statement || statement->is_in_expression) return nullptr;
  if (statement->kind == Statement::Kind::plain || statement->step == root) return clause;
  return statement->kind == Statement::Kind::loop ? root : nullptr;
}

}  // namespace

Variation::Variation(const Syntax& syntax, const Meetings& meetings, bool runs_once)
    : syntax_(syntax), meetings_(meetings), runs_once_(runs_once) {
  for (const Variable& variable : syntax.variables) {
    const CType& type = variable.type;
    const bool is_simple = type.kind != CType::Kind::array && type.kind != CType::Kind::unknown &&
                           !type.is_reference && !type.is_volatile && (!type.record || type.record->is_plain);
    if (runs_once && variable.is_private &&
        (!is_simple || (variable.statement && variable.statement->is_in_expression)))
      mark(&variable);
  }
  for (const Routine& routine : syntax.routines) {
    const auto is_inside = [&](const auto& unread) {
      return unread.second.begin >= routine.body->range.begin &&
             unread.second.begin < routine.body->range.end;
    };
    if (runs_once && routine.body && std::ranges::any_of(syntax.unread, is_inside)) mark(&routine);
  }
  for (std::size_t round = 0; round < limit::nesting && !is_settled; ++round) is_settled = !spread();
}

bool Variation::parts_at(const Statement& statement) const {
  if (statement.kind == Statement::Kind::choice && runs_once_) return true;
  return varying_.contains(&statement) || varying_.contains(statement.value);
}

bool Variation::is_partial(const Statement* statement, const Statement* until) const {
  using enum Statement::Kind;
  for (const Statement* outer = statement; outer && outer != until; outer = outer->parent) {
    const bool decides =
        outer->kind == loop || (outer != statement && (outer->kind == branch || outer->kind == choice));
    if (decides && parts_at(*outer)) return true;
  }
  return false;
}

bool Variation::is_partial_jump(const Statement& jump) const {
  const Statement* target = target_of(jump, syntax_.pieces[0][jump.range.begin]);
  return is_partial(&jump, target ? target->parent : nullptr);
}

bool Variation::is_chosen(const Node& node) const {
  for (const Node* inner = &node; inner->parent; inner = inner->parent) {
    const Node& test = *inner->parent->parts[0];
    if (inner != &test && is_choice(syntax_, *inner->parent) && (runs_once_ || varies(test))) return true;
  }
  return false;
}

bool Variation::is_own(const Node& node) const {
  const Token& token = syntax_.token(node);
  return node.kind == Node::Kind::block ||
         (node.is_builtin && (token.in("get_global_id get_local_id clock clock64") ||
                              token.text.starts_with("atom") || is_warp_function(token)));
}

// Whatever its operands are.
bool Variation::cannot_run_once(const Node& node) const {
  const Token& token = syntax_.token(node);
  if (is_own(node) || node.type.is_volatile || meetings_.is_meeting(node)) return true;
  if (node.is_builtin) {
    const auto is_lent = [](const Node* part) { return part->type.is_address(); };
    return token.in("printf ik_fail_assertion accumulate ik_unqualified") ||
           token.text.ends_with("mem_fence") ||
           (!token.text.starts_with("vload") && std::ranges::any_of(node.parts, is_lent));
  }
  if (node.kind == Node::Kind::call) return syntax_.bodies(node).empty() || node.has_object;
  if (is_store(syntax_, node)) {
    const Variable* holder = holder_of(syntax_, *node.parts[0]);
    if (!holder || !holder->is_private || holder->type.is_reference) return true;
  }
  const bool is_operator = node.kind == Node::Kind::binary || node.kind == Node::Kind::subscript ||
                           (node.kind == Node::Kind::prefix && token != "&");
  return is_operator && std::ranges::any_of(node.parts, [](const Node* part) { return part->type.record; });
}

// Whether this use of a private variable can give it a value that varies.
bool Variation::makes_vary(const Node& name) const {
  const PlaceUse use = use_of(syntax_, name);
  if (use.address || use.is_bound) return true;
  if (runs_once_ && name.grouped().is_viewed) return true;
  if (!use.assignment) return false;
  // All that are still in a loop have made the same steps.
  const Statement* scope = name.variable->statement ? name.variable->statement->parent : nullptr;
  if (scope && scope->kind == Statement::Kind::loop && name.statement != scope) scope = scope->parent;
  if (varies(*use.assignment) || is_partial(name.statement, scope) || is_chosen(*use.assignment)) return true;
  const Node* clause = clause_of(*use.assignment);
  return runs_once_ && (!clause || varies(*clause));
}

// Whether it found more.
bool Variation::spread() {
  const std::size_t known = varying_.size();
  const auto is_varying = [&](const void* thing) { return varying_.contains(thing); };
  for (const Node& node : syntax_.nodes) {
    const std::vector<const Routine*> bodies = syntax_.bodies(node);
    const bool by_itself =
        (runs_once_ ? cannot_run_once(node) : is_own(node)) || std::ranges::any_of(bodies, is_varying);
    if (by_itself && runs_once_) mark(node.routine);
    if (by_itself || is_varying(node.variable) || std::ranges::any_of(node.parts, is_varying)) mark(&node);
    if (node.variable && node.variable->is_private && !varies(*node.variable) && makes_vary(node))
      mark(node.variable);
    if (varies(node)) mark(node.initializes);
    for (std::size_t k = node.has_object; k < node.parts.size() && !bodies.empty(); ++k) {
      if (runs_once_ && meetings_.is_meeting(node) && is_chosen(node)) mark(node.parts[k]);
      if (!varies(*node.parts[k])) continue;
      for (const Routine* callee : bodies) mark(callee->parameters[k - node.has_object]);
    }
  }
  for (const Statement& jump : syntax_.statements) {
    if (jump.kind != Statement::Kind::jump || (runs_once_ && jump.is_in_expression)) continue;
    const Token& keyword = syntax_.pieces[0][jump.range.begin];
    const bool parts = is_partial_jump(jump);
    if (!runs_once_ && keyword == "return" && (parts || is_varying(jump.value))) mark(jump.routine);
    const Statement* target = target_of(jump, keyword);
    for (const Statement* outer = jump.parent; outer && parts; outer = outer->parent) {
      if (outer == target || outer->kind == Statement::Kind::loop) mark(outer);
      if (outer == target) break;
    }
  }
  return varying_.size() > known;
}

}  // namespace isokern::language
