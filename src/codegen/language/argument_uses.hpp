// How a kernel's text uses its arguments.
#pragma once

#include "codegen/language/syntax.hpp"
#include "codegen/translate.hpp"

namespace isokern::codegen {

/// Sets `used`, `item_only` and `written`. Refuses a store to an array that is declared const.
void find_uses(const Syntax& syntax, const Unit& unit, const KernelText& text,
               std::vector<Parameter>& parameters);

}  // namespace isokern::codegen
