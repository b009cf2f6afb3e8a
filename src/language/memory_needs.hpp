// The memory that a kernel's own variables take. Too much of it would end the process, so it is refused.
#pragma once

#include "language/edits.hpp"

namespace isokern::language {

/// What a kernel may take of a CPU thread's stack, which has 8 MiB.
constexpr std::int64_t stack_bytes = 7 << 20;

struct MemoryNeeds {
  std::int64_t private_bytes = 0;  ///< For each item.
  std::int64_t local_bytes = 0;    ///< For each group.
};

/// Of each kernel by its name, or under "" of the snippets. Refuses what no launch on the device could have.
std::map<std::string, MemoryNeeds> memory_needs(const Syntax& syntax, const Unit& unit);

/// Whether any item has an array of its own, perhaps in a struct.
bool has_private_arrays(const Syntax& syntax);

/// On the CPU an array's length may be a variable. The item then checks it, and stops if it is too great.
void check_variable_lengths(const Syntax& syntax, const Unit& unit, Edits& edits);

}  // namespace isokern::language
