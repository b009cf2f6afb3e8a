#include "language/meetings.hpp"

#include <algorithm>

#include "language/call_graph.hpp"
#include "language/uses.hpp"

namespace isokern::language {
namespace {

// The pointer of `p[k]` or `*p`.
const Variable* pointer_of(const Node& place) {
  return place.parts.empty() ? nullptr : place.parts[0]->variable;
}

// A volatile vector or struct is used through a call that drops the qualifier.
bool is_wrapper(const Syntax& syntax, const Node* node) {
  return node && node->kind == Node::Kind::call && syntax.token(*node) == "ik_unqualified";
}

const Node& assigned_place(const Syntax& syntax, const Node& assignment) {
  const Node &place = assignment.parts[0]->bare(), *whole = &place;
  while (whole->kind == Node::Kind::member || whole->kind == Node::Kind::subscript)
    whole = &whole->parts[0]->bare();
  return is_wrapper(syntax, whole) ? whole->parts[0]->bare() : place;
}

}  // namespace

bool is_choice(const Syntax& syntax, const Node& node) {
  return node.kind == Node::Kind::conditional ||
         (node.kind == Node::Kind::binary && syntax.token(node).in("&& ||"));
}

bool is_store(const Syntax& syntax, const Node& node) {
  return node.kind == Node::Kind::assignment || node.kind == Node::Kind::postfix ||
         (node.kind == Node::Kind::prefix && syntax.token(node).in("++ --"));
}

bool is_unset_number(const Variable& variable) {
  const CType& type = variable.type;
  return variable.is_private && variable.statement && variable.definition.end == variable.declarator.end &&
         ((type.is_scalar() && !type.is_enum && !type.is(float16)) || type.kind == CType::Kind::pointer);
}

const Statement* target_of(const Statement& jump, const Token& keyword) {
  const Statement* outer = keyword.in("break continue") ? jump.parent : nullptr;
  while (outer && outer->kind != Statement::Kind::loop &&
         !(outer->kind == Statement::Kind::choice && keyword == "break"))
    outer = outer->parent;
  return outer;
}

Meetings::Meetings(const Syntax& syntax, const Unit& unit) : syntax_(syntax) {
  const bool has_local_memory =
      std::ranges::any_of(unit.file().list(), [](const Token& token) { return token == "__local"; });
  for (const Node& node : syntax.nodes) {
    if (stores_for_warp(node, has_local_memory)) shared_stores_.insert(&node);
  }
  for (std::size_t known = none; known != routines.size() + storing_routines.size();) {
    known = routines.size() + storing_routines.size();
    for (const Node& node : syntax.nodes) {
      bool stores = is_shared_store(node);
      const bool meets = is_meeting(node);
      if (!stores && !meets) continue;
      for (const Routine* callee : syntax.bodies(node)) stores |= storing_routines.contains(callee);
      routines.insert(node.routine);
      if (stores) storing_routines.insert(node.routine);
      for (const Node* outer = &node; meets && outer && holders_.insert(outer).second;) outer = outer->parent;
      for (const Statement* outer = node.statement; outer && statements_.insert(outer).second;)
        outer = outer->parent;
    }
  }
}

bool Meetings::is_meeting(const Node& node) const {
  if (node.kind != Node::Kind::call || !node.is_evaluated) return false;
  if (node.is_builtin) return is_meeting_function(syntax_.token(node));
  return std::ranges::any_of(syntax_.bodies(node),
                             [&](const Routine* callee) { return routines.contains(callee); });
}

bool Meetings::stores_for_warp(const Node& node, bool has_local_memory) const {
  if (node.kind != Node::Kind::assignment || !node.statement) return false;
  const Node& place = assigned_place(syntax_, node);
  if (!place.type.is_volatile || place.kind == Node::Kind::name) return false;
  const Node* outermost = &node;
  while (outermost->parent &&
         (outermost->parent->kind == Node::Kind::group || outermost->parent->kind == Node::Kind::assignment))
    outermost = outermost->parent;
  if (node.statement->kind != Statement::Kind::plain || node.statement->value != outermost) return false;
  if (const Statement* outer = node.statement->parent; outer && outer->start == node.statement) return false;
  if (const Variable* holder = holder_of(syntax_, place))
    return has_local_memory && (!holder->is_private || holder->type.is_reference);
  const Variable* pointer = pointer_of(place);
  const bool is_global = place.type.space == Space::global || !has_local_memory ||
                         (place.type.space != Space::local && pointer && pointer->is_parameter &&
                          pointer->routine && pointer->routine->is_kernel);
  return !is_global || exchanges_through(place);
}

// Volatile global memory also serves for flags and locks, on which items in step would wait for ever. So it
// counts only if its function reads other items through the same pointer but writes only this one, unlike a
// swap, and no loop's test polls memory.
bool Meetings::exchanges_through(const Node& place) const {
  const Variable* pointer = pointer_of(place);
  if (!pointer || place.kind != Node::Kind::subscript) return false;
  const Tokens& t = syntax_.pieces[place.piece];
  const auto is_another = [&](const Node* use, bool is_written) {
    const Node* item = use->parent;
    if (!item || item->kind != Node::Kind::subscript || use->routine != place.routine ||
        use_of(syntax_, is_wrapper(syntax_, item->parent) ? *item->parent : *item).may_change() != is_written)
      return false;
    const auto tokens = [&](const Node& node) {
      return std::span(t.list()).subspan(node.range.begin, node.range.end - node.range.begin);
    };
    return !std::ranges::equal(tokens(*item), tokens(place), {}, &Token::text, &Token::text);
  };
  const auto polls = [&](const Node& node) {
    const Token& token = syntax_.token(node);
    if (node.is_builtin && token.text.starts_with("atom") && token.text.ends_with("xchg")) return true;
    return node.type.is_volatile && node.statement && node.statement->kind == Statement::Kind::loop;
  };
  const auto has_another = [&](bool is_written) {
    return std::ranges::any_of(pointer->uses, [&](const Node* use) { return is_another(use, is_written); });
  };
  return has_another(false) && !has_another(true) && std::ranges::none_of(syntax_.nodes, polls);
}

}  // namespace isokern::language
