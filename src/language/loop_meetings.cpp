// A meeting inside an expression is made first, and the expression then reads its result from an array.
#include <algorithm>

#include "core/text.hpp"
#include "language/loop_writer.hpp"

namespace isokern::language {

// Also inside the statements that pin an order.
bool LoopWriter::holds_meeting(const Node& node) const {
  return std::ranges::any_of(nodes_, [&](const Node* inner) {
    return inner->at >= node.range.begin && inner->at < node.range.end && c_.meetings.is_meeting(*inner);
  });
}

void LoopWriter::replace(const Node& node, std::string text) {
  draft_.drop(node.range);
  draft_.set(node.range.begin, std::move(text));
}

void LoopWriter::meet(const Node& node) {
  if (!node.statement || !c_.meetings.meets(*node.statement) || !holds_meeting(node)) return;
  if (node.kind == Node::Kind::block) return meet_in_order(node);
  const auto meets = [&](const Node* part) { return holds_meeting(*part); };
  if (node.parts.size() > 1 && std::any_of(node.parts.begin() + 1, node.parts.end(), meets)) {
    if (node.kind == Node::Kind::comma) throw NoLoops{node.at, "items meet after a comma"};
    if (is_choice(c_.syntax, node)) return meet_by_choice(node);
  }
  for (const Node* part : node.parts) meet(*part);
  if (!c_.meetings.is_meeting(node)) return;
  met_.insert(&node);
  if (!node.is_builtin) return call(node);
  if (node.type.kind != CType::Kind::nothing && is_warp_function(t_[node.at])) return meet_in_warp(node);
  flush();
  replace(node, "(void)0");
}

void LoopWriter::meet_by_choice(const Node& node) {
  const Node& test = *node.parts[0];
  meet(test);
  replace(test, keep(test) + "[ik_k]");
  flush();
  const bool was_masked = is_masked_;
  for (std::size_t k = 1; k < node.parts.size(); ++k) {
    if (!holds_meeting(*node.parts[k])) continue;
    turn_away(test, k == 2 || t_[node.at] == "||", 2 * node.at + 2);
    meet(*node.parts[k]);
    flush();
    wake(2 * node.at + 2);
    is_masked_ = was_masked;
  }
}

// Some declarations, and a `return`.
void LoopWriter::meet_in_order(const Node& node) {
  const auto block = std::ranges::find(c_.syntax.statements, node.at + 2,
                                       [](const Statement& each) { return each.range.begin; });
  if (!t_[node.at].in("ik_in_order ik_call_in_order") || block == c_.syntax.statements.end())
    throw NoLoops{node.at, "items meet inside another expression's statements"};
  for (const Statement* part : block->parts) {
    for (const Variable* variable : part->variables) declare(*variable);
  }
  const Node& value = *block->parts.back()->value;
  meet(value);
  replace(node, cat("(", text(value.range), ")"));
}

// Its first argument is what each lane gives. The others have no effects, or are kept too.
void LoopWriter::meet_in_warp(const Node& node) {
  std::string arguments = keep(*node.parts[0], true) + ".items + (ik_k & -32), ik_k & 31";
  for (const Node* part : std::span(node.parts).subspan(1))
    arguments += ", " + (is_formula(*part) ? text(part->range) : keep(*part) + "[ik_k]");
  flush();
  replace(node, cat(t_[node.at].text, "_of(", arguments, ")"));
}

// The callee gets uniform arguments as they are. For the others it gets a getter, and a stand-in that lets
// the compiler choose among overloads and deduce types.
void LoopWriter::call(const Node& node) {
  if (node.has_object) throw NoLoops{node.at, "items meet in a method or in recursion"};
  std::string arguments, cases;
  for (std::size_t k = 0; k < node.parts.size(); ++k) {
    const Node &argument = *node.parts[k], &bare = argument.bare();
    if (!c_.variation.varies(argument)) {
      arguments += ", " + text(argument.range);
      continue;
    }
    const bool is_place = bare.kind == Node::Kind::name || bare.kind == Node::Kind::subscript ||
                          bare.kind == Node::Kind::member ||
                          (bare.kind == Node::Kind::prefix && t_[bare.at] == "*");
    const bool is_lent = argument.is_viewed && is_place && !bare.value;
    std::string value =
        getter(argument.range, cat("return ", is_lent ? "&(" : "(", text(argument.range), ");"));
    value = is_formula(argument) && !argument.is_viewed ? cat("IK_GET(", value, ")")
                                                        : cat(is_lent ? "*" : "", keep(value), "[ik_k]");
    cases += cat("if constexpr (decltype(ik_which)::value == ", k, ") return ", value, "; else ");
    arguments += cat(", ik_stand_in<decltype(", value, ")>()");
  }
  flush();
  for (const Routine* callee : c_.syntax.bodies(node)) callees.insert(callee);
  const std::string result = new_name(), frame = new_name();
  const bool has_result = std::ranges::any_of(c_.syntax.bodies(node), [](const Routine* callee) {
    return callee->result.kind != CType::Kind::nothing;
  });
  out_ += cat("const auto ", frame, " = ik_frame_of<", masking(), ">(ik_items, IK_FOR_ARGUMENT { ", cases,
              "return ik_absent(); });\n", has_result ? cat("auto ", result, " = ") : "",
              text({node.range.begin, node.at}), ItemLoops::name_of(t_[node.at].text),
              text({node.at + 1, t_[node.range.end - 1].partner}), "(", frame, arguments, ");\n");
  replace(node, has_result ? result + "[ik_k]" : "(void)0");
}

// All items read, and then all write.
void LoopWriter::store_at_once(const Node& node) {
  const Node* store = &node.bare();
  while (!c_.meetings.is_shared_store(*store)) store = &store->parts[1]->bare();
  flush();
  replace(*store->parts[1], keep(*store->parts[1]) + "[ik_k]");
  flush();
  add(node.range, text(node.range) + ";");
  flush();
}

}  // namespace isokern::language
