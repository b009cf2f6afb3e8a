// A Program's variables at file scope that kernels or the host may change. They lie in one buffer for each
// device, which kernels reach through their work item.
#pragma once

#include <set>

#include "isokern/dtype.hpp"
#include "isokern/shape.hpp"

namespace isokern::language {

struct Unit;

struct GlobalVariable {
  std::string name;
  DType dtype;
  Shape shape;
  std::int64_t offset = 0, bytes = 0;
  bool has_value = false;
  /// A `__constant__` with a value has its place, but is compiled in until the host asks for it.
  bool is_in_buffer = true;
};

/// This kernel gives the variable with that number its value.
inline constexpr const char* start_globals_kernel = "ik_start_globals";

/// Finds them and lays them out. `asked_for` names those that the host has asked for.
void find_globals(Unit& unit, const std::set<std::string>& asked_for);
/// Turns their definitions into types, and their uses into places in the buffer.
void move_globals(Unit& unit);

}  // namespace isokern::language
