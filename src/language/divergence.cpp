#include "language/divergence.hpp"

#include <algorithm>

#include "language/unit.hpp"
#include "language/uses.hpp"

namespace isokern::language {

const Statement* target_of(const Statement& jump, const Token& keyword) {
  const Statement* outer = keyword.in("break continue") ? jump.parent : nullptr;
  while (outer && outer->kind != Statement::Kind::loop &&
         !(outer->kind == Statement::Kind::choice && keyword == "break"))
    outer = outer->parent;
  return outer;
}

Divergence::Divergence(const Syntax& syntax, const Unit& unit) : syntax_(syntax) {
  const std::vector<Token>& tokens = unit.file().list();
  has_local_memory_ =
      std::any_of(tokens.begin(), tokens.end(), [](const Token& token) { return token == "__local"; });
  find_meetings();
  routines = storing_routines_;
  is_certain = !routines.empty();
  // The CPU's items wait only for those that have not returned, wherever they are.
  if (unit.to_opencl() && !meeting_routines_.empty()) {
    bool is_settled = false;
    for (std::size_t round = 0; round < limit::nesting && !is_settled; ++round)
      is_settled = !spread_variation();
    std::map<const Routine*, std::size_t> last_meeting;
    for (const Node& node : syntax.nodes) {
      if (!is_meeting(node)) continue;
      last_meeting[node.routine] = node.at;
      if (!is_settled || varies(node.statement)) routines.insert(node.routine);
    }
    for (const Statement& statement : syntax.statements) {
      const bool leaves =
          statement.kind == Statement::Kind::jump && tokens[statement.range.begin].in("return goto");
      if (!leaves || statement.range.end > last_meeting[statement.routine] || !varies(&statement)) continue;
      routines.insert(statement.routine);
      is_certain |= tokens[statement.range.begin] == "return";
    }
  }
  for (std::size_t known = 0; known != routines.size();) {
    known = routines.size();
    for (const Node& node : syntax.nodes) {
      if (!routines.contains(node.routine) || !is_meeting(node)) continue;
      for (const Routine* callee : syntax.bodies(node)) routines.insert(callee);
    }
  }
  routines.erase(nullptr);
}

bool Divergence::is_meeting(const Node& node) const {
  if (node.kind != Node::Kind::call || !node.is_evaluated) return false;
  if (node.is_builtin) return syntax_.token(node).in("barrier work_group_barrier wait_group_events");
  const std::vector<const Routine*> bodies = syntax_.bodies(node);
  return std::any_of(bodies.begin(), bodies.end(),
                     [&](const Routine* callee) { return meeting_routines_.contains(callee); });
}

bool Divergence::is_shared_store(const Node& node) const {
  if (node.kind != Node::Kind::assignment || !has_local_memory_ || !node.statement) return false;
  const Node& place = node.parts[0]->bare();
  if (!place.type.is_volatile || place.kind == Node::Kind::name || place.type.space == Space::global)
    return false;
  const Node* outermost = &node;
  while (outermost->parent &&
         (outermost->parent->kind == Node::Kind::group || outermost->parent->kind == Node::Kind::assignment))
    outermost = outermost->parent;
  if (node.statement->kind != Statement::Kind::plain || node.statement->value != outermost) return false;
  if (const Statement* outer = node.statement->parent; outer && outer->start == node.statement) return false;
  if (const Variable* holder = holder_of(syntax_, place))
    return !holder->is_private || holder->type.is_reference;
  const Variable* pointer = place.parts.empty() ? nullptr : place.parts[0]->variable;
  return place.type.space == Space::local ||
         !(pointer && pointer->is_parameter && pointer->routine && pointer->routine->is_kernel);
}

void Divergence::find_meetings() {
  for (std::size_t known = none; known != meeting_routines_.size() + storing_routines_.size();) {
    known = meeting_routines_.size() + storing_routines_.size();
    for (const Node& node : syntax_.nodes) {
      bool stores = is_shared_store(node);
      if (!stores && !is_meeting(node)) continue;
      for (const Routine* callee : syntax_.bodies(node)) stores |= storing_routines_.contains(callee);
      meeting_routines_.insert(node.routine);
      if (stores) storing_routines_.insert(node.routine);
      for (const Statement* outer = node.statement; outer && meeting_statements_.insert(outer).second;)
        outer = outer->parent;
    }
  }
}

// Whether some items may run it, or run it more often, and others not.
bool Divergence::varies(const Statement* statement) const {
  for (const Statement* outer = statement; outer; outer = outer->parent) {
    const bool decides = outer->kind == Statement::Kind::loop ||
                         (outer != statement &&
                          (outer->kind == Statement::Kind::branch || outer->kind == Statement::Kind::choice));
    if (decides && (varying_.contains(outer) || varying_.contains(outer->value))) return true;
  }
  return false;
}

// Whether it found more.
bool Divergence::spread_variation() {
  const std::size_t known = varying_.size();
  const auto is_varying = [&](const void* thing) { return varying_.contains(thing); };
  const auto mark = [&](const void* thing) {
    if (thing) varying_.insert(thing);
  };
  for (const Node& node : syntax_.nodes) {
    const Token& token = syntax_.token(node);
    const std::vector<const Routine*> bodies = syntax_.bodies(node);
    const bool is_own =
        node.kind == Node::Kind::block ||
        (node.is_builtin && (token.in("get_global_id get_local_id") || token.text.starts_with("atom")));
    if (is_own || is_varying(node.variable) ||
        std::any_of(node.parts.begin(), node.parts.end(), is_varying) ||
        std::any_of(bodies.begin(), bodies.end(), is_varying))
      mark(&node);
    if (node.variable && node.variable->is_private) {
      const PlaceUse use = use_of(syntax_, node);
      if (use.address || use.is_bound ||
          (use.assignment && (is_varying(use.assignment) || varies(node.statement))))
        mark(node.variable);
    }
    if (is_varying(&node)) mark(node.initializes);
    for (const Routine* callee : bodies) {
      for (std::size_t k = node.has_object; k < node.parts.size(); ++k) {
        if (is_varying(node.parts[k])) mark(callee->parameters[k - node.has_object]);
      }
    }
  }
  for (const Statement& jump : syntax_.statements) {
    if (jump.kind != Statement::Kind::jump) continue;
    const Token& keyword = syntax_.pieces[0][jump.range.begin];
    const bool is_partial = varies(&jump);
    if (keyword == "return" && (is_partial || is_varying(jump.value))) mark(jump.routine);
    const Statement* target = target_of(jump, keyword);
    for (const Statement* outer = jump.parent; outer && is_partial; outer = outer->parent) {
      if (outer == target || outer->kind == Statement::Kind::loop) mark(outer);
      if (outer == target) break;
    }
  }
  return varying_.size() > known;
}

}  // namespace isokern::language
