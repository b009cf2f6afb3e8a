// An item that has returned, or that a condition turns away, goes on `ik_idle`: it skips every statement but
// still comes to every barrier. The value of `ik_idle` names the construct at whose end it wakes.
#include <algorithm>

#include "core/text.hpp"
#include "language/divergence.hpp"
#include "language/meaning.hpp"
#include "language/unit.hpp"

namespace isokern::language {
namespace {

struct Unsteppable {
  std::size_t at;
};

// Text in which some of the user's tokens stand.
struct Pattern {
  std::string text;
  std::vector<Range> parts;

  std::string part(Range range) {
    parts.push_back(range);
    return cat("$", parts.size() - 1, " ");
  }
};

class Stepper {
 public:
  Stepper(const Syntax& syntax, const Divergence& divergence, Edits& edits)
      : syntax_(syntax), t_(syntax.pieces[0]), divergence_(divergence), edits_(edits) {}

  void routine(const Routine& routine) {
    const Range body = routine.body->range;
    returns_value_ = routine.result.kind != CType::Kind::nothing;
    statement(*routine.body);
    if (!returns_value_) return;
    std::string type;
    for (std::size_t k = routine.specifiers.begin; k < routine.specifiers.end; ++k) {
      if (t_[k].in("& && auto") || t_[k].text.find('$') != none) throw Unsteppable{k};
      if (!t_[k].in("static extern") && (t_[k] != "const" || routine.result.is_address()))
        type += t_[k].text + " ";
    }
    edits_.replace(0, body, cat("{", type, "ik_result = {0}; $0 return ik_result; }"), {body});
  }

 private:
  static std::size_t code(const Statement& statement, bool for_continue = false) {
    return 2 * statement.range.begin + 2 + for_continue;
  }

  void replace(const Statement& statement, const Pattern& pattern) {
    edits_.replace(0, statement.range, pattern.text, pattern.parts);
  }

  // All of an expression's nodes, each after its parts.
  static std::vector<const Node*> nodes_of(const Node& root) {
    std::vector<const Node*> nodes = {&root};
    for (std::size_t k = 0; k < nodes.size(); ++k)
      nodes.insert(nodes.end(), nodes[k]->parts.begin(), nodes[k]->parts.end());
    std::reverse(nodes.begin(), nodes.end());
    std::stable_sort(nodes.begin(), nodes.end(),
                     [](const Node* a, const Node* b) { return a->range.end < b->range.end; });
    return nodes;
  }

  // An idle item's variables hold anything, so it must not follow a pointer, divide or have effects.
  void guard(const Node& value) {
    if (value.kind == Node::Kind::braces) {
      for (const Node* part : value.parts) guard(*part);
      return;
    }
    const auto is_harmful = [&](const Node* node) {
      const Token& token = syntax_.token(*node);
      if (node->kind == Node::Kind::call) return !node->is_builtin || !token.text.starts_with("get_");
      return !node->value && node->is_evaluated &&
             (token.in("[ -> / % ++ --") || token.assigns() ||
              (node->kind == Node::Kind::prefix && token == "*") || node->kind == Node::Kind::block);
    };
    const std::vector<const Node*> nodes = nodes_of(value);
    if (value.is_viewed || !std::any_of(nodes.begin(), nodes.end(), is_harmful)) return;
    edits_.wrap(value, value.type.is_scalar() || value.type.is_address() ? "((int)ik_idle ? 0 : ($0))"
                                                                         : "ik_unless_idle(($0))");
  }

  static std::string type_for(const Node& node) {
    const std::string type = node.type.spelling();
    return type.empty() ? "ik_auto" : type;
  }

  // Statements that make the calls in which items meet, and leave their results in their places. If `stays`,
  // the root is such a call, and can be made where it is.
  std::string calls_first(const Node& node, Pattern& pattern, bool stays = false) {
    const auto meets = [&](const Node* part) { return divergence_.holds_meeting(*part); };
    if (!meets(&node)) return "";
    const bool meets_later =
        node.parts.size() > 1 && std::any_of(node.parts.begin() + 1, node.parts.end(), meets);
    if (meets_later && node.kind == Node::Kind::comma) throw Unsteppable{node.at};
    if (meets_later && is_choice(syntax_, node)) return chosen_calls(node, pattern);
    std::string text;
    for (const Node* part : node.parts)
      text += calls_first(*part, pattern, stays && node.kind == Node::Kind::group);
    if (!divergence_.is_meeting(node)) return text;
    for (std::size_t k = node.has_object; k < node.parts.size(); ++k) guard(*node.parts[k]);
    if (stays) return text;
    if (node.type.kind == CType::Kind::nothing) throw Unsteppable{node.at};
    const std::string name = cat("ik_met", node.at);
    // In two parts, so that the change of the whole call to its name is left for later.
    text += cat(type_for(node), " ", name, " = ", pattern.part({node.range.begin, node.range.begin + 1}));
    text += cat(pattern.part({node.range.begin + 1, node.range.end}), ";");
    edits_.replace(0, node.range, name);
    return text;
  }

