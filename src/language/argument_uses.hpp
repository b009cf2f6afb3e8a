// How a kernel's text uses its arguments.
#pragma once

#include "language/syntax.hpp"
#include "language/translate.hpp"

namespace isokern::language {

/// Sets `used`, `item_only` and `written`. Refuses a store to an array that is declared const.
void find_uses(const Syntax& syntax, const Unit& unit, const KernelText& text,
               std::vector<Parameter>& parameters);

}  // namespace isokern::language
