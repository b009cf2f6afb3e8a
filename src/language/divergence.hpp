// Where the items of a group meet, and whether all of them are sure to get there.
#pragma once

#include "language/syntax.hpp"

namespace isokern::language {

class Divergence {
 public:
  Divergence(const Syntax& syntax, const Unit& unit);

  /// A barrier, or a call to a function in which items meet.
  bool is_meeting(const Node& node) const;
  /// A store to volatile local memory, which CUDA's warps make all at once.
  bool is_shared_store(const Node& node) const;
  bool meets(const Statement& statement) const { return meeting_statements_.contains(&statement); }

  /// The functions whose items must be kept in step, and those that they call.
  std::set<const Routine*> routines;
  /// Whether one of them is known to need it. Otherwise its conditions may yet be the same for all items.
  bool is_certain = false;

 private:
  void find_meetings();
  bool spread_variation();
  bool varies(const Statement* statement) const;

  const Syntax& syntax_;
  bool has_local_memory_ = false;
  std::set<const Routine*> meeting_routines_, storing_routines_;
  std::set<const Statement*> meeting_statements_;
  /// The nodes, variables, results of functions and loops that may differ between a group's items.
  std::set<const void*> varying_;
};

/// The loop or `switch` that a `break` or a `continue` belongs to; else null.
const Statement* target_of(const Statement& jump, const Token& keyword);

}  // namespace isokern::language