  // Of `?:`, `&&` and `||`. Items are idle for the part that their test passes over.
  std::string chosen_calls(const Node& node, Pattern& pattern) {
    const Node& test = *node.parts[0];
    const std::string name = cat("ik_test", node.at);
    const std::size_t own_code = 2 * node.at + 2;
    std::string text = calls_first(test, pattern);
    text += cat("const int ", name, " = !ik_idle && (", pattern.part(test.range), ");");
    edits_.replace(0, {test.range.begin, node.at + 1}, cat(name, " ", t_[node.at].text));
    for (std::size_t k = 1; k < node.parts.size(); ++k) {
      text += cat("if (!ik_idle && ", k == 2 || t_[node.at] == "||" ? "" : "!", name,
                  ") ik_idle = ", own_code, ";");
      text += calls_first(*node.parts[k], pattern) + wake(own_code);
    }
    return text;
  }

  // Makes the jumps out of `outer` go to its end instead. Whether there are any.
  bool redirect(const Statement& inner, const Statement& outer) {
    bool found = false;
    for (const Statement* part : inner.parts) found |= redirect(*part, outer);
    const Token& keyword = t_[inner.range.begin];
    if (inner.kind == Statement::Kind::unread && keyword.in("return goto"))
      throw Unsteppable{inner.range.begin};
    if (inner.kind != Statement::Kind::jump) return found;
    if (keyword == "goto") {
      for (std::size_t k = outer.range.begin; k < outer.range.end; ++k) {
        if (t_[k] == t_[inner.range.begin + 1].text && t_[k + 1] == ":") return false;
      }
      throw Unsteppable{inner.range.begin};
    }
    const Statement* target = target_of(inner, keyword);
    if (target && target->range.begin >= outer.range.begin) return false;
    Pattern pattern;
    pattern.text = "{";
    if (inner.value)
      pattern.text += cat(returns_value_ ? "ik_result = " : "", pattern.part(inner.value->range), ";");
    pattern.text += cat("ik_idle = ", target ? code(*target, keyword == "continue") : 1, "; goto ik_after",
                        outer.range.begin, "; }");
    replace(inner, pattern);
    return true;
  }

  void simple(const Statement& statement) {
    Pattern pattern;
    const bool meets = divergence_.meets(statement);
    if (meets && statement.kind != Statement::Kind::plain && statement.kind != Statement::Kind::jump)
      throw Unsteppable{statement.range.begin};
    if (meets && statement.kind == Statement::Kind::plain &&
        divergence_.is_meeting(statement.value->bare())) {
      pattern.text = "{" + calls_first(*statement.value, pattern, true);
      pattern.text += pattern.part(statement.range) + "}";
      return replace(statement, pattern);
    }
    std::string before = meets ? calls_first(*statement.value, pattern) : "", after;
    for (const Node* node : meets ? nodes_of(*statement.value) : std::vector<const Node*>()) {
      if (!divergence_.is_shared_store(*node) || !after.empty()) continue;
      // All items read, and then all write.
      const Node& value = *node->parts[1];
      after = "barrier(3);";
      if (value.kind == Node::Kind::braces) throw Unsteppable{value.at};
      guard(value);
      before +=
          cat("barrier(3);", type_for(value), " ik_stored = ", pattern.part(value.range), "; barrier(3);");
      edits_.replace(0, {node->at, node->range.end}, "$0 ik_stored", {{node->at, node->at + 1}});
    }
    const bool jumps = redirect(statement, statement);
    pattern.text = cat("{", before, "if (!ik_idle) {", pattern.part(statement.range), "}", after,
                       jumps ? cat("ik_after", statement.range.begin, ": ;") : "", "}");
    replace(statement, pattern);
  }

