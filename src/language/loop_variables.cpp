#include <algorithm>

#include "core/text.hpp"
#include "language/loop_writer.hpp"
#include "language/uses.hpp"
#include "language/words.hpp"

namespace isokern::language {

std::string LoopWriter::name_of(const Variable& variable) const { return user_name(t_[variable.name].text); }

// Declares the variables that some tokens name and that the region, or else a getter, does not have yet.
std::string LoopWriter::bindings(Range source, bool for_region) {
  std::set<const Variable*> own;
  std::string declarations;
  for (auto named = named_at_.lower_bound(source.begin); named != named_at_.lower_bound(source.end);
       ++named) {
    const auto held = held_.find(named->second);
    if (held == held_.end() || (for_region && held->second.region == regions_)) continue;
    outliving_.insert(held->first);
    if ((for_region ? bound_ : own).insert(held->first).second) declarations += held->second.binding;
  }
  return declarations;
}

// Appends statements to the region.
void LoopWriter::add(Range source, const std::string& text) {
  if (region_.empty()) region_is_masked_ = is_masked_;
  region_bindings_ += bindings(source, true);
  region_ += text + "\n";
}

// A function of the item.
std::string LoopWriter::getter(Range source, const std::string& body, const std::string& captures,
                               const std::string& result) {
  std::string name = new_name();
  out_ += cat("const auto ", name, " = IK_FOR_ITEM(", captures, ") ", result, "{ ", bindings(source, false),
              "{ ", body, " } };\n");
  return name;
}

// An array that the region fills with each item's value.
std::string LoopWriter::keep(const std::string& getter, bool for_warps) {
  std::string name = new_name();
  out_ += cat("ik_each<decltype(IK_GET(", getter, "))> ", name, ";\n");
  if (for_warps) out_ += cat("ik_items.clear<", masking(), ">(", name, ");\n");
  add({}, cat(name, "[ik_k] = IK_GET(", getter, ");"));
  return name;
}

std::string LoopWriter::keep(const Node& node, bool for_warps) {
  return keep(getter(node.range, cat("return ", for_warps ? "ik_lane_value(" : "(", text(node.range), ");")),
              for_warps);
}

// Whether it is cheap, cannot fail, and gives the same value as long as no uniform variable changes.
bool LoopWriter::is_formula(const Node& node) const {
  using enum Node::Kind;
  const Token& token = t_[node.at];
  const auto all_parts = [&](const Node& whole) {
    return std::ranges::all_of(whole.parts, [&](const Node* part) { return is_formula(*part); });
  };
  if (node.value || node.kind == literal || node.kind == measure) return true;
  if (node.type.is_volatile || node.type.record) return false;
  switch (node.kind) {
    case name: {
      const Variable* variable = node.variable;
      if (!variable) return token == "ik_item_state";
      if (!variable->is_private) return variable->type.kind == CType::Kind::array || variable->type.is_const;
      const auto held = held_.find(variable);
      return !c_.variation.varies(*variable) || (held != held_.end() && held->second.is_computed);
    }
    case prefix:
      if (token == "&") return node.parts[0]->kind == subscript && all_parts(*node.parts[0]);
      return (token.in("+ - ! ~") || node.type.kind == CType::Kind::array) && all_parts(node);
    case binary: return (!token.in("/ %") || node.parts[1]->value.value_or(0) > 0) && all_parts(node);
    case subscript: return node.type.kind == CType::Kind::array && all_parts(node);
    case call:
      return node.is_builtin &&
             (token.text.starts_with("get_") ||
              token.in("min max mul24 mad24 ik_shared_memory ik_exchange ik_globals")) &&
             all_parts(node);
    case group:
    case cast:
    case conditional: return all_parts(node);
    default: return false;
  }
}

bool LoopWriter::is_changed(const Variable& variable) const {
  return std::ranges::any_of(variable.uses, [&](const Node* use) {
    const Node* user = use->grouped().parent;
    return use_of(c_.syntax, *use).may_change() ||
           (use->grouped().is_viewed && (!user || holds_meeting(*user)));
  });
}

// The `i = ...;` that gives a variable its only value, where C once wanted all declarations to come first.
const Node* LoopWriter::late_start(const Variable& variable) const {
  if (variable.initializer || variable.uses.empty()) return nullptr;
  const Node &first = *variable.uses[0], *start = first.parent;
  const auto changes = [&](const Node* use) {
    return use_of(c_.syntax, *use).may_change() || use->grouped().is_viewed;
  };
  const bool is_statement = start && t_[start->at] == "=" && start->parts[0] == &first &&
                            first.statement->value == start &&
                            first.statement->kind == Statement::Kind::plain &&
                            first.statement->parent == variable.statement->parent;
  return is_statement && std::ranges::count_if(variable.uses, changes) == 1 ? start : nullptr;
}

// If it `can_go_first`, the region need not end for it.
void LoopWriter::declare_for_group(const std::string& name, const std::string& text, bool can_go_first) {
  if (!can_go_first || (!name.empty() && region_.find(name) != none)) flush();
  out_ += text + "\n";
}

void LoopWriter::hold(const Variable& variable, Held held) {
  // One region cannot have two meanings for a name.
  const auto has_name = [&](const auto& named) {
    return named.second != &variable && named.first < variable.name &&
           name_of(*named.second) == name_of(variable);
  };
  if (std::ranges::any_of(named_at_, has_name)) flush();
  held.region = none;
  held_[&variable] = std::move(held);
}

// The uniform variables that it is made from are copied, since they may change.
void LoopWriter::compute_anew(const Variable& variable, const Node& formula, const std::string& statements) {
  std::set<std::string> copied;
  std::string captures;
  for (auto named = named_at_.lower_bound(formula.range.begin);
       named != named_at_.lower_bound(formula.range.end); ++named) {
    const Variable& part = *named->second;
    if (part.is_private && !c_.variation.varies(part) && is_changed(part) &&
        copied.insert(name_of(part)).second)
      captures += ", " + name_of(part);
  }
  const std::string name = name_of(variable);
  const std::string source = getter(formula.range, cat(statements, "; return ", name, ";"), captures);
  hold(
      variable,
      {.binding = cat("auto ", name, " = IK_GET(", source, "); "), .formula = &formula, .is_computed = true});
}

void LoopWriter::declare(const Variable& variable) {
  const Node* value = variable.initializer;
  if (value) meet(*value);
  const std::string name = name_of(variable),
                    definition = text(variable.specifiers) + text(variable.definition);
  const auto declared_as = [&](const std::string& other) {
    return cat(text({variable.declarator.begin, variable.name}), other, " ",
               text({variable.name + 1, variable.declarator.end}));
  };
  const bool has_start = variable.definition.end > variable.declarator.end;
  if (!variable.is_private && !has_start) {
    const std::string items = new_name();
    return declare_for_group(name,
                             cat(text(variable.specifiers), declared_as(items), "; auto& ", name,
                                 " = ik_found_once(", items, ");"),
                             true);
  }
  if (!variable.is_private) return declare_for_group(name, definition + ";", true);
  if (!c_.variation.varies(variable) && (value || !has_start))
    return declare_for_group(name, definition + ";", !value || is_formula(*value));
  if (!c_.variation.varies(variable)) throw NoLoops{variable.name, "this text cannot be followed"};
  const bool is_simple =
      variable.type.kind != CType::Kind::array && !variable.type.is_reference && !variable.type.is_volatile;
  if (is_simple && value && !is_changed(variable) && is_formula(*value))
    return compute_anew(variable, *value, definition);
  if (const Node* start = is_simple ? late_start(variable) : nullptr) late_starts_[start] = &variable;

  const auto is_lent = [&](const Node* use) {
    const PlaceUse place = use_of(c_.syntax, *use);
    const Node* user = place.address ? place.address->grouped().parent : use->grouped().parent;
    return (place.address || place.is_bound) && !(user && user->is_builtin);
  };
  const bool outlives =
      !trial_ || trial_->outliving_.contains(&variable) || std::ranges::any_of(variable.uses, is_lent);
  const std::string array = new_name(), binding = cat("auto& ", name, " = ", array, "[ik_k]; ");
  hold(variable, {.binding = binding});
  held_[&variable].region = regions_;
  if (!outlives) return add(variable.definition, definition + ";");

  const Record* record = variable.type.record;
  const auto is_pointer = [](const auto& member) { return member.second.kind == CType::Kind::pointer; };
  if (trial_ && (variable.type.is_reference ||
                 (record && !record->is_plain && std::ranges::any_of(record->members, is_pointer))))
    throw NoLoops{variable.name, "a reference or an object with pointers lives across a barrier"};
  const auto specifiers = std::span(t_.list()).subspan(variable.specifiers.begin,
                                                       variable.specifiers.end - variable.specifiers.begin);
  if (std::ranges::any_of(specifiers, [](const Token& token) { return token.in("auto ik_auto"); })) {
    const std::string source = getter(variable.definition, cat(definition, "; return ", name, ";"));
    out_ += cat("ik_each<decltype(IK_GET(", source, "))> ", array, ";\n");
    return add({}, cat(array, "[ik_k] = IK_GET(", source, "); ", binding));
  }
  out_ += cat("typedef ", text(variable.specifiers), declared_as(array + "_type"), "; ik_each<", array,
              "_type> ", array, ";\n");
  const bool is_started = has_start || record || c_.unit.has_complex_class || !variable.type.is_known();
  add(variable.definition,
      cat(is_started ? cat("{ ", definition, "; ik_copy_item(", array, "[ik_k], ", name, "); } ") : "",
          binding));
}

// The caller has a getter for each argument that varies.
void LoopWriter::parameter(std::size_t number) {
  const Variable& variable = *c_.routine.parameters[number];
  if (!c_.variation.varies(variable) || variable.name == none) return;
  const std::string name = name_of(variable);
  const std::string given =
      cat("ik_given(ik_caller.get(ik_number<", number, ">(), ik_item_state, ik_k), ", name, ")");
  if (variable.type.is_reference) {
    const std::string type = cat("decltype(", name, ")");
    const std::string temporaries = keep(getter({}, cat("return ik_temporary<", type, ">(", given, ");")));
    const std::string place = getter({}, cat("return ik_referred(", temporaries, "[ik_k], ", given, ");"), "",
                                     cat("-> ", type, " "));
    return hold(variable, {.binding = cat("auto& ", name, " = IK_GET(", place, "); ")});
  }
  const std::string source = getter({}, cat("return ", given, ";"), "", cat("-> decltype(", name, ") "));
  if (is_changed(variable))
    return hold(variable, {.binding = cat("auto& ", name, " = ", keep(source), "[ik_k]; ")});
  hold(variable, {.binding = cat("auto ", name, " = IK_GET(", source, "); "), .is_computed = true});
}

}  // namespace isokern::language
