// What is done to variables and to the memory that pointers reach. Whatever is not seen to be a read is a
// write.
#pragma once

#include "language/syntax.hpp"

namespace isokern::language {

/// What happens to the place that an expression names, or to a part of it.
struct PlaceUse {
  const Node* assignment = nullptr;  ///< That stores to it, or steps it.
  const Node* address = nullptr;     ///< The pointer that is made to it.
  bool is_bound = false;             ///< A reference to it may allow writing.

  bool may_change() const { return assignment || address || is_bound; }
};

PlaceUse use_of(const Syntax& syntax, const Node& place);

/// The operand that a place is a part of, as `s` is of `s.x` and the array `v` of `v[k]`; else null.
const Node* whole_of(const Syntax& syntax, const Node& place);
/// The variable that holds a place. Null if a pointer leads there.
const Variable* holder_of(const Syntax& syntax, const Node& place);

/// Whether text that could not be read names the variable.
bool is_named_unread(const Syntax& syntax, const Variable& variable, std::string_view name);

/// Whether memory may be written through a pointer variable, or through any pointer that is made from it. A
/// pointer to const that goes where it cannot be followed is taken at its word.
bool writes_through(const Syntax& syntax, const Variable& pointer);

}  // namespace isokern::language
