// The rewrites, in the order in which they are made.
#pragma once

#include "language/call_graph.hpp"
#include "language/draft.hpp"

namespace isokern::language {

/// Names, qualifiers, casts and calls. Only `whole_kernels` may ask which work item they are.
void rewrite_words(Draft& draft, Unit& unit, const CallGraph& graph, bool whole_kernels);

/// Literals, swizzles and `printf` formats, for the back ends that compile C++.
void rewrite_vectors(Draft& draft, Unit& unit);

/// For Target::checked: indices, divisors, shift counts and conversions to integers in `range` go through
/// language/checks.h. `parameters` are those in scope in a snippet.
void insert_checks(Draft& draft, const Unit& unit, Range range, std::span<const Parameter> parameters = {});

/// All of the above for the text at file scope, whose functions and constants also get the qualifiers that
/// the back end needs.
void rewrite_file(Draft& draft, Unit& unit, const CallGraph& graph, bool whole_kernels);

}  // namespace isokern::language
