// Writes one function's form for a whole group. Its three files write statements, variables and meetings.
//
// What is uniform stays as it is, and runs once. The rest gathers in regions, each a loop over the items.
// An item that a test or a jump turns away goes idle, with a code that names the construct at whose end it
// wakes. A variable that varies and outlives its region is either computed anew in each, or kept in an array.
#pragma once

#include "language/item_loops.hpp"

namespace isokern::language {

class LoopWriter {
 public:
  struct Context {
    const Unit& unit;
    const CallGraph& graph;
    const Syntax& syntax;
    const Meetings& meetings;
    const Variation& variation;
    const FunctionOutline& outline;
    const Routine& routine;
  };

  /// Without a `trial` that has written the same function, every variable is taken to outlive its region.
  LoopWriter(const Context& context, Draft draft, const LoopWriter* trial);
  /// Throws NoLoops.
  std::string write();

  std::set<const Routine*> callees;  ///< Those that need this form too.

 private:
  /// How a region gets a variable that varies: `binding` declares it there.
  struct Held {
    std::string binding;
    std::size_t region;
    const Node* formula = nullptr;  ///< If it is computed anew.
    bool is_computed = false;
  };

  // loop_statements.cpp
  void check() const;
  std::string head() const;
  bool is_for_group(const Statement& statement) const;
  bool suits_interchange(const Statement& loop) const;
  bool any_jump_out(const Statement& statement, bool partial) const;
  template <class Write>
  void scoped(const Write& write);
  void flush(const std::string& limit = "");
  void turn_away(const Node& test, bool if_true, std::size_t code);
  void wake(std::size_t code);
  void statement(const Statement& statement);
  void for_items(const Statement& statement);
  std::string item_limit(const Statement& statement) const;
  void clause(const Node& node);
  void branch(const Statement& statement);
  void loop(const Statement& statement);
  void jump(const Statement& statement);

  // loop_variables.cpp
  void add(Range source, const std::string& text);
  std::string bindings(Range source, bool for_region);
  std::string getter(Range source, const std::string& body, const std::string& captures = "",
                     const std::string& result = "");
  std::string keep(const std::string& getter, bool for_warps = false);
  std::string keep(const Node& node, bool for_warps = false);
  bool is_formula(const Node& node) const;
  bool is_changed(const Variable& variable) const;
  const Node* late_start(const Variable& variable) const;
  void declare_for_group(const std::string& name, const std::string& text, bool can_go_first);
  void declare(const Variable& variable);
  void compute_anew(const Variable& variable, const Node& formula, const std::string& statements);
  void parameter(std::size_t number);
  void hold(const Variable& variable, Held held);
  std::string name_of(const Variable& variable) const;
  std::string new_name() { return "ik_value" + std::to_string(names_++); }

  // loop_meetings.cpp
  bool holds_meeting(const Node& node) const;
  void replace(const Node& node, std::string text);
  void meet(const Node& node);
  void meet_by_choice(const Node& node);
  void meet_in_order(const Node& node);
  void meet_in_warp(const Node& node);
  void call(const Node& node);
  void store_at_once(const Node& node);

  std::string text(Range range) const { return draft_.text(range); }
  std::string masking() const { return is_masked_ ? "true" : "ik_is_masked"; }

  const Context c_;
  const Tokens& t_;
  Draft draft_;
  const LoopWriter* trial_;
  std::vector<const Node*> nodes_;  ///< The function's.
  std::map<std::size_t, const Variable*> named_at_;
  std::map<const Variable*, Held> held_;
  std::set<const Variable*> outliving_, bound_;
  std::set<const Node*> met_;
  std::map<const Node*, const Variable*> late_starts_;
  std::string out_, region_, region_bindings_;
  std::size_t names_ = 0, regions_ = 0, guards_ = 0;
  bool is_masked_ = false;  ///< Some items may be idle here.
  bool may_empty_ = false;  ///< All may be, once the region has run.
  bool region_is_masked_ = false;
};

}  // namespace isokern::language
