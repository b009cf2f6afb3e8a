#include <algorithm>

#include "codegen/language/meaning.hpp"
#include "codegen/language/unit.hpp"
#include "core/text.hpp"

namespace isokern::codegen {
namespace {

// CPU threads, PoCL's among them, have stacks of 8 MiB. NVIDIA's GPUs give a thread 512 KiB.
std::int64_t most_private_bytes(const Target& target) { return target.nvidia ? 512 << 10 : 7 << 20; }

class PrivateMemory {
 public:
  PrivateMemory(const Syntax& syntax, const Unit& unit) : syntax_(syntax), unit_(unit) {
    for (const Node& node : syntax.nodes) {
      if (node.kind == Node::Kind::call && !node.callees.empty()) calls_[node.routine].push_back(&node);
    }
    for (const Variable& variable : syntax.variables) {
      if (!variable.is_private || variable.name == none || variable.uses.empty()) continue;
      Need& need = own_[variable.routine];
      add(need, {variable.type.least_bytes(), &variable});
    }
  }

  void check() {
    for (const Routine& routine : syntax_.routines) {
      if (routine.is_kernel) check(&routine);
    }
    check(nullptr);
  }

 private:
  struct Need {
    std::int64_t bytes = 0;
    const Variable* largest = nullptr;
  };

  static void add(Need& total, const Need& more) {
    total.bytes = std::min(total.bytes + more.bytes, std::int64_t(1) << 60);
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
        if (const Need inner = need(callee, depth + 1); inner.bytes > deepest.bytes) deepest = inner;
      }
    }
    add(known->second, deepest);
    return known->second;
  }

  void check(const Routine* routine) {
    const Need total = need(routine, 0);
    const std::int64_t most = most_private_bytes(unit_.target);
    if (total.bytes <= most) return;
    unit_.fail(unit_.pieces[total.largest->piece][total.largest->name],
               cat("with this variable each item needs ", total.bytes,
                   " bytes of private memory, and the device gives ", most, ": pass an array instead"));
  }

  const Syntax& syntax_;
  const Unit& unit_;
  std::map<const Routine*, std::vector<const Node*>> calls_;
  std::map<const Routine*, Need> own_, needs_;
};

}  // namespace

void refuse_hazards(const Syntax& syntax, const Unit& unit) {
  for (const Node& node : syntax.nodes) {
    if (node.kind != Node::Kind::subscript || node.parts[1]->kind != Node::Kind::comma) continue;
    unit.fail(syntax.token(*node.parts[1]),
              "a subscript is one index, and this comma would drop what stands before it: write "
              "m[row * width + column], or m[row][column] for an array of arrays");
  }
  PrivateMemory(syntax, unit).check();
}

}  // namespace isokern::codegen
