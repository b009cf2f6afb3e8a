// Which of the user's functions call which, and what a call costs.
#pragma once

#include "language/unit.hpp"

namespace isokern::language {

class CallGraph {
 public:
  struct Function {
    std::size_t definitions = 0, call_sites = 0;
    std::size_t cost = 0;      ///< Operations that one call runs.
    std::size_t size = 0;      ///< Operations in its code, with what is inlined into it.
    bool is_recursive = true;  ///< Or calls one that is.
    bool is_inlined = true, is_template = false;
    bool needs_item = false;  ///< It asks which work item it is.
    bool has_barrier = false;
    bool sees_group = false;  ///< It could tell if the items were grouped in another way.
  };

  explicit CallGraph(const Unit& unit);

  /// Null unless the word names a function that the file declares.
  const Function* find(const Token& word) const;
  /// The token after a function's name and its template's arguments.
  std::size_t after_name(const Tokens& t, std::size_t k) const;
  /// Null unless the token calls one. A variable may have a function's name, and be compared by `<`.
  const Function* callee(const Tokens& t, std::size_t k) const;
  const Function& at(const std::string& name) const { return functions_.at(name); }
  Function measure(const Tokens& t, Range range) const;

  /// Methods or operators ask which work item they are. They cannot be passed that, so it is kept for them.
  bool has_ambient_item = false;

 private:
  void settle_methods(const Unit& unit);

  std::map<std::string, Function> functions_;
};

/// `get_global_id`, `barrier` and the others that only whole kernels may call.
bool is_work_item_function(const Token& word);
/// Those of them at which items wait for each other, and those of device/language/warps.h that do.
bool is_meeting_function(const Token& word);
bool is_warp_function(const Token& word);

}  // namespace isokern::language
