// Finds what takes a kernel's text outside the promise of the same bits.
#pragma once

#include "language/syntax.hpp"

namespace isokern::language {

/// Native math or an atomic operation on reals, shown at its line; empty if there is none. Functions count if
/// they can be reached from the snippets, or from the kernel of this name.
std::string find_breach(const Syntax& syntax, const Unit& unit, const std::string& kernel = "");

}  // namespace isokern::language
