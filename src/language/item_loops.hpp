// On the CPU, a function in which items meet gets a second form that runs for a whole group. Each stretch
// between two meetings is a loop over the items, which a compiler can vectorise: see
// device/language/item_loops.h.
#pragma once

#include "language/call_graph.hpp"
#include "language/draft.hpp"
#include "language/variation.hpp"

namespace isokern::language {

/// Thrown for text that has no such form. Its items then take turns as fibers.
struct NoLoops {
  std::size_t at;
  std::string_view reason;
};

class ItemLoops {
 public:
  /// Of a unit whose meaning is pinned. `draft` has its words rewritten.
  ItemLoops(const Unit& unit, const CallGraph& graph, Draft& draft);

  const Meetings& meetings() const { return meetings_; }
  /// Whether the kernel has or leads to a shared store, for which fibers need to be kept in step.
  bool shares_stores(const FunctionOutline& kernel) const;
  /// Writes that form of the kernel, and of what it calls, after each one's own text.
  void write(const FunctionOutline& kernel);

  static std::string name_of(const std::string& function) { return "ik_loops_" + function; }

 private:
  const Routine* routine_of(const FunctionOutline& function) const;

  const Unit& unit_;
  const CallGraph& graph_;
  Draft& draft_;
  const Syntax syntax_;
  const Meetings meetings_;
  std::optional<Variation> variation_;
  std::set<const Routine*> written_;
};

}  // namespace isokern::language
