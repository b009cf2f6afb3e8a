// Built-ins that are written in the kernel language itself, under device/language/supplied. They go through
// every rewrite as the user's functions do, so they have the same bits and barriers everywhere.
#pragma once

#include "language/unit.hpp"

namespace isokern::language {

/// Puts those that the unit names, and does not define, before its text. Its file scope must have been read.
void supply_functions(Unit& unit);

}  // namespace isokern::language
