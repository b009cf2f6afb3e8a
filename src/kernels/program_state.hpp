// What the copies of a Program, and its kernels, share.
#pragma once

#include <atomic>
#include <forward_list>

#include "isokern/array.hpp"
#include "primitives/program/program.hpp"

namespace isokern::detail {

struct ProgramState {
  explicit ProgramState(language::ProgramText text);

  /// Asking for a variable that was compiled in makes another.
  const primitives::Program& program() const { return *current_.load(std::memory_order_acquire); }
  /// The bytes of the variables at file scope, with their first values. No array if there are none.
  Array globals(const primitives::Program& program, runtime::Context& context) const;
  Array global(std::string_view name, runtime::Context& context) const;

  std::vector<std::string> names;  ///< The kernels'.

 private:
  struct Globals {
    Array bytes;
    std::set<std::string> started;
  };

  mutable std::mutex mutex_;
  mutable std::forward_list<primitives::Program> programs_;
  mutable std::atomic<const primitives::Program*> current_;
  mutable std::map<const runtime::Context*, Globals> globals_;
  bool has_globals_ = false;
};

}  // namespace isokern::detail
