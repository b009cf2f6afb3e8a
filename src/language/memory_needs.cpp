#include "language/memory_needs.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "language/unit.hpp"

namespace isokern::language {
namespace {

constexpr std::int64_t nvidia_private_bytes = 512 << 10;

const CType& item_of(const CType& type) {
  const CType* item = &type;
  while (item->kind == CType::Kind::array) item = item->inner.get();
  return *item;
}

bool holds_array(const CType& type, std::size_t depth = 0) {
  if (type.kind != CType::Kind::record || !type.record) return type.kind == CType::Kind::array;
  return depth > limit::nesting || std::ranges::any_of(type.record->members, [&](const auto& member) {
           return holds_array(member.second, depth + 1);
         });
}

class MemoryCounter {
 public:
  MemoryCounter(const Syntax& syntax, const Unit& unit) : syntax_(syntax), unit_(unit) {
    for (const Node& node : syntax.nodes) {
      if (node.kind == Node::Kind::call && !node.callees.empty()) calls_[node.routine].push_back(&node);
    }
    for (const Variable& variable : syntax.variables) {
      if (variable.name == none || variable.uses.empty() || variable.is_parameter) continue;
      const std::int64_t bytes = variable.type.least_bytes();
      if (variable.is_private) add(own_[variable.routine], {{.private_bytes = bytes}, &variable});
      if (item_of(variable.type).space == Space::local) add(own_[variable.routine], {{.local_bytes = bytes}});
    }
  }

  MemoryNeeds of(const Routine* routine) {
    const Need total = need(routine, 0);

    const std::int64_t most = unit_.target.nvidia ? nvidia_private_bytes : stack_bytes;
    if (total.private_bytes <= most) return total;
    unit_.fail(unit_.pieces[total.largest->piece][total.largest->name],
               cat("with this variable each item needs ", total.private_bytes,
                   " bytes of private memory, and the device gives ", most, ": pass an array instead"));
  }

 private:
  struct Need : MemoryNeeds {
    const Variable* largest = nullptr;
  };

  static void add(Need& total, const Need& more) {
    constexpr std::int64_t most = std::int64_t(1) << 60;
    total.private_bytes = std::min(total.private_bytes + more.private_bytes, most);
    total.local_bytes = std::min(total.local_bytes + more.local_bytes, most);
    if (!total.largest ||
        (more.largest && more.largest->type.least_bytes() > total.largest->type.least_bytes()))
      total.largest = more.largest;
  }

  // A function's own variables, and those of the most demanding one that it calls.
  Need need(const Routine* routine, std::size_t depth) {
    const auto [known, is_new] = needs_.emplace(routine, own_[routine]);
    if (!is_new || depth > limit::nesting) return known->second;
    Need deepest;
    for (const Node* call : calls_[routine]) {
      for (const Routine* callee : syntax_.bodies(*call)) {
        if (const Need inner = need(callee, depth + 1); inner.private_bytes > deepest.private_bytes)
          deepest = inner;
      }
    }
    add(known->second, deepest);
    return known->second;
  }

  const Syntax& syntax_;
  const Unit& unit_;
  std::map<const Routine*, std::vector<const Node*>> calls_;
  std::map<const Routine*, Need> own_, needs_;
};

}  // namespace

std::map<std::string, MemoryNeeds> memory_needs(const Syntax& syntax, const Unit& unit) {
  MemoryCounter counter(syntax, unit);
  std::map<std::string, MemoryNeeds> needs;
  if (unit.pieces.size() > 1) needs[""] = counter.of(nullptr);
  for (const Routine& routine : syntax.routines) {
    if (routine.is_kernel && routine.body) needs[routine.name] = counter.of(&routine);
  }
  return needs;
}

bool has_private_arrays(const Syntax& syntax) {
  return std::ranges::any_of(syntax.variables, [](const Variable& variable) {
    return variable.is_private && holds_array(variable.type);
  });
}

void check_variable_lengths(const Syntax& syntax, const Unit& unit, Edits& edits) {
  for (const Statement& statement : syntax.statements) {
    if (statement.variables.empty() || (statement.parent && statement.parent->kind != Statement::Kind::block))
      continue;
    const Tokens& t = unit.pieces[statement.variables[0]->piece];
    std::vector<Range> parts = {statement.range};
    std::string checks;
    for (const Variable* variable : statement.variables) {
      if (!variable->is_private || variable->type.kind != CType::Kind::array ||
          variable->type.least_bytes() > 0)
        continue;
      std::string bytes = cat(std::max<std::int64_t>(1, item_of(variable->type).least_bytes()), ".0");
      bool can_repeat = t[variable->name + 1] == "[";
      for (std::size_t open = variable->name + 1; t[open] == "["; open = t.after(open)) {
        const Range length = {open + 1, t[open].partner};
        can_repeat &= length.begin < length.end;
        for (std::size_t k = length.begin; k < length.end; ++k) {
          const auto is_named = [&](const Variable* other) { return t[k] == t[other->name].text; };
          can_repeat &= !t[k].assigns() && !t[k].in("++ --") &&
                        !(t[k + 1] == "(" && unit.outline.defines(t[k])) &&
                        std::none_of(statement.variables.begin(), statement.variables.end(), is_named);
        }
        bytes += cat(" * ($", parts.size(), ")");
        parts.push_back(length);
      }
      const Routine* routine = statement.routine;
      const bool has_result =
          routine && !routine->name.empty() && routine->result.kind != CType::Kind::nothing;
      if (!can_repeat || (has_result && (!routine->result.is_known() || routine->result.is_reference)))
        continue;
      checks += cat("if (", bytes, " > ", stack_bytes, ") { ik_refuse_private_array(\"",
                    t[variable->name].text, "\", ", stack_bytes, "); return ", has_result ? "{}" : "", "; }");
    }
    if (!checks.empty()) edits.replace(statement.variables[0]->piece, statement.range, checks + "$0", parts);
  }
}

}  // namespace isokern::language