  void declaration(const Statement& statement) {
    Pattern pattern;
    for (const Variable* variable : statement.variables) {
      // An idle item sets nothing, and compilers take the passing of an unset value for code that never runs.
      if (is_unset_number(*variable))
        edits_.replace(0, variable->declarator, "$0 = 0", {variable->declarator});
      if (!variable->initializer) continue;
      const Node& value = *variable->initializer;
      const bool stays = divergence_.is_meeting(value.bare());
      const std::string calls = calls_first(value, pattern, stays);
      if (!calls.empty() && variable != statement.variables[0]) throw Unsteppable{variable->name};
      pattern.text += calls;
      if (!stays && variable->is_private) guard(value);
    }
    if (pattern.text.empty()) return;
    pattern.text += pattern.part(statement.range);
    replace(statement, pattern);
  }

  std::string test(const Statement& statement, Pattern& pattern) {
    if (!statement.value && !statement.start) throw Unsteppable{statement.range.begin};
    if (!statement.value) return "";
    const std::string calls = calls_first(*statement.value, pattern);
    return cat(calls, "if (!ik_idle && !(", pattern.part(statement.value->range),
               ")) ik_idle = ", code(statement), ";");
  }

  std::string inner(const Statement& part, Pattern& pattern) {
    statement(part);
    return cat("{", pattern.part(part.range), "}");
  }

  static std::string wake(std::size_t code) { return cat("if (ik_idle == ", code, ") ik_idle = 0;"); }

  void branch(const Statement& statement) {
    Pattern pattern;
    std::string text = "{" + test(statement, pattern);
    text += inner(*statement.parts[0], pattern);
    if (statement.parts.size() > 1) {
      text +=
          cat("ik_idle = ik_idle == ", code(statement), " ? 0 : ik_idle ? ik_idle : ", code(statement), ";");
      text += inner(*statement.parts[1], pattern);
    }
    pattern.text = cat(text, wake(code(statement)), "}");
    replace(statement, pattern);
  }

  // A loop goes on for as long as any item is in it.
  void loop(const Statement& statement) {
    Pattern pattern;
    std::string text = "{";
    if (statement.start) {
      Stepper::statement(*statement.start);
      text += pattern.part(statement.start->range);
    }
    const bool tests_last = t_[statement.range.begin] == "do";
    const std::string first = tests_last ? "" : test(statement, pattern);
    text += cat("for (;;) {", first, "if (!ik_anyone(!ik_idle)) break;");
    text += inner(*statement.parts[0], pattern);
    text += wake(code(statement, true));
    if (statement.step) {
      text += calls_first(*statement.step, pattern);
      text += cat("if (!ik_idle) ", pattern.part(statement.step->range), ";");
    }
    if (tests_last) text += test(statement, pattern);
    pattern.text = cat(text, "}", wake(code(statement)), "}");
    replace(statement, pattern);
  }

  void statement(const Statement& statement) {
    using Kind = Statement::Kind;
    const bool meets = divergence_.meets(statement);
    if (statement.kind == Kind::label || statement.kind == Kind::unread)
      throw Unsteppable{statement.range.begin};
    if (statement.kind == Kind::declaration) return declaration(statement);
    if (meets && statement.kind == Kind::branch) return branch(statement);
    if (meets && statement.kind == Kind::loop) return loop(statement);
    if (!meets || statement.kind != Kind::block) return simple(statement);
    for (const Statement* part : statement.parts) Stepper::statement(*part);
  }

  const Syntax& syntax_;
  const Tokens& t_;
  const Divergence& divergence_;
  Edits& edits_;
  bool returns_value_ = false;
};

}  // namespace

void keep_in_step(const Syntax& syntax, Unit& unit, Edits& edits) {
  const Divergence divergence(syntax, unit);
  Edits made;
  try {
    for (const Routine* routine : divergence.stepped) {
      if (routine->body) Stepper(syntax, divergence, made).routine(*routine);
    }
  } catch (const Unsteppable& refused) {
    if (!divergence.is_certain) return;
    unit.fail(
        unit.file()[refused.at],
        "this kernel returns before a barrier, has warps or shares volatile memory, so on this device its "
        "items "
        "must meet in plain statements, ifs and loops: not in a switch, after a comma or beside a goto");
  }
  unit.keeps_in_step = !divergence.stepped.empty();
  edits = std::move(made);
}

}  // namespace isokern::language
