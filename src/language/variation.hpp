// What may differ between the items of a group. The rest is uniform: the same for all that are in its scope.
#pragma once

#include "language/meetings.hpp"

namespace isokern::language {

class Variation {
 public:
  /// With `runs_once`, what is uniform could moreover be run one time for the whole group: it has no effects,
  /// and a uniform variable changes only in an expression that is uniform as a whole.
  Variation(const Syntax& syntax, const Meetings& meetings, bool runs_once);

  bool varies(const Node& node) const { return varying_.contains(&node); }
  bool varies(const Variable& variable) const { return varying_.contains(&variable); }
  /// Whether items may leave a loop in different rounds, or take different ways at a branch.
  bool parts_at(const Statement& statement) const;
  /// Whether some items that run `until` may not run it, or run it more often than others.
  bool is_partial(const Statement* statement, const Statement* until = nullptr) const;
  bool is_partial_jump(const Statement& jump) const;
  /// Whether it is evaluated only if a test that varies lets it.
  bool is_chosen(const Node& node) const;

  /// False if the text is too tangled to tell. Nothing may then be taken for uniform.
  bool is_settled = false;

 private:
  bool spread();
  bool is_own(const Node& node) const;
  bool cannot_run_once(const Node& node) const;
  bool makes_vary(const Node& name) const;
  void mark(const void* thing) {
    if (thing) varying_.insert(thing);
  }

  const Syntax& syntax_;
  const Meetings& meetings_;
  bool runs_once_;
  /// Nodes, variables and loops; functions whose results vary, or with `runs_once` that cannot run once.
  std::set<const void*> varying_;
};

}  // namespace isokern::language
