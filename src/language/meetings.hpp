// Where the items of a group, or the lanes of a warp, wait for each other.
#pragma once

#include "language/syntax.hpp"

namespace isokern::language {

class Meetings {
 public:
  Meetings(const Syntax& syntax, const Unit& unit);

  /// A barrier, a warp's function, or a call to a function in which items meet.
  bool is_meeting(const Node& node) const;
  /// It or one of its parts is.
  bool holds_meeting(const Node& node) const { return holders_.contains(&node); }
  /// A store to volatile memory that a warp shares, which CUDA's warps make all at once.
  bool is_shared_store(const Node& node) const { return shared_stores_.contains(&node); }
  std::size_t shared_stores() const { return shared_stores_.size(); }
  bool meets(const Statement& statement) const { return statements_.contains(&statement); }

  /// The functions in which items meet, and those of them that have or lead to a shared store.
  std::set<const Routine*> routines, storing_routines;

 private:
  bool stores_for_warp(const Node& node, bool has_local_memory) const;
  bool exchanges_through(const Node& place) const;

  const Syntax& syntax_;
  std::set<const Node*> shared_stores_, holders_;
  std::set<const Statement*> statements_;
};

/// Whether it is `?:`, `&&` or `||`, whose first part decides if the others are evaluated.
bool is_choice(const Syntax& syntax, const Node& node);
/// Whether it assigns, or is `++` or `--`.
bool is_store(const Syntax& syntax, const Node& node);
/// Whether it is a private number or pointer whose declaration gives it no value.
bool is_unset_number(const Variable& variable);
/// The loop or `switch` that a `break` or a `continue` belongs to; else null.
const Statement* target_of(const Statement& jump, const Token& keyword);

}  // namespace isokern::language
