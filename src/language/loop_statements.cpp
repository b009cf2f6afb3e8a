#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "language/loop_writer.hpp"
#include "language/memory_needs.hpp"
#include "language/uses.hpp"

namespace isokern::language {
namespace {

constexpr std::int64_t longest_unrolled = 64;

bool lies_in(std::size_t k, Range range) { return k >= range.begin && k < range.end; }

std::size_t idle_code(const Statement& statement, bool for_continue = false) {
  return 2 * statement.range.begin + 2 + for_continue;
}

template <class Visit>
void each_statement(const Statement& statement, const Visit& visit) {
  visit(statement);
  for (const Statement* part : statement.parts) each_statement(*part, visit);
}

bool holds_loop(const Statement& outer) {
  bool found = false;
  each_statement(outer, [&](const Statement& inner) {
    found |= &inner != &outer && inner.kind == Statement::Kind::loop;
  });
  return found;
}

bool is_short_loop(const Statement& loop) {
  const Node* test = loop.kind == Statement::Kind::loop && loop.start ? loop.value : nullptr;
  return test && test->kind == Node::Kind::binary && test->parts[1]->value.value_or(0) > 1 &&
         test->parts[1]->value <= longest_unrolled;
}

}  // namespace

LoopWriter::LoopWriter(const Context& context, Draft draft, const LoopWriter* trial)
    : c_(context), t_(draft.t), draft_(std::move(draft)), trial_(trial) {
  for (const Node& node : c_.syntax.nodes) {
    if (node.routine != &c_.routine) continue;
    nodes_.push_back(&node);
    if (node.variable) named_at_[node.at] = node.variable;
  }
}

void LoopWriter::check() const {
  const Range body = c_.routine.body->range;
  for (const auto& [piece, range] : c_.syntax.unread) {
    if (lies_in(range.begin, body)) throw NoLoops{range.begin, "this text cannot be followed"};
  }
  for (std::size_t k = body.begin; k < body.end; ++k) {
    if (t_[k] == "goto") throw NoLoops{k, "there is a goto"};
    const CallGraph::Function* callee = c_.graph.callee(t_, k);
    const bool waits = callee ? callee->has_barrier : t_[k + 1] == "(" && is_meeting_function(t_[k]);
    if (waits && std::ranges::none_of(met_, [&](const Node* node) { return node->at == k; }))
      throw NoLoops{k, "items meet inside another expression's statements"};
  }
}

std::string LoopWriter::head() const {
  const FunctionOutline& outline = c_.outline;
  const std::size_t open = outline.parameters, close = t_[open].partner;
  const bool is_template = outline.specifiers > outline.begin, takes_some = !c_.routine.parameters.empty();
  if (is_template && outline.specifiers == outline.begin + 3)
    throw NoLoops{outline.begin, "items meet in a specialization"};
  std::string head = is_template ? text({outline.begin, outline.specifiers - 1}) : "template <";
  if (is_template && t_[outline.specifiers - 1] == ">>") head += ">";
  return cat("\n", head, is_template ? ", " : "", "bool ik_is_masked, class ik_Getter>\nIK_FN auto ",
             ItemLoops::name_of(outline.name), "(const ik_frame<ik_is_masked, ik_Getter> ik_caller",
             takes_some ? ", " + text({open + 1, close}) : "", ")");
}

std::string LoopWriter::write() {
  // The item loop vectorises only if it is the innermost.
  each_statement(*c_.routine.body, [&](const Statement& inner) {
    const std::size_t k = inner.range.begin;
    if (is_short_loop(inner) && !holds_loop(inner) && !is_for_group(inner)) draft_.set(k, "IK_UNROLL for");
  });
  for (std::size_t p = 0; p < c_.routine.parameters.size(); ++p) parameter(p);
  for (const Statement* part : c_.routine.body->parts) statement(*part);
  may_empty_ = false;
  flush();
  check();
  const bool has_result = c_.routine.result.kind != CType::Kind::nothing;
  return cat(
      head(), " {\nIK_BEGIN_LOOPS\n",
      has_result ? cat("ik_each<", text({c_.outline.specifiers, c_.outline.name_at}), "> ik_result;\n") : "",
      "if (!ik_is_masked || ik_items.any()) [&]() IK_INLINED {\n", out_, std::string(guards_, '}'), "}();\n",
      any_jump_out(*c_.routine.body, true) ? cat("ik_items.wake(", idle_code(*c_.routine.body), ");\n") : "",
      has_result ? "return ik_result;\n" : "", "}\n");
}

bool LoopWriter::any_jump_out(const Statement& statement, bool partial) const {
  bool found = false;
  each_statement(statement, [&](const Statement& jump) {
    if (jump.kind != Statement::Kind::jump || c_.variation.is_partial_jump(jump) != partial) return;
    const Statement* target = target_of(jump, t_[jump.range.begin]);
    found |= !target || target->range.begin < statement.range.begin;
  });
  return found;
}

// Whether it cannot be part of a region.
bool LoopWriter::is_for_group(const Statement& statement) const {
  const auto changes_uniform = [&](const Node* node) {
    const Variable* variable = node->variable;
    return variable && lies_in(node->at, statement.range) && variable->is_private &&
           !c_.variation.varies(*variable) && !lies_in(variable->name, statement.range) &&
           use_of(c_.syntax, *node).assignment;
  };
  return c_.meetings.meets(statement) || any_jump_out(statement, false) ||
         std::ranges::any_of(nodes_, changes_uniform);
}

// A long uniform loop goes around the loop over the items, which can then vectorise.
bool LoopWriter::suits_interchange(const Statement& loop) const {
  const auto hinders = [&](const Node* node) {
    return lies_in(node->at, loop.range) && node->kind == Node::Kind::call &&
           (!node->is_builtin || t_[node->at].text.starts_with("atom"));
  };
  return loop.kind == Statement::Kind::loop && !c_.variation.parts_at(loop) && !is_short_loop(loop) &&
         !holds_loop(loop) && std::ranges::none_of(nodes_, hinders) && !has_private_arrays(c_.syntax);
}

// Ends the region. What follows runs only if some item is still at work.
void LoopWriter::flush(const std::string& limit) {
  if (!region_.empty()) {
    out_ += cat("ik_items.each<", region_is_masked_ ? "true" : "ik_is_masked", ">(IK_FOR_ITEM() {\n",
                region_bindings_, "{\n", region_, "}}", limit.empty() ? "" : ", " + limit, ");\n");
  }
  region_.clear(), region_bindings_.clear(), bound_.clear();
  ++regions_;
  if (!std::exchange(may_empty_, false)) return;
  out_ += "if (ik_items.any()) {\n";
  ++guards_;
}

template <class Write>
void LoopWriter::scoped(const Write& write) {
  const std::size_t outer_guards = std::exchange(guards_, 0);
  out_ += "{\n";
  write();
  may_empty_ = false;
  flush();
  out_ += std::string(std::exchange(guards_, outer_guards) + 1, '}') + "\n";
}

void LoopWriter::turn_away(const Node& test, bool if_true, std::size_t code) {
  add(test.range, cat("ik_items.idle[ik_k] = (", text(test.range), ") ? ", if_true ? code : 0, " : ",
                      if_true ? 0 : code, ";"));
  is_masked_ = true;
  flush();
}

void LoopWriter::wake(std::size_t code) { out_ += cat("ik_items.wake(", code, ");\n"); }

void LoopWriter::statement(const Statement& statement) {
  using Kind = Statement::Kind;
  if (statement.kind == Kind::declaration) {
    if (statement.variables.empty()) return declare_for_group("", text(statement.range), true);
    for (const Variable* variable : statement.variables) declare(*variable);
    return;
  }
  if (statement.kind == Kind::plain) return statement.value ? clause(*statement.value) : void();
  if (!is_for_group(statement) && !suits_interchange(statement)) return for_items(statement);
  if (statement.kind == Kind::jump) return jump(statement);
  if (statement.kind == Kind::choice) throw NoLoops{statement.range.begin, "items meet in a switch"};
  if (statement.kind == Kind::branch && statement.value) meet(*statement.value);
  const bool was_masked = is_masked_;
  if (statement.kind == Kind::branch) {
    branch(statement);
  } else {
    flush();
    scoped([&] {
      if (statement.kind == Kind::loop) return loop(statement);
      for (const Statement* part : statement.parts) LoopWriter::statement(*part);
    });
  }
  may_empty_ = any_jump_out(statement, true);
  is_masked_ = was_masked || may_empty_;
  flush();
}

void LoopWriter::for_items(const Statement& statement) {
  each_statement(statement, [&](const Statement& jump) {
    if (jump.kind != Statement::Kind::jump) return;
    const std::size_t k = jump.range.begin;
    const Statement* target = target_of(jump, t_[k]);
    if (target && target->range.begin >= statement.range.begin) return;
    const bool has_result = jump.value && c_.routine.result.kind != CType::Kind::nothing;
    draft_.set(k, has_result ? "ik_result[ik_k] =" : "");
    draft_.wrap(jump.range, "{",
                cat("ik_items.idle[ik_k] = ",
                    idle_code(target ? *target : *c_.routine.body, t_[k] == "continue"), "; return; }"));
  });
  const std::string limit = item_limit(statement);
  if (!limit.empty()) flush();
  add(statement.range, text(statement.range));
  if (any_jump_out(statement, true)) may_empty_ = is_masked_ = true;
  if (!limit.empty()) flush(limit);
}

// For `if (threadIdx.x < n) ...` and its like, the items of a row outside which none does anything.
std::string LoopWriter::item_limit(const Statement& statement) const {
  if (statement.kind != Statement::Kind::branch || statement.parts.size() > 1 || !statement.value) return "";
  const Node* test = &statement.value->bare();
  while (test->kind == Node::Kind::binary && t_[test->at] == "&&") test = &test->parts[0]->bare();
  if (test->kind != Node::Kind::binary || !t_[test->at].in("< <= ==")) return "";
  const Node& bound = *test->parts[1];
  if (!bound.type.is_whole() || c_.variation.varies(bound) || !is_formula(bound)) return "";
  std::int64_t added = 0;
  for (const Node* index = test->parts[0]; index && index->type.is_whole() && index->type.dtype.size() > 1;) {
    const Token& token = t_[index->at];
    if (index->is_builtin && token == "get_local_id" && index->parts[0]->value == 0) {
      return cat(t_[test->at] == "==" ? "ik_item_at(" : "ik_items_below(", text(bound.range), ", ",
                 added - (t_[test->at] == "<="), ")");
    }
    const std::int64_t more =
        index->kind == Node::Kind::binary && token == "+" ? index->parts[1]->value.value_or(-1) : -1;
    const auto held = held_.find(index->variable);
    if (index->kind == Node::Kind::cast || index->kind == Node::Kind::group ||
        (more >= 0 && more < 1024 - added)) {
      added += std::max<std::int64_t>(more, 0);
      index = index->parts[0];
    } else {
      index = held != held_.end() ? held->second.formula : nullptr;
    }
  }
  return "";
}

// An expression whose value is not used.
void LoopWriter::clause(const Node& node) {
  if (node.kind == Node::Kind::comma) {
    clause(*node.parts[0]);
    return clause(*node.parts[1]);
  }
  if (const auto late = late_starts_.find(&node); late != late_starts_.end() && is_formula(*node.parts[1])) {
    const Variable& variable = *late->second;
    if (held_.at(&variable).region == regions_) flush();  // There its declaration would hide the binding.
    return compute_anew(variable, *node.parts[1],
                        cat(text(variable.specifiers), text(variable.declarator), "; ", text(node.range)));
  }
  if (!c_.variation.varies(node)) {
    flush();
    out_ += text(node.range) + ";\n";
    return;
  }
  meet(node);
  for (const Node* part = &node.bare(); part->kind == Node::Kind::assignment;
       part = &part->parts[1]->bare()) {
    if (c_.meetings.is_shared_store(*part)) return store_at_once(node);
  }
  if (!c_.meetings.is_meeting(node.bare())) add(node.range, text(node.range) + ";");
}

void LoopWriter::branch(const Statement& statement) {
  const auto part = [&](std::size_t k) { scoped([&] { LoopWriter::statement(*statement.parts[k]); }); };
  const bool has_else = statement.parts.size() > 1;
  if (!statement.value) throw NoLoops{statement.range.begin, "this text cannot be followed"};
  if (!c_.variation.parts_at(statement)) {
    flush();
    out_ += text({statement.range.begin, statement.parts[0]->range.begin});
    part(0);
    if (has_else) out_ += "else ", part(1);
    return;
  }
  may_empty_ = false;
  turn_away(*statement.value, false, idle_code(statement));
  out_ += "if (ik_items.any()) ";
  part(0);
  if (has_else) {
    out_ += cat("ik_items.swap(", idle_code(statement), ");\nif (ik_items.any()) ");
    part(1);
  }
  wake(idle_code(statement));
}

// It goes on for as long as any item is in it.
void LoopWriter::loop(const Statement& statement) {
  if (statement.start) LoopWriter::statement(*statement.start);
  flush();
  const bool parts = c_.variation.parts_at(statement);
  const std::string again = new_name(), leave_if_empty = parts ? "if (!ik_items.any()) break;\n" : "";
  is_masked_ |= parts;
  out_ += cat("for (bool ", again, " = false;; ", again, " = true) {\nif (", again, ") ");
  scoped([&] {
    if (parts) wake(idle_code(statement, true));
    out_ += leave_if_empty;
    if (statement.step) clause(*statement.step);
  });
  if (statement.value) {
    if (t_[statement.range.begin] == "do") out_ += cat("if (", again, ") ");
    scoped([&] {
      const Node& test = *statement.value;
      meet(test);
      if (c_.variation.varies(test)) turn_away(test, false, idle_code(statement));
      out_ += c_.variation.varies(test) ? leave_if_empty : cat("if (!(", text(test.range), ")) break;\n");
    });
  }
  scoped([&] { LoopWriter::statement(*statement.parts[0]); });
  out_ += "}\n";
  if (parts) wake(idle_code(statement));
}

void LoopWriter::jump(const Statement& statement) {
  if (statement.value) meet(*statement.value);
  if (c_.variation.is_partial_jump(statement)) return for_items(statement);
  if (statement.value) {
    const bool has_result = c_.routine.result.kind != CType::Kind::nothing;
    add(statement.value->range,
        cat(has_result ? "ik_result[ik_k] = " : "", text(statement.value->range), ";"));
  }
  flush();
  out_ += t_[statement.range.begin].text + ";\n";
}

}  // namespace isokern::language
